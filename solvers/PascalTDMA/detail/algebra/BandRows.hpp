#pragma once

// A run of a band that reaches R rows to either side is a Segment of R x R Blocks: its first R
// unknowns, from the R before it and its last R. So runs merge as ever. Within a run the rows are
// eliminated one by one, which allows any count from R on.

#include <PascalTDMA/detail/algebra/BlockRows.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// R consecutive unknowns.
template <class T, int R>
using Column = Block<T, R, 1>;

/// at[0] x(i-R) + ... + at[2R] x(i+R) = d
template <class T, int R>
struct BandRow {
  T at[2 * R + 1];
  T d;
};

/// x(i) = d - c[0] x(i+1) - ... - c[R-1] x(i+R)
template <class T, int R>
struct OpenBandPivot {
  T c[R];
  T d;
};

/// The same, less a[q] x_before(q).
template <class T, int R>
struct BandPivot : OpenBandPivot<T, R> {
  T a[R];
};

/// Whether a diagonal entry has overgrown, or would once the block is factored.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION bool overgrows(const Block<T, R>& before, const Block<T, R>& after) {
  int most = 0;
  PASCALTDMA_UNROLL
  for (int p = 0; p < R; ++p) {
    most = Kokkos::max(most, gain(before.at[p][p], after.at[p][p]));
    PASCALTDMA_UNROLL
    for (int q = 0; q < p; ++q) {
      const int update =
          gain(after.at[q][q], after.at[q][p]) + gain(before.at[p][p], after.at[p][q]);
      most = Kokkos::max(most, update / 2);
    }
  }
  return most > harmless_gain<T>;
}

template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION int least_gain(const Block<T, R>& before, const Block<T, R>& after) {
  int least = 0;
  PASCALTDMA_UNROLL
  for (int p = 0; p < R; ++p) least = Kokkos::min(least, gain(before.at[p][p], after.at[p][p]));
  return least;
}

/// In place of observe_step, whose judgement of blocks would push a GPU's rows out of its
/// registers.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION void observe_band_step(Growth<RealOf<T>>& growth,
                                                   const RealOf<T>& amplified,
                                                   const Block<T, R>& before,
                                                   const Block<T, R>& after) {
  growth.observe_if(overgrows(before, after), amplified, false);
  growth.observe_if(false, amplified, least_gain(before, after) < loss_in_step<T>);
}

/// Of [a b c], counting from the first column of b.
template <class Rows>
KOKKOS_FORCEINLINE_FUNCTION auto& band_entry(Rows& rows, int p, int column) {
  constexpr int size = rows_of<decltype(Rows::b)>;
  if (column < 0) return rows.a.at[p][size + column];
  return column < size ? rows.b.at[p][column] : rows.c.at[p][column - size];
}

/// A run of R rows.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION BlockSegment<T, R> as_band_segment(const BandRow<T, R>* rows) {
  BlockRow<T, R> all{Block<T, R>(0), Block<T, R>(0), Block<T, R>(0), Column<T, R>(0)};
  PASCALTDMA_UNROLL_BY(8)
  for (int p = 0; p < R; ++p) {
    PASCALTDMA_UNROLL_BY(16)
    for (int k = 0; k <= 2 * R; ++k) band_entry(all, p, p + k - R) = rows[p].at[k];
    all.d.at[p][0] = rows[p].d;
  }
  return as_segment(all);
}

/// What the next step multiplies its pivot row by, for each row that it changes: the R rows below
/// it, and the run's first R.
template <class T, int R>
struct BandMultipliers {
  T inverse, below[R], first[R];

  KOKKOS_FORCEINLINE_FUNCTION static BandMultipliers of(const BlockRow<T, R>& last,
                                                        const BandRow<T, R>& next) {
    BandMultipliers by{reciprocal(last.b.at[0][0]), {}, {}};
    PASCALTDMA_UNROLL_BY(8)
    for (int p = 1; p < R; ++p) by.below[p - 1] = last.b.at[p][0];
    by.below[R - 1] = next.at[0];
    return by;
  }

  KOKKOS_FORCEINLINE_FUNCTION static BandMultipliers of(const BlockSegment<T, R>& run,
                                                        const BandRow<T, R>& next) {
    BandMultipliers by = of(run.last, next);
    PASCALTDMA_UNROLL_BY(8)
    for (int p = 0; p < R; ++p) by.first[p] = run.first.c.at[p][0];
    return by;
  }

  /// The step on column q of the last R rows, where the next row has `entry`. Returns the pivot
  /// row's.
  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION T apply(Block<T, R, Columns>& of_last, int q, const T& entry) const {
    const T pivot = inverse * of_last.at[0][q];
    PASCALTDMA_UNROLL_BY(8)
    for (int p = 1; p < R; ++p) of_last.at[p - 1][q] = of_last.at[p][q] - below[p - 1] * pivot;
    of_last.at[R - 1][q] = entry - below[R - 1] * pivot;
    return pivot;
  }

  /// The same, and on the first R rows.
  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION T apply(Block<T, R, Columns>& of_first, Block<T, R, Columns>& of_last,
                                      int q, const T& entry) const {
    const T pivot = apply(of_last, q, entry);
    PASCALTDMA_UNROLL_BY(8)
    for (int p = 0; p < R; ++p) of_first.at[p][q] = of_first.at[p][q] - first[p] * pivot;
    return pivot;
  }
};

