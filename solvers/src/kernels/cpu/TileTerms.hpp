#pragma once

#include "kernels/cpu/RaggedMasks.hpp"
#include "kernels/cpu/Vectors.hpp"

namespace PascalTDMA::detail {

/// What a sweep may assume of a strip's diagonals. In the cache its speed is bound by instructions,
/// and the usual cases need half as many.
enum class DiagonalOffsets {
  any,
  like_rhs,  ///< they have the offsets of the right-hand side
  shared,    ///< all lanes have the same entries
};

/// The shifts, pins and ends of a tile's lines.
template <class V, int Reach>
class TileTerms {
  using Entry = typename V::ScalarEntry;

 public:
  /// What is the same in all rows of a vector of lines.
  struct OfVector {
    typename V::Coef shift;
    LaneMask pinned;
  };

  TileTerms(const MatrixDescription& matrix, const TileMemory& memory, bool reads_matrix)
      : matrix_(matrix),
        reads_shifts_(reads_matrix && !matrix.shift.is_number()),
        ragged_(matrix.bounds.exist, memory),
        terms_(memory.terms.as<OfVector>()) {
    const OfVector common{
        convert<typename V::Coef>(typename V::Entry(number_as<Entry>(matrix.shift.number))), {}};
    for (int vector = 0; vector < memory.vectors; ++vector) terms_[vector] = common;
  }

  void aim(const Tile& tile) {
    if (reads_shifts_ || matrix_.has_pins()) read_terms(tile);
    if (ragged_.exist()) ragged_.aim(matrix_, tile);
  }

  PASCALTDMA_INLINE const OfVector* of_vectors() const { return terms_; }
  PASCALTDMA_INLINE const RaggedMasks<V::lanes, Reach>& ragged() const { return ragged_; }

  /// Tiles whose lanes are chunks have neither end of a line, unless that is ragged.
  PASCALTDMA_INLINE RowRole<LaneMask, Reach> role(const Tile& tile, int row, int vector) const {
    if (ragged_.exist()) return ragged_.role(row, vector);
    const Index own = tile.first_row + row;
    RowRole<LaneMask, Reach> role{.pinned = own == matrix_.ends.pinned_row() ? terms_[vector].pinned
                                                                             : LaneMask()};
#pragma GCC unroll 8
    for (int k = 0; k < Reach; ++k) {
      role.ignores_lower[k] = {matrix_.ends.ignores(own, -1 - k) ? ~0U : 0U};
      role.ignores_upper[k] = {matrix_.ends.ignores(own, 1 + k) ? ~0U : 0U};
    }
    return role;
  }

 private:
  void read_terms(const Tile& tile) {
    const TileVectors<V::lanes> vectors(tile.lanes);
    for (int vector = 0; vector < vectors.count; ++vector) {
      Entry shifts[V::lanes];
      LaneMask pinned;
      for (int k = 0; k < V::lanes; ++k) {
        const Index line = tile.line_of(least(vectors.start(vector) + k, tile.lanes - 1));
        if (reads_shifts_) {
          const bool is_empty =
              ragged_.exist() && matrix_.bounds.narrow(matrix_.ends, line).line.is_empty();
          shifts[k] = is_empty ? Entry(0) : matrix_.shift.at<Entry>(line, 0);
        }
        if (matrix_.is_pinned(line)) pinned.bits |= 1U << k;
      }
      if (reads_shifts_) terms_[vector].shift = convert<typename V::Coef>(V::Entry::load(shifts));
      terms_[vector].pinned = pinned;
    }
  }

  const MatrixDescription& matrix_;
  bool reads_shifts_;
  RaggedMasks<V::lanes, Reach> ragged_;
  OfVector* terms_;
};

}  // namespace PascalTDMA::detail
