#pragma once

#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

#include <algorithm>
#include <array>

namespace PascalTDMA::detail {

/// Tiles whose lanes are chunks of equal length, of the same line or not, in the order of memory.
/// The lines' last chunks, which may be short, have tiles of their own.
template <int Width>
class ChunkTiling {
 public:
  struct Tile {
    int lanes;
    Index rows;
    std::array<Index, Width> line, chunk, first_row;
  };

  template <class System>
  ChunkTiling(const System& system, const Chunking& chunking)
      : lines_(system.lines),
        chunk_rows_(chunking.rows),
        inner_chunks_(chunking.chunks - 1),
        last_rows_(system.length - inner_chunks_ * chunking.rows),
        inner_tiles_(divide_up(lines_ * inner_chunks_, Width)),
        chunks_are_fastest_(system.rows_are_fastest) {}

  Index count() const { return inner_tiles_ + divide_up(lines_, Width); }

  /// Spare lanes repeat the last one. Past the last tile there are no lanes.
  Tile tile(Index index) const {
    const bool is_inner = index < inner_tiles_;
    const Index first = (is_inner ? index : index - inner_tiles_) * Width;
    const Index items = is_inner ? lines_ * inner_chunks_ : lines_;
    Tile result{static_cast<int>(std::clamp<Index>(items - first, 0, Width)),
                is_inner ? chunk_rows_ : last_rows_,
                {},
                {},
                {}};
    for (int lane = 0; lane < Width; ++lane) {
      const Index item = std::min(first + lane, items - 1);
      Index& line = result.line[lane] = item;
      Index& chunk = result.chunk[lane] = inner_chunks_;
      if (is_inner) {
        line = chunks_are_fastest_ ? item / inner_chunks_ : item % lines_;
        chunk = chunks_are_fastest_ ? item % inner_chunks_ : item / lines_;
      }
      result.first_row[lane] = chunk * chunk_rows_;
    }
    return result;
  }

 private:
  Index lines_, chunk_rows_, inner_chunks_, last_rows_, inner_tiles_;
  bool chunks_are_fastest_;
};

}  // namespace PascalTDMA::detail
