#include "kernels/cpu/Tiling.hpp"

#include <algorithm>

namespace PascalTDMA::detail {

Tiling::Tiling(const KernelChoice& choice, const Share& lines, const Share& rows)
    : choice_(choice), lines_(lines), rows_(rows) {
  if (choice.problem.tracers > 1) lines_.count = choice.problem.matrices();
  if (lines.count == choice.problem.lines || choice.lanes_are_chunks) return;
  const Index units = divide_up(lines.count, tile_unit);
  choice_.span = lines.count;
  choice_.tiles_per_span =
      std::min(round_up(divide_up(units, choice.lanes / tile_unit), choice.workers), units);
}

Index Tiling::count() const {
  if (choice_.lanes_are_chunks) return lines_.count * choice_.tiles_per_span;
  return lines_.count / choice_.span * choice_.tiles_per_span * choice_.chunks;
}

Tile Tiling::tile(Index index) const {
  index = std::min(index, count() - 1);
  return with_rows(choice_.lanes_are_chunks ? of_chunks(index) : of_lines(index));
}

Tile Tiling::of_lines(Index index) const {
  // In the order of memory.
  const bool along_rows = choice_.schedule == Schedule::transposed;
  const Index per_chunk = count() / choice_.chunks;
  const Index place = along_rows ? index / choice_.chunks : index % per_chunk;
  const Share units = share_of(divide_up(choice_.span, tile_unit), choice_.tiles_per_span,
                               place % choice_.tiles_per_span);
  const Index first = units.first * tile_unit;
  return {.line = place / choice_.tiles_per_span * choice_.span + first,
          .chunk = along_rows ? index % choice_.chunks : index / per_chunk,
          .lanes = static_cast<int>(std::min(units.count * tile_unit, choice_.span - first))};
}

/// A line's first and last chunks have tiles of their own, since their rows differ from the
/// others'.
Tile Tiling::of_chunks(Index index) const {
  const Index line = index / choice_.tiles_per_span;
  const Index place = index % choice_.tiles_per_span;
  const Index last = choice_.chunks - 1;
  if (place == 0) return {.line = line, .chunk = 0, .lanes = 1};
  if (place == choice_.tiles_per_span - 1) return {.line = line, .chunk = last, .lanes = 1};
  const Index chunk = 1 + (place - 1) * choice_.lanes;
  return {.line = line,
          .chunk = chunk,
          .lanes = static_cast<int>(std::min<Index>(choice_.lanes, last - chunk)),
          .lanes_are_chunks = true};
}

Tile Tiling::with_rows(Tile tile) const {
  const Index before = tile.chunk * choice_.chunk_rows;
  tile.line += lines_.first;
  tile.first_row = rows_.first + before;
  tile.rows = static_cast<int>(std::min(choice_.chunk_rows, rows_.count - before));
  return tile;
}

}  // namespace PascalTDMA::detail
