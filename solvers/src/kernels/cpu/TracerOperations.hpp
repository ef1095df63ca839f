#pragma once

// The Operations of RunOperations.hpp for whole, open lines whose tracers share a matrix. The first
// tracer keeps the multipliers of each row, and the later ones only apply them.

#include "kernels/cpu/BandOperations.hpp"

namespace PascalTDMA::detail {

template <class T, int R>
struct TracerPivot : OpenBandPivot<T, R> {
  T inverse, below[R];
};

template <class T, class Value, int R>
struct FirstTracer : OpenBand<T, R> {
  using Kept = TracerPivot<T, R>;

  PASCALTDMA_INLINE FirstTracer(const Table& table, Index run) : OpenBand<T, R>(table, run) {}

  PASCALTDMA_INLINE static Kept step(typename FirstTracer::State& run, int k,
                                     const BandRow<T, R>& row, Growth<T>& growth) {
    Kept own;
    own.inverse = reciprocal(run.b.at[0][0]);
    for (int p = 1; p < R; ++p) own.below[p - 1] = run.b.at[p][0];
    own.below[R - 1] = row.at[0];
    static_cast<OpenBandPivot<T, R>&>(own) = OpenBand<T, R>::step(run, k, row, growth);
    return own;
  }

  PASCALTDMA_INLINE static Kept last_row() { return {OpenBand<T, R>::last_row(), {}, {}}; }
};

/// With a row's sum, if Value has that.
template <class T, class Value>
struct FirstTracer<T, Value, 1> : RunOperation<T, Value> {
  static constexpr bool has_runs = false;
  static constexpr int lead = 1;

  using Kept = TracerPivot<T, 1>;
  using State = Row<T, Value>;

  PASCALTDMA_INLINE FirstTracer(const Table& /*table*/, Index /*run*/) {}

  PASCALTDMA_INLINE static State start(const State* rows) { return rows[0]; }

  PASCALTDMA_INLINE static Kept step(State& last, int /*k*/, const State& next, Growth<T>& growth) {
    const T inverse = inverse_pivot(last);
    const PivotRow<T, Value> pivot = make_open_pivot(last, growth);
    last = OpenElimination<T, Value>::reduced({pivot.c, pivot.d}, next, growth);
    return {{{pivot.c}, without_sum(pivot.d)}, inverse, {next.a}};
  }

  PASCALTDMA_INLINE static Segment<T, Value> close(const State& last) { return as_segment(last); }

  PASCALTDMA_INLINE static Kept last_row() { return {{{T(-1)}, T(0)}, {}, {}}; }

  PASCALTDMA_INLINE static T substitute(const Kept& kept, int /*k*/, const T& /*before*/,
                                        const T& after) {
    return kept.d - kept.c[0] * after;
  }
};

template <class T, class Value, int R>
struct LaterTracer : FirstTracer<T, Value, R> {
  using State = Column<T, R>;

  PASCALTDMA_INLINE LaterTracer(const Table& table, Index run)
      : FirstTracer<T, Value, R>(table, run) {}

  PASCALTDMA_INLINE static State start(const T* rhs) {
    State last;
    for (int k = 0; k < R; ++k) last.at[k][0] = rhs[k];
    return last;
  }

  /// In place of `step`.
  PASCALTDMA_INLINE static void follow(State& last, TracerPivot<T, R>& kept, const T& d) {
    BandMultipliers<T, R> by;
    by.inverse = kept.inverse;
    for (int p = 0; p < R; ++p) by.below[p] = kept.below[p];
    kept.d = by.apply(last, 0, d);
  }

  /// `line` is the Segment of the tracer before.
  template <class Line>
  PASCALTDMA_INLINE static Line close(const State& last, Line line) {
    if constexpr (R > 1) {
      line.last.d = last;
    } else {
      without_sum(line.last.d) = last.at[0][0];
    }
    return line;
  }
};

}  // namespace PascalTDMA::detail
