#pragma once

// What Elimination.hpp needs of rows whose coefficients are Blocks.

#include <PascalTDMA/detail/algebra/BlockLU.hpp>
#include <PascalTDMA/detail/algebra/Elimination.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class T, int N>
using BlockRow = Row<Block<T, N>, Block<T, N, 1>>;
template <class T, int N>
using BlockPivot = PivotRow<Block<T, N>, Block<T, N, 1>>;
template <class T, int N>
using BlockSegment = Segment<Block<T, N>, Block<T, N, 1>>;
template <class T, int N>
using BlockEnds = Ends<Block<T, N, 1>>;

/// A step that leaves each row of a block below this many times its size is harmless. That serves
/// blocks whose rows must swap.
inline constexpr int harmless_row_growth = 4;

/// Clears `amplified` if the step was harmless, or safe in some units. It returns no vector, since
/// GCC would clear the upper lanes of that.
template <class T, int N>
PASCALTDMA_RARE void judge_step(RealOf<T>& amplified, const BlockRow<T, N>& before,
                                BlockRow<T, N>& after) {
  using Real = RealOf<T>;
  Real excess(0);
  PASCALTDMA_UNROLL
  for (int p = 0; p < N; ++p) {
    const Real size = row_sum(before.a, p) + row_sum(before.b, p) + row_sum(before.c, p);
    const Real grown = row_sum(after.a, p) + row_sum(after.b, p);
    excess = larger(Real(1.0F / harmless_row_growth) * grown - size, excess);
  }
  excess = select(factor_without_swaps(after.b, before.b) > Real(0), excess, Real(0));
  amplified = select(excess > Real(0), amplified, Real(0));
}

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> cancellation(const Block<T, N>& before,
                                                   const Block<T, N>& after,
                                                   const RealOf<T>& share) {
  using Real = RealOf<T>;
  Real excess(0);
  PASCALTDMA_UNROLL_BY(8)
  for (int p = 0; p < N; ++p)
    excess = larger(share * magnitude(before.at[p][p]) - magnitude(after.at[p][p]), excess);
  return select(excess > Real(0), Real(doubtful_growth), Real(0));
}

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION void observe_inverse(Growth<RealOf<T>>& growth,
                                                 const BlockLU<T, N>& inverse) {
  using Real = RealOf<T>;
  growth.observe(select(Real(lost_in_step<Real>) * inverse.cancellation() > Real(1),
                        Real(doubtful_growth), Real(0)));
}

/// Components in different units make the norm large, so that alone does not count.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION void observe_step(Growth<RealOf<T>>& growth, const RealOf<T>& amplified,
                                              const BlockRow<T, N>& before,
                                              const BlockRow<T, N>& after) {
  growth.observe(cancellation(before.b, after.b, RealOf<T>(lost_in_step<RealOf<T>>)));
  if (all_at_most(amplified, reliable_growth)) [[likely]]
    return;
  RealOf<T> harmful = amplified;
  // Copied entry by entry, or GCC would keep both rows in memory in every step.
  BlockRow<T, N> copies[2];
  PASCALTDMA_UNROLL_BY(32)
  for (int k = 0; k < N * N; ++k) {
    const int p = k / N;
    const int q = k % N;
    copies[0].a.at[p][q] = before.a.at[p][q];
    copies[0].b.at[p][q] = before.b.at[p][q];
    copies[0].c.at[p][q] = before.c.at[p][q];
    copies[1].a.at[p][q] = after.a.at[p][q];
    copies[1].b.at[p][q] = after.b.at[p][q];
  }
  judge_step(harmful, copies[0], copies[1]);
  growth.observe(harmful);
}

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> border_growth(const BlockRow<T, N>& last) {
  RealOf<T> largest(0);
  PASCALTDMA_UNROLL
  for (int p = 0; p < N; ++p) {
    const Row<RealOf<T>, RealOf<T>> sums{row_sum(last.a, p), row_sum(last.b, p), row_sum(last.c, p),
                                         RealOf<T>(0)};
    largest = larger(border_growth(sums), largest);
  }
  return largest;
}

}  // namespace PascalTDMA::detail
