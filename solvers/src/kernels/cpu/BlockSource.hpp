#pragma once

#include "kernels/cpu/ComponentArray.hpp"
#include "kernels/cpu/TileTerms.hpp"

namespace PascalTDMA::detail {

/// The same as a BandSource for stored, real blocks of M x M.
template <class Vectors, int M>
class BlockSource {
  using T = typename Vectors::ScalarCell;
  using Number = typename Vectors::Cell;
  /// The three diagonals, and then the right-hand side.
  static constexpr int operands = 4, rhs = 3;

 public:
  using V = Vectors;
  static constexpr int reach = 1;
  static constexpr int components = M;
  static constexpr bool reads_matrix = true;

  struct Rows {
    Strip<const T> words[rhs * M * M + M];

    template <DiagonalOffsets Known>
    PASCALTDMA_INLINE BlockRow<Number, M> completed(int k, int lane, const Number& /*shift*/,
                                                    const RowRole<LaneMask>& role) const {
      BlockRow<Number, M> row{load<M>(0, k, lane), load<M>(1, k, lane), load<M>(2, k, lane),
                              load<1>(rhs, k, lane)};
      if (role.ignores_lower[0].bits != 0) row.a = Block<Number, M>(0);
      if (role.ignores_upper[0].bits != 0) row.c = Block<Number, M>(0);
      return row;
    }

    /// All words of an operand have the same offsets.
    template <int Columns>
    PASCALTDMA_INLINE Block<Number, M, Columns> load(int operand, int k, int lane) const {
      const Strip<const T>* const own = words + operand * (M * M);
      const Index offset = k * own->row_stride + (lane & own->lane_mask);
      Block<Number, M, Columns> block;
#pragma GCC unroll 2
      for (int p = 0; p < M; ++p) {
#pragma GCC unroll 8
        for (int q = 0; q < Columns; ++q)
          block.at[p][q] = Number::load(own[p * Columns + q].fetch(offset));
      }
      return block;
    }
  };

  BlockSource(const LineSystem& system, const KernelChoice& choice, const TileMemory& memory) {
    for (int o = 0; o < operands; ++o) {
      const Operand& own = o == rhs ? system.rhs : system.matrix.diagonal(o - 1);
      is_packed_[o] = is_packed(own, o);
      if (is_packed_[o])
        packed_[o] = {own.as<T>().cells, words(o), choice, memory.array(o * M * M)};
      for (int w = 0, k = o * M * M; w < words(o); ++w, ++k) {
        const int p = o == rhs ? w : w / M;
        const int q = o == rhs ? 0 : w % M;
        place_in_cell_[k] = static_cast<int>(own.offset(0, 0, p, q));
        if (!is_packed_[o]) inputs_[k] = {own.as<T>(p, q), nullptr, choice, memory.array(k)};
      }
    }
  }

  void aim(const Tile& tile, const Tile& next) {
    for (int o = 0; o < operands; ++o) {
      if (is_packed_[o]) packed_[o].aim(tile, next);
      for (int w = 0; w < words(o) && !is_packed_[o]; ++w) inputs_[o * M * M + w].aim(tile, next);
    }
  }

  Rows read(int row, int rows) const {
    Rows given;
    for (int o = 0; o < operands; ++o) {
      if (is_packed_[o]) packed_[o].fill(row, rows);
      for (int k = o * M * M; k < o * M * M + words(o); ++k)
        given.words[k] =
            is_packed_[o] ? packed_[o].word(place_in_cell_[k]) : inputs_[k].read(row, rows);
    }
    return given;
  }

 private:
  static constexpr int words(int o) { return o == rhs ? M : M * M; }

  /// Whether the words of a cell are contiguous. One that all lines share is broadcast instead.
  static bool is_packed(const Operand& own, int o) {
    if (own.is_number() || own.line_offset.inner_stride == 0) return false;
    if (o == rhs) return own.equation_stride == 1;
    return (own.equation_stride == 1 && own.unknown_stride == M) ||
           (own.equation_stride == M && own.unknown_stride == 1);
  }

  bool is_packed_[operands];
  ComponentArray<T, V::lanes> packed_[operands];  // in place of a TileArray for each word
  int place_in_cell_[rhs * M * M + M];
  TileArray<const T, V::lanes, V::bytes> inputs_[rhs * M * M + M];
};

}  // namespace PascalTDMA::detail
