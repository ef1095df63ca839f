#include <PascalTDMA/detail/kernels/KernelChoice.hpp>

#include <PascalTDMA/detail/factors/RowTable.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamLinks.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace PascalTDMA::detail {
namespace {

Operation operation_for(MatrixKind kind, bool on_teams) {
  if (kind == MatrixKind::reduced) return Operation::merge;
  if (kind == MatrixKind::shared) return Operation::substitute;
  return kind == MatrixKind::shifted && on_teams ? Operation::eliminate_shifted
                                                 : Operation::eliminate;
}

/// A team takes one chunk of `lanes` neighbouring lines, and cuts each into `runs`, one per thread.
/// The first of whole, linked and chunked that applies is the fastest.
class TeamRule {
 public:
  TeamRule(const KernelProblem& problem, const DeviceTraits& device, const Tuning& tuning)
      : problem_(problem),
        operation_(operation_for(problem.kind, true)),
        budget_(TeamBudget::of(operation_, problem.bytes, problem.rows_are_fastest)),
        line_runs_(divide_up(problem.rows, budget_.run_length)),
        // A multiprocessor has up to 2048 threads.
        processors_(std::max(device.concurrency / 2048, 1)),
        largest_(std::min({budget_.threads, device.largest_team, tuning.largest_team})),
        preferred_(std::min<Index>(largest_, problem.rows_are_fastest || budget_.run_length > 16
                                                 ? tuning.preferred_team_along_rows
                                                 : tuning.preferred_team)),
        fewest_lanes_(lanes_spanning(tuning.narrowest_team_row)),
        good_lanes_(lanes_spanning(tuning.preferred_team_row)) {}

  KernelChoice choose() const {
    if (const auto choice = whole()) return *choice;
    if (const auto choice = linked()) return *choice;
    return chunked();
  }

 private:
  /// One team holds its lines. It grows past twice the preferred size only to save a pass.
  std::optional<KernelChoice> whole() const {
    const bool saves_pass = problem_.one_pass;
    const Index threads = saves_pass ? largest_ : std::min(2 * preferred_, largest_);
    if (line_runs_ * (saves_pass ? fewest_lanes_ : good_lanes_) > threads) return {};
    const Index sector = divide_up(fewest_lanes_, 2);
    Index lanes = std::max(preferred_ / line_runs_ / fewest_lanes_, Index{1}) * fewest_lanes_;
    for (Index wider = lanes + sector; !problem_.rows_are_fastest && wider * line_runs_ <= threads;
         wider += sector) {
      const double gain = merit(shape(wider, line_runs_)) - merit(shape(lanes, line_runs_));
      if (gain > 0 || (gain == 0 && wider <= good_lanes_)) lanes = wider;
    }
    // A small batch takes narrower teams, to reach every multiprocessor.
    const Index spread = std::min(lanes, divide_up(problem_.lines, 2 * processors_));
    KernelChoice choice = shape(std::max(spread / sector * sector, fewest_lanes_), line_runs_);
    // Further ahead, the rows would leave the level-2 cache before their team starts. So do narrow
    // rows of four arrays, if their stride is a power of two.
    const bool is_narrow = !problem_.rows_are_fastest && !reads_table() &&
                           choice.lanes <= fewest_lanes_ && problem_.bytes.cell > 4;
    if (saves_pass && !is_narrow)
      choice.teams_ahead = static_cast<int>(resident_teams(choice) * processors_ * 2 / 5);
    return choice;
  }

  /// Linked teams are fast only if those of a line run at once, so they take half the device at
  /// most. Their Segments take as much scratch as a team's own, and one thread each.
  std::optional<KernelChoice> linked() const {
    if (!problem_.one_pass || operation_ == Operation::merge) return {};
    // They would read every part of a table at once, and a long one outgrows the level-1 cache.
    const Index table_bytes = problem_.rows * RunWords<float>::per_row * problem_.bytes.coef;
    if (operation_ == Operation::substitute && !problem_.rows_are_fastest && table_bytes > 96 << 10)
      return {};
    std::optional<KernelChoice> best;
    for (const Index lanes : {fewest_lanes_, good_lanes_}) {
      const Index most_runs = largest_ / 2 / lanes;
      for (Index runs = most_runs; 2 * runs > most_runs; --runs) {
        const KernelChoice choice = shape(lanes, even_runs(runs));
        const bool fits =
            choice.chunks <= std::min<Index>({choice.runs, most_linked_chunks, processors_ / 2});
        if (fits && (!best || merit(choice) > merit(*best))) best = choice;
      }
    }
    if (!best) return {};
    best->linked = true;
    best->workspace_bytes = problem_.lines * best->chunks * problem_.bytes.record();
    return best;
  }

  /// Two passes. A few lines are shared out evenly, so that no team is left with a sliver.
  KernelChoice chunked() const {
    const Index tiles = problem_.lines / good_lanes_;
    const Index lanes =
        tiles < 8 ? std::min(divide_up(problem_.lines, tiles), preferred_) : good_lanes_;
    return shape(lanes, even_runs(preferred_ / lanes));
  }

