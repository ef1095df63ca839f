#include "tuning/KernelRules.hpp"

#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>

namespace PascalTDMA::detail {
namespace {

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
  static constexpr int cached_tile_bytes = 32 << 10;

  /// Contiguous rows gain nothing from a wide tile, and a narrow one stays in the nearest caches.
  /// It needs a few vectors, to hide a division's latency.
  void transpose(KernelChoice& choice) const {
    const Index least = 2 * choice.vector_bytes / problem_.bytes.real;
    choice.lanes = static_cast<int>(round_up(std::max(least, 512 / choice.chunk_rows), tile_unit));
    choice.strip_rows = static_cast<int>(std::min<Index>(16, choice.chunk_rows));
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
    // A batch that is in the caches already needs no long rows, and its tiles stay near level 1.
    if (problem_.lines * problem_.rows * problem_.bytes.value <=
        device_.concurrency * tuning_.tile_bytes) {
      widest =
          std::min(widest, std::max<Index>(cached_tile_bytes / (kept * choice.chunk_rows), 64));
    }
    const Index fair = divide_up(problem_.lines * choice.chunks, device_.concurrency);
    const Index most_units =
        std::max<Index>(std::min(widest / tile_unit, divide_up(fair, tile_unit)), 1);
    choice.lanes =
        static_cast<int>(std::min(most_units * tile_unit, round_up(problem_.lines, tile_unit)));
    choice.strip_rows =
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

  /// With the vector that makes a tile's pitch odd.
  Index padded_lanes(const KernelChoice& choice) const {
    return choice.lanes + choice.vector_bytes / problem_.bytes.real;
  }

  /// The pivot rows of a tile's rows, and of the merges of its runs.
  Index kept_bytes_per_tile(const KernelChoice& choice) const {
    const ScalarBytes& bytes = problem_.bytes;
    const Index pivot = 2 * bytes.coef + bytes.value;
    const Index kept = choice.operation == Operation::substitute ? bytes.value : pivot;
    return padded_lanes(choice) * (choice.chunk_rows * kept +
                                   divide_up(choice.chunk_rows, serial_run) * (pivot + bytes.sum));
  }

  /// At most what a TileSweep takes .
  Index bytes_per_worker(const KernelChoice& choice) const {
    const auto [entry, cell, coef, value, real, sum, block] = problem_.bytes;
    const bool evaluates = problem_.evaluates && choice.schedule == Schedule::transposed;
    constexpr Index ragged_masks = 2;
    const Index per_lane = choice.chunk_rows * ragged_masks +
                           (evaluates ? (choice.chunk_rows + 8) * (3 * entry + cell) : 0) +
                           Index{choice.strip_rows} * (3 * entry + 2 * cell) + Index{24} * value +
                           6 * Index{sizeof(void*)};
    return kept_bytes_per_tile(choice) + padded_lanes(choice) * per_lane + 24 * Arena::alignment;
  }

  const KernelProblem& problem_;
  const DeviceTraits& device_;
  const Tuning& tuning_;
};

}  // namespace

KernelChoice choose_tiles(const KernelProblem& problem, const DeviceTraits& device,
                          const Tuning& tuning) {
  return TileRule(problem, device, tuning).choose();
}

}  // namespace PascalTDMA::detail