/// Gives the pivot row its c, which the first of the `last` rows has. Returns their size.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> divide_upper(const BlockRow<T, R>& last, const T& inverse,
                                                   OpenBandPivot<T, R>& pivot,
                                                   Growth<RealOf<T>>& growth) {
  growth.require_finite(last.b.at[0][0]);
  growth.require_finite(pivot.d);
  pivot.c[0] = inverse * band_entry(last, 0, 1);
  RealOf<T> size = magnitude(pivot.c[0]);
  PASCALTDMA_UNROLL_BY(8)
  for (int q = 1; q < R; ++q) {
    pivot.c[q] = inverse * band_entry(last, 0, q + 1);
    size = size + magnitude(pivot.c[q]);
  }
  return size;
}

/// Moves b and c on by a row. The first of the `last` rows has become `pivot`, which amplifies
/// rounding errors by `amplified`.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION void advance_band(BlockRow<T, R>& last, const BandRow<T, R>& next,
                                              const OpenBandPivot<T, R>& pivot,
                                              const RealOf<T>& amplified,
                                              Growth<RealOf<T>>& growth) {
  BlockRow<T, R> before{Block<T, R>(0), Block<T, R>(0), Block<T, R>(0), Column<T, R>(0)};
  PASCALTDMA_UNROLL_BY(8)
  for (int p = 0; p < R; ++p) {
    PASCALTDMA_UNROLL_BY(16)
    for (int q = -1; q <= p + R; ++q)
      band_entry(before, p, q) =
          p + 1 < R ? T(band_entry(last, (p + 1) % R, (q + 1) % (2 * R))) : T(next.at[q + 1]);
  }
  PASCALTDMA_UNROLL_BY(8)
  for (int p = 0; p < R; ++p) {
    PASCALTDMA_UNROLL_BY(8)
    for (int q = 0; q < R; ++q) {
      last.b.at[p][q] = before.b.at[p][q] - before.a.at[p][R - 1] * pivot.c[q];
      if (q <= p) last.c.at[p][q] = before.c.at[p][q];
    }
  }
  if constexpr (FieldScalar<T>) {
    observe_band_step(growth, amplified, before.b, last.b);
  } else {
    observe_step(growth, amplified, before, last);
  }
}

/// A step of plain Gaussian elimination. It leaves `last.a` alone.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION OpenBandPivot<T, R> extend_open(BlockRow<T, R>& last,
                                                            const BandRow<T, R>& next,
                                                            Growth<RealOf<T>>& growth) {
  const auto by = BandMultipliers<T, R>::of(last, next);
  OpenBandPivot<T, R> pivot;
  pivot.d = by.apply(last.d, 0, next.d);
  const RealOf<T> amplified = divide_upper(last, by.inverse, pivot, growth);
  advance_band(last, next, pivot, amplified, growth);
  return pivot;
}

/// Extends `run` by a row. Returns the pivot row of the unknown R rows before that.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION BandPivot<T, R> merge(BlockSegment<T, R>& run,
                                                  const BandRow<T, R>& next,
                                                  Growth<RealOf<T>>& growth) {
  auto& [first, last] = run;
  const auto by = BandMultipliers<T, R>::of(run, next);
  BandPivot<T, R> pivot;
  pivot.d = by.apply(first.d, last.d, 0, next.d);
  RealOf<T> amplified = divide_upper(last, by.inverse, pivot, growth);
  PASCALTDMA_UNROLL_BY(8)
  for (int p = 0; p < R; ++p) {
    pivot.a[p] = by.apply(first.a, last.a, p, T(0));
    amplified = amplified + magnitude(pivot.a[p]);
    PASCALTDMA_UNROLL_BY(8)
    for (int q = 1; q < R; ++q)
      first.c.at[p][q - 1] = first.c.at[p][q] - by.first[p] * pivot.c[q - 1];
    first.c.at[p][R - 1] = minus_product(by.first[p], pivot.c[R - 1]);
  }
  advance_band(last, next, pivot, amplified + magnitude(first.c), growth);
  return pivot;
}

/// From x(i+1) to x(i+R), gives x(i) to x(i+R-1).
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION Column<T, R> back_substitute(const OpenBandPivot<T, R>& pivot,
                                                         const Column<T, R>& after) {
  Column<T, R> own;
  T x = pivot.d;
  PASCALTDMA_UNROLL_BY(8)
  for (int q = R - 1; q >= 0; --q) x = x - pivot.c[q] * after.at[q][0];
  own.at[0][0] = x;
  PASCALTDMA_UNROLL_BY(8)
  for (int p = 1; p < R; ++p) own.at[p][0] = after.at[p - 1][0];
  return own;
}

template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION Column<T, R> back_substitute(const BandPivot<T, R>& pivot,
                                                         const Column<T, R>& before,
                                                         const Column<T, R>& after) {
  OpenBandPivot<T, R> open = pivot;
  PASCALTDMA_UNROLL_BY(8)
  for (int q = 0; q < R; ++q) open.d = open.d - pivot.a[q] * before.at[q][0];
  return back_substitute(open, after);
}

/// x(i) = x(i+R). In R steps it goes once round a run's last unknowns, which have no pivot rows.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION BandPivot<T, R> rotating_pivot() {
  BandPivot<T, R> pivot{};
  pivot.c[R - 1] = T(-1);
  return pivot;
}

}  // namespace PascalTDMA::detail
