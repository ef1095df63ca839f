#pragma once

// A run of a pentadiagonal line is a Segment of 2 x 2 Blocks: its first two unknowns, from the two
// before it and its last two. So runs merge as ever. Within a run the rows are eliminated one by
// one, which allows any count from two on.

#include <PascalTDMA/detail/algebra/BlockRows.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class T>
using Pair = Block<T, 2, 1>;

/// a2 x(i-2) + a x(i-1) + b x(i) + c x(i+1) + c2 x(i+2) = d
template <class T>
struct FiveRow {
  T a2, a, b, c, c2, d;
};

/// x(i) = d - a2 x_before(0) - a x_before(1) - c x(i+1) - c2 x(i+2)
template <class T>
struct FivePivot {
  T a2, a, c, c2, d;
};

/// The same where there is no x_before.
template <class T>
struct OpenFivePivot {
  T c, c2, d;
};

/// A run of two rows.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION BlockSegment<T, 2> as_segment(const FiveRow<T>& one,
                                                          const FiveRow<T>& two) {
  BlockRow<T, 2> pair{Block<T, 2>(0), Block<T, 2>(0), Block<T, 2>(0), Pair<T>(0)};
  pair.a.at[0][0] = one.a2;
  pair.a.at[0][1] = one.a;
  pair.b.at[0][0] = one.b;
  pair.b.at[0][1] = one.c;
  pair.c.at[0][0] = one.c2;
  pair.d.at[0][0] = one.d;
  pair.a.at[1][1] = two.a2;
  pair.b.at[1][0] = two.a;
  pair.b.at[1][1] = two.b;
  pair.c.at[1][0] = two.c;
  pair.c.at[1][1] = two.c2;
  pair.d.at[1][0] = two.d;
  return as_segment(pair);
}

/// What the next step multiplies its pivot row by, for each row that it changes.
template <class T>
struct FiveMultipliers {
  T inverse, second, next, first[2];

  KOKKOS_FORCEINLINE_FUNCTION static FiveMultipliers of(const BlockSegment<T, 2>& run,
                                                        const FiveRow<T>& row) {
    return {reciprocal(run.last.b.at[0][0]),
            run.last.b.at[1][0],
            row.a2,
            {run.first.c.at[0][0], run.first.c.at[1][0]}};
  }

  /// The step on one column of the run's first and last two rows, where the next row has `entry`.
  /// Returns the pivot row's.
  template <int Column, int Columns>
  KOKKOS_FORCEINLINE_FUNCTION T apply(Block<T, 2, Columns>& of_first, Block<T, 2, Columns>& of_last,
                                      const T& entry) const {
    const T pivot = inverse * of_last.at[0][Column];
    of_last.at[0][Column] = of_last.at[1][Column] - second * pivot;
    of_last.at[1][Column] = entry - next * pivot;
    of_first.at[0][Column] = of_first.at[0][Column] - first[0] * pivot;
    of_first.at[1][Column] = of_first.at[1][Column] - first[1] * pivot;
    return pivot;
  }
};

/// Makes b and c those of the second of the `last` rows and of `next`. The first has become a pivot
/// row with `c` and `c2`, which amplifies rounding errors by `amplified`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void advance_band(BlockRow<T, 2>& last, const FiveRow<T>& next,
                                              const T& c, const T& c2, const RealOf<T>& amplified,
                                              Growth<RealOf<T>>& growth) {
  const FiveRow<T> second{T(0), last.b.at[1][0], last.b.at[1][1], last.c.at[1][0], last.c.at[1][1],
                          T(0)};
  last.b.at[0][0] = second.b - second.a * c;
  last.b.at[0][1] = second.c - second.a * c2;
  last.c.at[0][0] = second.c2;
  last.b.at[1][0] = next.a - next.a2 * c;
  last.b.at[1][1] = next.b - next.a2 * c2;
  last.c.at[1][0] = next.c;
  last.c.at[1][1] = next.c2;
  if (!all_at_most(amplified, reliable_growth))
    observe_step(growth, amplified, as_segment(second, next).last, last);
}

/// A step of plain Gaussian elimination. It leaves `last.a` alone.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION OpenFivePivot<T> extend_open(BlockRow<T, 2>& last,
                                                         const FiveRow<T>& next,
                                                         Growth<RealOf<T>>& growth) {
  const T inverse = reciprocal(last.b.at[0][0]);
  const OpenFivePivot<T> pivot{inverse * last.b.at[0][1], inverse * last.c.at[0][0],
                               inverse * last.d.at[0][0]};

  growth.require_finite(last.b.at[0][0]);
  growth.require_finite(pivot.d);
  last.d.at[0][0] = last.d.at[1][0] - last.b.at[1][0] * pivot.d;
  last.d.at[1][0] = next.d - next.a2 * pivot.d;
  advance_band(last, next, pivot.c, pivot.c2, magnitude(pivot.c) + magnitude(pivot.c2), growth);
  return pivot;
}

/// Extends `run` by a row. Returns the pivot row of the unknown two rows before that.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION FivePivot<T> merge(BlockSegment<T, 2>& run, const FiveRow<T>& next,
                                               Growth<RealOf<T>>& growth) {
  auto& [first, last] = run;
  const auto by = FiveMultipliers<T>::of(run, next);
  const FivePivot<T> pivot{by.template apply<0>(first.a, last.a, T(0)),
                           by.template apply<1>(first.a, last.a, T(0)),
                           by.inverse * last.b.at[0][1], by.inverse * last.c.at[0][0],
                           by.template apply<0>(first.d, last.d, next.d)};
  growth.require_finite(last.b.at[0][0]);
  growth.require_finite(pivot.d);

  PASCALTDMA_UNROLL_BY(2)
  for (int p = 0; p < 2; ++p) {
    first.c.at[p][0] = first.c.at[p][1] - by.first[p] * pivot.c;
    first.c.at[p][1] = minus_product(by.first[p], pivot.c2);
  }
  const RealOf<T> amplified = magnitude(pivot.a2) + magnitude(pivot.a) + magnitude(pivot.c) +
                              magnitude(pivot.c2) + magnitude(first.c);
  advance_band(last, next, pivot.c, pivot.c2, amplified, growth);
  return pivot;
}

/// From x(i+1) and x(i+2), gives x(i) and x(i+1).
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pair<T> back_substitute(const FivePivot<T>& pivot,
                                                    const Pair<T>& before, const Pair<T>& after) {
  Pair<T> own;
  own.at[0][0] = pivot.d - pivot.a2 * before.at[0][0] - pivot.a * before.at[1][0] -
                 pivot.c2 * after.at[1][0] - pivot.c * after.at[0][0];
  own.at[1][0] = after.at[0][0];
  return own;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pair<T> back_substitute(const OpenFivePivot<T>& pivot,
                                                    const Pair<T>& after) {
  Pair<T> own;
  own.at[0][0] = pivot.d - pivot.c2 * after.at[1][0] - pivot.c * after.at[0][0];
  own.at[1][0] = after.at[0][0];
  return own;
}

}  // namespace PascalTDMA::detail
