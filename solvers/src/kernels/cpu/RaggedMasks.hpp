#pragma once

#include <PascalTDMA/detail/input/Completion.hpp>
#include <PascalTDMA/detail/input/LineSystem.hpp>

#include <cstdint>

#include "kernels/cpu/TileArray.hpp"

namespace PascalTDMA::detail {

/// Which lanes of a tile's rows lie outside their ragged lines. N lanes make a vector.
template <int N, int Reach>
class RaggedMasks {
 public:
  /// Of one row, for each vector.
  struct Masks {
    std::uint16_t outside;
    std::uint16_t zero;  ///< those and the pinned ones, which all read x = 0
  };

  RaggedMasks(bool exist, const TileMemory& memory)
      : pitch_(memory.vectors),
        masks_(exist ? memory.masks.as<Masks>() + Reach * pitch_ : nullptr) {}

  PASCALTDMA_INLINE bool exist() const { return masks_ != nullptr; }

  /// Marks where each lane changes, and then sums the changes along the rows.

  void aim(const MatrixDescription& matrix, const Tile& tile) {
    __builtin_memset(at(-Reach), 0, (tile.rows + 2 * Reach) * pitch_ * sizeof(Masks));
    const TileVectors<N> vectors(tile.lanes);
    for (int vector = 0; vector < vectors.count; ++vector) {
      at(-Reach)[vector] = {all, all};
      for (int k = 0; k < N; ++k) {
        const int lane =
            vectors.start(vector) + k < tile.lanes ? vectors.start(vector) + k : tile.lanes - 1;
        mark_changes(matrix, tile, lane, vector, 1U << k);
      }
    }
    for (int row = 1 - Reach; row < tile.rows + Reach; ++row) {
      const Masks* __restrict const before = at(row - 1);
      Masks* __restrict const own = at(row);
      for (int vector = 0; vector < vectors.count; ++vector) {
        own[vector].outside ^= before[vector].outside;
        own[vector].zero ^= before[vector].zero;
      }
    }
  }

  /// The tile's rows, and Reach more on either side.
  PASCALTDMA_INLINE Masks* at(Index row) const { return masks_ + row * pitch_; }

  PASCALTDMA_INLINE RowRole<LaneMask, Reach> role(int row, int vector) const {
    RowRole<LaneMask, Reach> own{.pinned = {at(row)[vector].zero}};
#pragma GCC unroll 8
    for (int k = 0; k < Reach; ++k) {
      own.ignores_lower[k] = {at(row - 1 - k)[vector].outside};
      own.ignores_upper[k] = {at(row + 1 + k)[vector].outside};
    }
    return own;
  }

 private:
  PASCALTDMA_INLINE void mark_changes(const MatrixDescription& matrix, const Tile& tile, int lane,
                                      int vector, unsigned bit) {
    const LineEnds ends = matrix.bounds.narrow(matrix.ends, tile.line_of(lane));
    if (ends.line.is_empty()) return;
    const auto change = [&](Index row, std::uint16_t Masks::* which) {
      row -= tile.row_of(lane);
      if (row < tile.rows + Reach) at(row < -Reach ? -Reach : row)[vector].*which ^= bit;
    };
    const int pins = matrix.is_pinned(tile.line_of(lane)) ? 1 : 0;
    change(ends.line.begin, &Masks::outside);
    change(ends.line.end, &Masks::outside);
    change(ends.line.begin + (ends.pins_last ? 0 : pins), &Masks::zero);
    change(ends.line.end - (ends.pins_last ? pins : 0), &Masks::zero);
  }

  static constexpr auto all = static_cast<std::uint16_t>((1U << N) - 1);

  Index pitch_;
  Masks* masks_;
};

}  // namespace PascalTDMA::detail
