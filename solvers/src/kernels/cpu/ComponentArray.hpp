#pragma once

#include "kernels/cpu/TileArray.hpp"

namespace PascalTDMA::detail {

/// An input whose cells have `width` contiguous real words each, such as a block. It is transposed
/// into one buffer in squares, where a TileArray for each word would gather them one by one.
template <class T, int N>
class ComponentArray {
 public:
  ComponentArray() = default;
  ComponentArray(const Lines<const T>& cells, int width, const KernelChoice& choice,
                 const TileMemory::Array& memory)
      : cells_(cells),
        width_(width),
        pitch_(round_up(choice.lanes, N)),
        buffer_(reinterpret_cast<T*>(memory.strip)),
        starts_(reinterpret_cast<const T**>(memory.starts)) {}

  void aim(const Tile& tile, const Tile& next) {
    lanes_ = tile.lanes;
    rows_ = tile.rows;
    for (int lane = 0; lane < pitch_; ++lane) {
      starts_[lane] = start_of(tile, lane);
      starts_[pitch_ + lane] = start_of(next, lane);
    }
  }

  /// Word w of the strip's cells is then `word(w)`.
  void fill(int row, int rows) const {
    const bool is_last = row + rows == rows_;
    const T* const* const later = is_last ? starts_ + pitch_ : starts_;
    const Index ahead = (is_last ? -row : rows) * cells_.row_stride;
    const int span_rows = cells_.row_stride == width_ ? rows : 1;
    const TileVectors<N> vectors(lanes_);
    for (int k = 0; k < rows; k += span_rows) {
      for (int vector = 0; vector < vectors.count; ++vector) {
        const int lane = vectors.start(vector);
        move_span({starts_ + lane, later + lane, (row + k) * cells_.row_stride, ahead},
                  span_rows * width_, buffer_ + k * (width_ * pitch_) + lane);
      }
    }
  }

  PASCALTDMA_INLINE Strip<const T> word(int w) const {
    return {buffer_ + w * pitch_, width_ * pitch_, ~0, buffer_};
  }

 private:
  /// Contiguous words of N lanes, and where those of the next strip lie.
  struct Span {
    const T* const* lanes;
    const T* const* later;
    Index offset, ahead;
  };

  const T* start_of(const Tile& tile, int lane) const {
    const int own = lane < tile.lanes ? lane : tile.lanes - 1;
    return cells_.at(tile.line_of(own), tile.row_of(own));
  }

  PASCALTDMA_INLINE void move_span(const Span& span, int words, T* to) const {
    const Index pitch = pitch_;
    for (int lane = 0; lane < N && words < N; ++lane) {
      prefetch(span.later[lane] + span.offset + span.ahead);
      for (int w = 0; w < words; ++w) to[w * pitch + lane] = span.lanes[lane][span.offset + w];
    }
    const TileVectors<N> squares(words);
    for (int index = 0; index < squares.count && words >= N; ++index) {
      const int first = squares.start(index);
      Simd<T, N> square[N];
#pragma GCC unroll 16
      for (int k = 0; k < N; ++k) {
        square[k] = Simd<T, N>::load(span.lanes[k] + span.offset + first);
        prefetch(span.later[k] + span.offset + span.ahead + first);
      }
      transpose(square);
#pragma GCC unroll 16
      for (int k = 0; k < N; ++k) square[k].store(to + (first + k) * pitch);
    }
  }

  Lines<const T> cells_;
  int width_ = 0;
  Index pitch_ = 0;
  T* buffer_ = nullptr;
  const T** starts_ = nullptr;  // of each lane of this tile, and then of the next
  int lanes_ = 0, rows_ = 0;
};

}  // namespace PascalTDMA::detail