  bool reads_table() const {
    return operation_ == Operation::substitute || operation_ == Operation::eliminate_shifted;
  }

  Index resident_teams(const KernelChoice& choice) const {
    return budget_.resident_threads / round_up(Index{choice.lanes} * choice.runs, 32);
  }

  /// Speed follows the cells that a multiprocessor has in flight. The percentages are measured.
  double merit(const KernelChoice& choice) const {
    const Index teams = resident_teams(choice);
    const bool splits_bursts = choice.lanes % fewest_lanes_ != 0;
    const bool splits_warps = !std::has_single_bit(static_cast<unsigned>(choice.lanes));
    int for_width = choice.lanes < good_lanes_ ? 90 : 100;
    if (splits_bursts) for_width = 93;
    if (splits_warps && reads_table()) for_width = 80;
    // A lone team loads nothing while it computes.
    const int for_count = teams > 1 ? 100 : 90;
    return static_cast<double>(teams * choice.lanes * for_width * for_count) /
           static_cast<double>(choice.chunks);
  }

  Index lanes_spanning(int bytes) const {
    const Index lanes = problem_.rows_are_fastest ? 1 : bytes / problem_.bytes.cell;
    return std::clamp<Index>(lanes, 1, std::min(problem_.lines, preferred_));
  }

  Index even_runs(Index most) const { return divide_up(line_runs_, divide_up(line_runs_, most)); }

  KernelChoice shape(Index lanes, Index runs) const {
    return {.schedule = problem_.rows_are_fastest ? Schedule::teams_along_rows : Schedule::teams,
            .operation = operation_,
            .lanes = static_cast<int>(std::min(lanes, problem_.lines)),
            .chunk_rows = runs * budget_.run_length,
            .chunks = divide_up(line_runs_, runs),
            .runs = static_cast<int>(runs)};
  }

  const KernelProblem& problem_;
  Operation operation_;
  TeamBudget budget_;
  Index line_runs_, processors_, largest_, preferred_, fewest_lanes_, good_lanes_;
};

class TileRule {
 public:
  TileRule(const KernelProblem& problem, const DeviceTraits& device, const Tuning& tuning)
      : problem_(problem), device_(device), tuning_(tuning) {}

  KernelChoice choose() const {
    // A rank that takes two passes anyway loses nothing by short chunks, which allow wide tiles.
    const bool is_short =
        problem_.rows <= (problem_.one_pass || problem_.rows_are_fastest ? tuning_.longest_tile
                                                                         : 2 * tuning_.tile_chunk);
    const Index rows = is_short ? problem_.rows : round_up(tuning_.tile_chunk, serial_run);
    const Index chunks = divide_up(problem_.rows, rows);
    const bool of_chunks = problem_.lines < tile_unit / 2 && chunks > 2;
    const bool transposes = problem_.rows_are_fastest || of_chunks;
    KernelChoice choice{
        .schedule = transposes ? Schedule::transposed : Schedule::interleaved,
        .operation = of_chunks ? Operation::eliminate : operation_for(problem_.kind, false),
        .lanes = tile_unit,
        .chunk_rows = rows,
        .chunks = chunks,
        .lanes_are_chunks = of_chunks,
        .vector_bytes = std::min(device_.vector_bytes, tuning_.vector_bytes)};
    if (transposes) {
      transpose(choice);
    } else {
      interleave(choice);
    }
    return choice;
  }

 private:
  static constexpr int page_bytes = 4096;

  /// Contiguous rows gain nothing from a wide tile, and a narrow one stays in the nearest caches.
  /// It needs a few vectors, to hide a division's latency.
  void transpose(KernelChoice& choice) const {
    const Index least = 2 * choice.vector_bytes / problem_.bytes.real;
    choice.lanes = static_cast<int>(round_up(std::max(least, 512 / choice.chunk_rows), tile_unit));
    choice.block_rows = static_cast<int>(std::min<Index>(16, choice.chunk_rows));
    choice.span = problem_.lines;
    choice.tiles_per_span = choice.lanes_are_chunks ? 2 + divide_up(choice.chunks - 2, choice.lanes)
                                                    : divide_up(problem_.lines, choice.lanes);
    const Index tiles =
        choice.tiles_per_span * (choice.lanes_are_chunks ? problem_.lines : choice.chunks);
    employ(choice, tiles);
  }

