#pragma once

#include "kernels/blocks/BlockSystem.hpp"
#include "kernels/cpu/TileArray.hpp"

namespace PascalTDMA::detail {

/// Copies one row of a tile's blocks into vectors, with a line in each lane. A vector of lines gets
/// its lower, diagonal and upper block row by row, and then its right-hand side.
template <class T, int N>
class BlockRowLoader {
  using V = Simd<T, N>;

 public:
  BlockRowLoader(const BlockSystem<T>& system, int m) : system_(system), m_(m) {}

  /// The vectors lie `pitch` apart in `to`.
  void load(const Share& lines, Index row, V* to, Index pitch) const {
    const auto vectors = static_cast<int>(divide_up(lines.count, N));
    for (int which = 0; which <= system_.rhs; ++which, to += m_ * m_) {
      const Operand& operand = system_.operands[which];
      const int columns = which == system_.rhs ? 1 : m_;
      const T* const first = system_.cells(which, lines.first, row);
      const bool is_even =
          operand.line_offset.even_lines(lines.first, static_cast<int>(lines.count)) == lines.count;
      const int whole = first != nullptr && is_even && operand.line_offset.inner_stride == 1
                            ? static_cast<int>(lines.count / N)
                            : 0;
      if (whole > 0) copy(operand, columns, first, whole, to, pitch);
      for (int vector = whole; vector < vectors; ++vector) {
        const T* cells[N];
        for (int k = 0; k < N; ++k)
          cells[k] = system_.cells(
              which, lines.first + least(vector * N + k, static_cast<int>(lines.count) - 1), row);
        gather(operand, columns, cells, to + vector * pitch);
      }
    }
  }

 private:
  /// Of lines that lie side by side.
  void copy(const Operand& operand, int columns, const T* first, int vectors, V* to,
            Index pitch) const {
    for (int p = 0; p < m_; ++p) {
      for (int q = 0; q < columns; ++q, ++to) {
        const T* const cells = first + p * operand.equation_stride + q * operand.unknown_stride;
        for (Index vector = 0; vector < vectors; ++vector) {
          prefetch(cells + operand.row_stride + vector * N);
          to[vector * pitch] = V::load(cells + vector * N);
        }
      }
    }
  }

  void gather(const Operand& operand, int columns, const T* const (&cells)[N], V* to) const {
    const int words = m_ * columns;
    const bool by_rows =
        operand.equation_stride == columns && (columns == 1 || operand.unknown_stride == 1);
    const bool by_columns = operand.equation_stride == 1 && operand.unknown_stride == m_;
    if (cells[0] == nullptr) {
      for (int word = 0; word < words; ++word) to[word] = V(0);
    } else if ((by_rows || by_columns) && words >= N) {
      transpose_words(cells, words, operand.row_stride, to);
      for (int p = 0; p < m_ && !by_rows; ++p) {
        for (int q = 0; q < p; ++q) {
          const V entry = to[p * m_ + q];
          to[p * m_ + q] = to[q * m_ + p];
          to[q * m_ + p] = entry;
        }
      }
    } else {
      for (int p = 0; p < m_; ++p) {
        for (int q = 0; q < columns; ++q, ++to) {
          T entries[N];
          for (int k = 0; k < N; ++k)
            entries[k] = cells[k][p * operand.equation_stride + q * operand.unknown_stride];
          *to = V::load(entries);
        }
      }
    }
  }

  PASCALTDMA_INLINE static void transpose_words(const T* const (&cells)[N], int words, Index ahead,
                                                V* to) {
    const TileVectors<N> squares(words);
    for (int index = 0; index < squares.count; ++index) {
      const int first = squares.start(index);
      V square[N];
#pragma GCC unroll 16
      for (int k = 0; k < N; ++k) {
        square[k] = V::load(cells[k] + first);
        prefetch(cells[k] + first + ahead);
      }
      transpose(square);
#pragma GCC unroll 16
      for (int k = 0; k < N; ++k) to[first + k] = square[k];
    }
  }

  const BlockSystem<T>& system_;
  int m_;
};

}  // namespace PascalTDMA::detail
