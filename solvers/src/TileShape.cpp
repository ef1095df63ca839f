#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>

#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>
#include <bit>

namespace PascalTDMA::detail {
namespace {

constexpr Index widest_tile = 432;

// A lane's state and its staged row take less than 16 more rows, in fewer than 24 arrays.
constexpr Index lane_bytes(Index rows, Index cell_bytes) { return (rows + 16) * cell_bytes; }
constexpr Index padding = 24 * Arena::alignment;

}  // namespace

Chunking choose_chunking(Index lines, Index length, bool rows_are_fastest, const Tuning& tuning) {
  // Too few lines to fill a vector: their chunks become the lanes.
  const bool few_lines = lines < narrowest_tile / 4 && length >= 4 * tuning.tile_chunk;
  // Adjacent lines need a wide tile, which at full length would outgrow the cache.
  const Index longest = rows_are_fastest ? tuning.longest_tile : tuning.longest_tile / 2;
  const Index rows = few_lines || length > longest ? tuning.tile_chunk : length;
  return {divide_up(length, rows), rows};
}

Chunking choose_binary_chunking(Index length, int run_length, const Tuning& tuning) {
  if (length <= tuning.longest_tile) return {1, round_up(length, run_length)};
  const auto runs = std::bit_ceil(static_cast<unsigned>(divide_up(tuning.tile_chunk, run_length)));
  const Index rows = Index{runs} * run_length;
  return {divide_up(length, rows), rows};
}

Index tile_scratch_bytes(Index lanes, Index rows, Index cell_bytes) {
  return skewed_lanes(lanes) * lane_bytes(rows, cell_bytes) + padding;
}

int choose_tile_width(Index span, Index lines, const Chunking& chunking, Index cell_bytes,
                      Index workers, Index scratch_bytes) {
  const Index fitting = (scratch_bytes / workers - padding) / lane_bytes(chunking.rows, cell_bytes);
  const Index storable = fitting - (skewed_lanes(fitting) - fitting);
  const Index fair_share = divide_up(lines * chunking.chunks, workers);
  const Index most = std::clamp(std::min(storable, fair_share) / narrowest_tile * narrowest_tile,
                                narrowest_tile, widest_tile);
  // Equal tiles of whole vectors.
  return static_cast<int>(round_up(divide_up(span, divide_up(span, most)), narrowest_tile));
}

Index total_tile_scratch_bytes(Index lines, Index length, Index value_bytes, Index workers,
                               const Tuning& tuning) {
  const Chunking chunking = choose_chunking(lines, length, true, tuning);
  const auto bytes_at = [&](Index lanes) {
    return tile_scratch_bytes(round_up(lanes, narrowest_tile), chunking.rows, 3 * value_bytes);
  };
  const Index narrowest = bytes_at(1);
  const Index each = std::min(bytes_at(std::min(lines, widest_tile)), tuning.tile_bytes);
  const Index tiles = divide_up(lines, narrowest_tile / 2) * chunking.chunks;
  const Index wanted = std::min(workers, tiles) * std::max(each, narrowest);
  // With very many threads, tiles narrow and then threads idle rather than outgrow the field.
  const Index allowed = lines * length * value_bytes / 8 + (Index{24} << 20);
  return std::max(std::min(wanted, allowed), narrowest);
}

}  // namespace PascalTDMA::detail