  /// Memory is the faster the longer a tile's rows are, as long as the tile stays in the cache.
  void interleave(KernelChoice& choice) const {
    const Index kept = choice.operation == Operation::substitute
                           ? problem_.bytes.value
                           : problem_.bytes.coef + problem_.bytes.value;
    const Index budget = std::min(tuning_.tile_bytes, allowance() / device_.concurrency * 2 / 3);
    Index widest =
        std::min<Index>(budget / (kept * choice.chunk_rows), page_bytes / problem_.bytes.cell);
    // A core with a large level-2 cache has a slow level 3. It is faster with narrow tiles that
    // stay in the first, beside the rows that pass through.
    if (device_.level_2_bytes > Index{1} << 20) {
      const Index fitting = device_.level_2_bytes / 3 / (kept * choice.chunk_rows);
      widest = std::min(widest, std::max<Index>(fitting, 2 * Index{tile_unit}));
    }
    const Index fair = divide_up(problem_.lines * choice.chunks, device_.concurrency);
    const Index most_units =
        std::max<Index>(std::min(widest / tile_unit, divide_up(fair, tile_unit)), 1);
    choice.lanes =
        static_cast<int>(std::min(most_units * tile_unit, round_up(problem_.lines, tile_unit)));
    choice.block_rows =
        static_cast<int>(std::min<Index>(choice.lanes > 128 ? 4 : 8, choice.chunk_rows));
    // Arrays whose lines change stride too often are gathered.
    choice.span = problem_.even_lines >= tile_unit ? problem_.even_lines : problem_.lines;
    const Index units = divide_up(choice.span, tile_unit);
    const Index spans = problem_.lines / choice.span * choice.chunks;
    choice.tiles_per_span = divide_up(units, most_units);
    // Every worker gets as many tiles, unless there are many.
    const Index even = round_up(choice.tiles_per_span * spans, device_.concurrency);
    if (even % spans == 0) choice.tiles_per_span = std::min(even / spans, units);
    // As many as with lines of one stride, so that the workspace does not depend on it.
    employ(choice, divide_up(problem_.lines, tile_unit) * choice.chunks);
  }

  /// With very many threads, tiles narrow and then threads idle rather than outgrow the field.
  Index allowance() const {
    return problem_.lines * problem_.rows * problem_.bytes.value / 4 + (Index{24} << 20);
  }

  void employ(KernelChoice& choice, Index tiles) const {
    const Index each = round_up(bytes_per_worker(choice), Arena::alignment);
    choice.workers = static_cast<int>(
        std::min({Index{device_.concurrency}, tiles, std::max<Index>(allowance() / each, 1)}));
    choice.workspace_bytes = choice.workers * each;
  }

  /// At most what a TileSweep takes.
  Index bytes_per_worker(const KernelChoice& choice) const {
    const auto [entry, cell, coef, value, real, sum] = problem_.bytes;
    const Index pivot = 2 * coef + value;
    const Index kept = choice.operation == Operation::substitute ? value : pivot;
    const bool evaluates = problem_.evaluates && choice.schedule == Schedule::transposed;
    constexpr Index ragged_masks = 2;
    const Index per_lane = choice.chunk_rows * (kept + ragged_masks) +
                           divide_up(choice.chunk_rows, serial_run) * (pivot + sum) +
                           (evaluates ? (choice.chunk_rows + 8) * (3 * entry + cell) : 0) +
                           Index{choice.block_rows} * (3 * entry + 2 * cell) + Index{24} * value +
                           6 * Index{sizeof(void*)};
    return (choice.lanes + choice.vector_bytes / real) * per_lane + 24 * Arena::alignment;
  }

  const KernelProblem& problem_;
  const DeviceTraits& device_;
  const Tuning& tuning_;
};

}  // namespace

KernelChoice choose_kernel(const KernelProblem& problem, const DeviceTraits& device,
                           const Tuning& tuning) {
  if (device.largest_team > 0) return TeamRule(problem, device, tuning).choose();
  if (problem.kind != MatrixKind::reduced) return TileRule(problem, device, tuning).choose();
  return {.schedule = Schedule::serial,
          .operation = Operation::merge,
          .lanes = 1,
          .chunk_rows = serial_run,
          .chunks = divide_up(problem.rows, serial_run)};
}

const std::string& kernel_label(Step step, const KernelChoice& choice) {
  static constexpr std::array steps{"solve lines", "inspect lines", "reduce chunks",
                                    "reconstruct chunks"};
  static constexpr std::array operations{"eliminate", "eliminate shifted", "substitute", "merge"};
  static constexpr std::array schedules{"teams", "teams along rows", "interleaved lanes",
                                        "transposed lanes", "one thread"};
  // Made once, since a small solve takes only a few times as long as joining a label.
  static const auto labels = [] {
    std::array<std::string, steps.size() * operations.size() * schedules.size() * 2> all;
    auto* label = all.begin();
    for (const std::string what : steps) {
      for (const char* operation : operations) {
        for (const char* schedule : schedules) {
          for (const char* linked : {"", "linked "}) {
            *label++ = "PascalTDMA::" + what + ": " + operation + " on " + linked + schedule;
          }
        }
      }
    }
    return all;
  }();
  const std::size_t work = static_cast<std::size_t>(step) * operations.size() +
                           static_cast<std::size_t>(choice.operation);
  return labels[(work * schedules.size() + static_cast<std::size_t>(choice.schedule)) * 2 +
                (choice.linked ? 1 : 0)];
}

}  // namespace PascalTDMA::detail
