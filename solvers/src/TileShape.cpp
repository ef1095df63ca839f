#include <PascalTDMA/detail/TileShape.hpp>

#include <PascalTDMA/detail/Arena.hpp>

#include <algorithm>

namespace PascalTDMA::detail {
namespace {

constexpr Index narrowest_tile = gathered_lanes<double>;
constexpr Index widest_tile = 1024;

}  // namespace

Chunking choose_chunking(Index lines, Index length, const Tuning& tuning) {
  // Too few lines to fill a vector: their chunks become the lanes.
  const bool few_lines = lines < narrowest_tile / 4 && length >= 4 * tuning.tile_chunk;
  const Index rows = few_lines || length > tuning.longest_tile ? tuning.tile_chunk : length;
  return {divide_up(length, rows), rows};
}

Index tile_scratch_bytes(Index lanes, Index rows, Index cell_bytes) {
  // Per-lane state and staged rows take less than this many more rows, in fewer arrays than this.
  constexpr Index extra_rows = 8;
  constexpr Index arrays = 16;
  return round_up(lanes * (rows + extra_rows) * cell_bytes + arrays * Arena::alignment,
                  Arena::alignment);
}

int choose_tile_width(Index span, Index lines, const Chunking& chunking, Index cell_bytes,
                      Index workers, const Tuning& tuning) {
  const Index in_cache = tuning.tile_bytes / (chunking.rows * cell_bytes);
  const Index fair_share = divide_up(lines * chunking.chunks, workers);
  const Index most = std::clamp(std::min(in_cache, fair_share) / narrowest_tile * narrowest_tile,
                                narrowest_tile, widest_tile);
  // Equal tiles of whole vectors.
  return static_cast<int>(round_up(divide_up(span, divide_up(span, most)), narrowest_tile));
}

Index total_tile_scratch_bytes(Index lines, Index length, Index value_bytes, Index workers,
                               const Tuning& tuning) {
  const Chunking chunking = choose_chunking(lines, length, tuning);
  const Index cell_bytes = 3 * value_bytes;
  // The smallest cell, of a real open line, gives the widest tile.
  const Index width = choose_tile_width(widest_tile, lines, chunking, value_bytes, workers, tuning);
  const Index narrowest = tile_scratch_bytes(narrowest_tile, chunking.rows, cell_bytes);
  const Index each = std::min(tile_scratch_bytes(width, chunking.rows, cell_bytes),
                              tuning.tile_bytes + tile_scratch_bytes(width, 0, cell_bytes));
  const Index tiles = divide_up(lines, narrowest_tile / 2) * chunking.chunks;
  const Index wanted = std::min(workers, tiles) * std::max(each, narrowest);
  // With very many threads, tiles narrow and then threads idle rather than outgrow the field.
  const Index allowed = lines * length * value_bytes / 8 + (Index{24} << 20);
  return std::max(std::min(wanted, allowed), narrowest);
}

}  // namespace PascalTDMA::detail
