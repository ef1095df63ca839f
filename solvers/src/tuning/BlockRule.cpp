#include "tuning/BlockWords.hpp"

#include "tuning/KernelRules.hpp"

#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>

namespace PascalTDMA::detail {
namespace {

class StructuredRule {
 public:
  StructuredRule(const StructuredProblem& problem, const DeviceTraits& device, const Tuning& tuning)
      : problem_(problem), device_(device), tuning_(tuning), words_{problem.block_size()} {}

  KernelChoice choose() const {
    const auto [cell, word, real] = problem_.bytes;
    const bool is_tuned =
        !has_blocks() || (words_.m <= largest_tuned_block && cell == real && word == real);
    if (!is_tuned) return for_any_blocks();
    if (!on_teams()) return tiles();
    return has_blocks() ? threads() : teams();
  }

 private:
  bool has_blocks() const { return problem_.structure == Structure::block; }
  bool on_teams() const { return device_.largest_team > 0; }
  Index processors() const { return std::max(device_.gpu.processors, 1); }

  KernelProblem as_rows(const ScalarBytes& bytes) const {
    return {problem_.lines,
            problem_.rows,
            bytes,
            problem_.has_table ? MatrixKind::shared : MatrixKind::per_line,
            problem_.rows_are_fastest,
            problem_.one_pass,
            false,
            problem_.even_lines};
  }

  KernelChoice teams() const {
    const auto [cell, word, real] = problem_.bytes;
    return choose_teams(as_rows({cell, cell, 4 * word, 2 * word, real, 0, 2}), device_, tuning_);
  }

  /// The bytes that a CPU's forward sweep keeps of a row.
  int kept_by_tiles(bool is_bordered) const {
    const int of_five = is_bordered ? 5 : 3;
    return (has_blocks() ? static_cast<int>(words_.pivot(is_bordered)) : of_five) *
           problem_.bytes.word;
  }

  Index longest_tile(Index kept) const {
    return std::min(tuning_.longest_tile,
                    std::max(tuning_.tile_bytes / kept / tile_unit, 2 * tuning_.tile_chunk));
  }

  KernelChoice tiles() const {
    const auto [cell, word, real] = problem_.bytes;
    const bool is_open = problem_.one_pass && !problem_.cyclic &&
                         problem_.rows <= longest_tile(kept_by_tiles(false));
    int kept = kept_by_tiles(!is_open);
    Tuning limits = tuning_;
    limits.longest_tile = longest_tile(kept);
    limits.tile_chunk = round_up(limits.tile_chunk, serial_run);
    while (problem_.rows % limits.tile_chunk == 1 && problem_.rows > 1)
      limits.tile_chunk += serial_run;
    // More arrays pass through the cache than with three diagonals.
    limits.tile_bytes /= 2;
    KernelChoice choice =
        choose_tiles(as_rows({cell, cell, kept - word, word, real}), device_, limits);
    const bool has_table = choice.operation == Operation::substitute;
    // Each row of a strip is a stream from memory. Longer strips keep a large state in registers.
    if (choice.schedule == Schedule::interleaved) {
      const Index rows = (is_open || has_blocks()) && !has_table ? 2 : 8;
      choice.strip_rows = static_cast<int>(std::min(rows, choice.chunk_rows));
    } else if (has_blocks()) {
      choice.strip_rows = std::min(choice.strip_rows, 8);
    }
    if (has_table) kept = word;

    // At most what a StructuredSweep takes.
    const Index components = problem_.components;
    const Index arrays = (has_blocks() ? words_.row() : 6) + components;
    const Index runs = is_open && !has_table ? 1 : divide_up(choice.chunk_rows, serial_run);
    const Index per_lane = choice.chunk_rows * kept + runs * words_.segment() * word +
                           arrays * (Index{choice.strip_rows} * cell + 8) + (words_.m + 2) * word;
    employ(choice, choice.workers, choice.lanes * per_lane + (arrays + 4) * 640);
    return choice;
  }

  KernelChoice threads() const {
    KernelChoice choice = in_chunks(Schedule::threads, 256 * processors());
    employ(choice, std::min(problem_.lines * choice.chunks, Index{device_.concurrency}),
           kept_bytes(choice), 8);
    return choice;
  }

  KernelChoice for_any_blocks() const {
    // A CPU's count is fixed, so that its threads cannot change a bit of the result.
    KernelChoice choice = in_chunks(Schedule::block_teams, on_teams() ? 16 * processors() : 16);
    const Index work = words_.work() * problem_.bytes.word;
    const bool has_scratch = fits_scratch(device_, work);
    employ(choice,
           std::min(problem_.lines * choice.chunks,
                    on_teams() ? 32 * processors() : Index{device_.concurrency}),
           kept_bytes(choice) + (has_scratch ? 0 : work));
    return choice;
  }

  /// A worker sweeps a chunk as one run. Only whole, open lines may be long: others would gather
  /// rounding errors in their first row. Few lines are cut to employ `wanted` workers.
  KernelChoice in_chunks(Schedule schedule, Index wanted) const {
    const Index longest_run = tuning_.tile_chunk / 2;
    const bool is_open = problem_.one_pass && !problem_.cyclic;
    const bool employs_enough =
        4 * problem_.lines >= wanted || problem_.rows <= 2 * Index{serial_run};
    const bool is_whole =
        employs_enough && problem_.rows <= (is_open ? tuning_.longest_tile : longest_run);
    const Index most_rows =
        std::min(std::max<Index>(problem_.lines * problem_.rows / wanted, serial_run), longest_run);
    const Index rows = divide_up(problem_.rows, is_whole ? 1 : divide_up(problem_.rows, most_rows));
    return {.schedule = schedule,
            .operation = Operation::eliminate,
            .lanes = 1,
            .chunk_rows = rows,
            .chunks = divide_up(problem_.rows, rows)};
  }

  Index kept_bytes(const KernelChoice& choice) const {
    const bool is_bordered = problem_.cyclic || !problem_.one_pass || choice.chunks > 1;
    return choice.chunk_rows * words_.pivot(is_bordered) * problem_.bytes.word;
  }

  /// Workers take turns where all together would need over 0.55 of a matrix of blocks. With slabs
  /// and Segments, the plan then stays below its size.
  void employ(KernelChoice& choice, Index workers, Index bytes,
              Index alignment = Arena::alignment) const {
    const Index each = round_up(bytes, alignment);
    const Index matrix =
        problem_.lines * problem_.rows * 3 * words_.m * words_.m * problem_.bytes.cell;
    const Index most = std::max<Index>(matrix * 11 / 20 / each, 1);
    choice.workers = static_cast<int>(on_teams() ? divide_up(workers, divide_up(workers, most))
                                                 : std::min(workers, most));
    choice.workspace_bytes = choice.workers * each;
  }

  const StructuredProblem& problem_;
  const DeviceTraits& device_;
  const Tuning& tuning_;
  BlockWords words_;
};

}  // namespace

bool table_pays(const StructuredProblem& problem, const DeviceTraits& device,
                const Tuning& tuning) {
  const Index cells = device.largest_team > 0 ? tuning.shared_cells : tuning.shared_cells_on_host;
  return problem.structure == Structure::pentadiagonal && problem.lines >= tuning.shared_lines &&
         problem.lines * problem.rows >= cells / 4;
}

KernelChoice choose_structured(const StructuredProblem& problem, const DeviceTraits& device,
                               const Tuning& tuning) {
  KernelChoice choice = StructuredRule(problem, device, tuning).choose();
  choice.structure = problem.structure;
  return choice;
}

}  // namespace PascalTDMA::detail
