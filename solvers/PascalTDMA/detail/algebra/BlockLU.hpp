#pragma once

#include <PascalTDMA/detail/algebra/Block.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A step of Crout's LU. It divides the pivot row first, so no two rows' scales ever meet.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION void eliminate_column(Block<T, N>& lu, int k, const T& inverse) {
  lu.at[k][k] = inverse;
  PASCALTDMA_UNROLL_BY(8)
  for (int q = k + 1; q < N; ++q) {
    lu.at[k][q] = inverse * lu.at[k][q];
    PASCALTDMA_UNROLL_BY(8)
    for (int p = k + 1; p < N; ++p) lu.at[p][q] = lu.at[p][q] - lu.at[p][k] * lu.at[k][q];
  }
}

/// The result is positive if that was unsafe: a pivot was zero, or a diagonal entry overgrew that
/// of `original`. The factors are then of no use.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> factor_without_swaps(Block<T, N>& lu,
                                                           const Block<T, N>& original) {
  using Real = RealOf<T>;
  Real excess(0);
  PASCALTDMA_UNROLL_BY(8)
  for (int k = 0; k < N; ++k) {
    PASCALTDMA_UNROLL_BY(8)
    for (int p = k; p < N; ++p) excess = larger(overgrowth(original.at[p][p], lu.at[p][p]), excess);
    excess = select(magnitude(lu.at[k][k]) > Real(0), excess, Real(1));
    const auto is_unsafe = excess > Real(0);
    eliminate_column(lu, k,
                     select(is_unsafe, T(0), reciprocal(select(is_unsafe, T(1), lu.at[k][k]))));
  }
  return excess;
}

/// Stands for the inverse of a Block. An explicit one would raise the residual by the block's
/// condition number.
///
/// Rows swap only if the block is unsafe without that, so a dominant or positive definite block is
/// solved alike in any units. The scales of the rows never matter.
template <class T, int N>
class BlockLU {
  using Real = RealOf<T>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit BlockLU(const Block<T, N>& block) : lu_(block) {
    const Real excess = factor_without_swaps(lu_, block);
    has_swaps_ = !all_at_most(excess, 0);
    if (!has_swaps_) return;
    lu_ = block;
    PASCALTDMA_UNROLL_BY(8)
    for (int k = 0; k < N; ++k) {
      choose_pivot(k, select(excess > Real(0), Real(1), Real(0)));
      eliminate_column(lu_, k, reciprocal(lu_.at[k][k]));
    }
  }

  /// U is T, or a SIMD vector of it.
  template <class U, int Columns>
  KOKKOS_FORCEINLINE_FUNCTION Block<U, N, Columns> operator*(Block<U, N, Columns> x) const {
    if (has_swaps_) {
      PASCALTDMA_UNROLL_BY(8)
      for (int k = 0; k < N; ++k) {
        PASCALTDMA_UNROLL_BY(8)
        for (int p = k + 1; p < N; ++p) swap_rows(x, k, p);
      }
    }
    PASCALTDMA_UNROLL_BY(2)
    for (int q = 0; q < Columns; ++q) {
      U column[N];
      PASCALTDMA_UNROLL_BY(8)
      for (int p = 0; p < N; ++p) column[p] = x.at[p][q];
      solve(column);
      PASCALTDMA_UNROLL_BY(8)
      for (int p = 0; p < N; ++p) x.at[p][q] = column[p];
    }
    return x;
  }

  /// The most by which the terms that were subtracted from a pivot exceed it.
  KOKKOS_FORCEINLINE_FUNCTION Real cancellation() const {
    Real most(0);
    PASCALTDMA_UNROLL_BY(8)
    for (int k = 1; k < N; ++k) {
      Real terms(0);
      PASCALTDMA_UNROLL_BY(8)
      for (int j = 0; j < k; ++j) terms = terms + magnitude(lu_.at[k][j] * lu_.at[j][k]);
      most = larger(terms * magnitude(lu_.at[k][k]), most);
    }
    return most;
  }

 private:
  using Comparison = decltype(Real() > Real());

  /// A row's entry in the pivot's column, and its largest after that, both scaled to at most 1/2.
  struct Candidate {
    Real entry, rest;
  };

  KOKKOS_FORCEINLINE_FUNCTION Candidate candidate(int p, int k) const {
    const Real entry = magnitude(lu_.at[p][k]);
    Real rest(0);
    PASCALTDMA_UNROLL_BY(8)
    for (int q = k + 1; q < N; ++q) rest = larger(magnitude(lu_.at[p][q]), rest);
    const Real scale = scale_for(larger(entry, rest));
    return {scale * entry, scale * rest};
  }

  /// Takes the row in which unknown k weighs most against the later ones. `may_swap` is 0 or 1.
  KOKKOS_FORCEINLINE_FUNCTION void choose_pivot(int k, const Real& may_swap) {
    Candidate best = candidate(k, k);
    PASCALTDMA_UNROLL_BY(8)
    for (int p = k + 1; p < N; ++p) {
      const Candidate other = candidate(p, k);
      swaps_[k][p] = may_swap * other.entry * best.rest > best.entry * other.rest;
      best = {select(swaps_[k][p], other.entry, best.entry),
              select(swaps_[k][p], other.rest, best.rest)};
      swap_rows(lu_, k, p);
    }
  }

  template <class U, int Columns>
  KOKKOS_FORCEINLINE_FUNCTION void swap_rows(Block<U, N, Columns>& block, int k, int p) const {
    PASCALTDMA_UNROLL
    for (int q = 0; q < Columns; ++q) {
      const U first = block.at[k][q];
      block.at[k][q] = select(swaps_[k][p], block.at[p][q], first);
      block.at[p][q] = select(swaps_[k][p], first, block.at[p][q]);
    }
  }

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void solve(U (&x)[N]) const {
    PASCALTDMA_UNROLL_BY(8)
    for (int k = 0; k < N; ++k) {
      x[k] = U(lu_.at[k][k]) * x[k];
      PASCALTDMA_UNROLL_BY(8)
      for (int p = k + 1; p < N; ++p) x[p] = x[p] - U(lu_.at[p][k]) * x[k];
    }
    PASCALTDMA_UNROLL_BY(8)
    for (int k = N - 2; k >= 0; --k) {
      PASCALTDMA_UNROLL_BY(8)
      for (int q = N - 1; q > k; --q) x[k] = x[k] - U(lu_.at[k][q]) * x[q];
    }
  }

  Block<T, N> lu_;  // with the reciprocals of the pivots
  bool has_swaps_;
  Comparison swaps_[N][N] = {};
};

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION BlockLU<T, N> reciprocal(const Block<T, N>& block) {
  return BlockLU<T, N>(block);
}

}  // namespace PascalTDMA::detail
