#pragma once

// The Operations on a CPU: what a sweep does with the rows of a run, for one vector of lines.
//
// `start` takes the first `lead` rows. Without a lead, `close` takes the last row. `step` takes
// each other row, and leaves what is Kept of the row `lead` before it for `substitute`. An object
// serves one run. These are for three diagonals, of numbers or of Blocks.

#include "kernels/cpu/Vectors.hpp"

#include <PascalTDMA/detail/kernels/RowTable.hpp>

namespace PascalTDMA::detail {

/// How the runs of a chunk are joined, unless a Table has that too.
template <class CoefType, class ValueType>
struct RunOperation {
  using Coef = CoefType;
  using Value = ValueType;
  using Reduced = Segment<Coef, Value>;
  using Joint = PivotRow<Coef, Value>;

  PASCALTDMA_NOINLINE static void join(Reduced& all, const Reduced& next, Joint& joint,
                                       Growth<RealOf<Value>>& growth) {
    joint = merge(all, next, growth);
    all.first.c = without_subnormals(all.first.c);
  }

  /// The unknown before the run.
  PASCALTDMA_INLINE static Unknown<Value> split(const Joint& joint, const Unknown<Value>& before,
                                                const Unknown<Value>& last) {
    return back_substitute(joint, before, last);
  }

  /// For the Operation of a chunk's first run.
  PASCALTDMA_INLINE static const Reduced& segment_of(const Reduced& all) {
    return all;  // NOLINT(bugprone-return-const-ref-from-parameter): always in the workspace
  }
};

/// The plain Thomas algorithm, for whole and open lines. A line is one run.
template <class Coef, class Value>
struct OpenElimination : RunOperation<Coef, Value> {
  static constexpr bool has_runs = false;
  static constexpr int lead = 0;

  template <class Rhs>
  struct OpenPivot {
    Coef c;
    Rhs d;
  };

  using Kept = OpenPivot<Unknown<Value>>;
  using State = OpenPivot<Value>;

  PASCALTDMA_INLINE OpenElimination(const Table& /*table*/, Index /*run*/) {}

  PASCALTDMA_INLINE static State start() { return {Coef(0), Value(0)}; }

  PASCALTDMA_INLINE static Kept step(State& previous, int /*k*/, const Row<Coef, Value>& row,
                                     Growth<RealOf<Value>>& growth) {
    const auto pivot = make_open_pivot(reduced(previous, row, growth), growth);
    previous = {pivot.c, pivot.d};
    return {pivot.c, without_sum(pivot.d)};
  }

  PASCALTDMA_INLINE static Segment<Coef, Value> close(const State& previous, int /*k*/,
                                                      const Row<Coef, Value>& row,
                                                      Growth<RealOf<Value>>& growth) {
    return as_segment(reduced(previous, row, growth));
  }

  PASCALTDMA_INLINE static Kept last_row() { return {Coef(-1), Unknown<Value>(0)}; }

  PASCALTDMA_INLINE static Unknown<Value> substitute(const Kept& kept, int /*k*/,
                                                     const Unknown<Value>& /*before*/,
                                                     const Unknown<Value>& after) {
    return kept.d - kept.c * after;
  }

  PASCALTDMA_INLINE static Row<Coef, Value> reduced(const State& previous,
                                                    const Row<Coef, Value>& row,
                                                    Growth<RealOf<Value>>& growth) {
    Row<Coef, Value> own = row;
    own.a = Coef(0);
    if constexpr (!has_sum<Value>) own.b = row.b - row.a * previous.c;
    own.d = row.d - row.a * previous.d;
    observe_step(growth, magnitude(previous.c), row, own);
    return own;
  }
};

/// The modified Thomas algorithm, which carries x_before along. It drops no coupling before that
/// underflows, since a small one may multiply a large unknown.
template <class Coef, class Value>
struct BorderedElimination : RunOperation<Coef, Value> {
  static constexpr bool has_runs = true;
  static constexpr int lead = 0;

  using Kept = PivotRow<Coef, Unknown<Value>>;

  struct State {
    PivotRow<Coef, Value> first, previous;
  };

  PASCALTDMA_INLINE BorderedElimination(const Table& /*table*/, Index /*run*/) {}

  PASCALTDMA_INLINE static State start() {
    return {same_as_after<Coef, Value>(), same_as_before<Coef, Value>()};
  }

  PASCALTDMA_INLINE static Kept step(State& run, int k, const Row<Coef, Value>& row,
                                     Growth<RealOf<Value>>& growth) {
    const auto reduced = close(run, k, row, growth).last;
    run.previous = make_pivot(reduced, inverse_pivot(reduced), growth);
    run.previous.a = without_subnormals(run.previous.a);
    run.first = eliminate_after(run.first, run.previous);
    run.first.c = without_subnormals(run.first.c);
    return {run.previous.a, run.previous.c, without_sum(run.previous.d)};
  }

  PASCALTDMA_INLINE static Segment<Coef, Value> close(const State& run, int /*k*/,
                                                      const Row<Coef, Value>& row,
                                                      Growth<RealOf<Value>>& growth) {
    const auto amplified = amplification(run.previous) + magnitude(run.first.c);
    return {run.first, eliminate_before(row, run.previous, amplified, growth)};
  }

  PASCALTDMA_INLINE static Kept last_row() { return same_as_after<Coef, Unknown<Value>>(); }

  PASCALTDMA_INLINE static Unknown<Value> substitute(const Kept& kept, int /*k*/,
                                                     const Unknown<Value>& before,
                                                     const Unknown<Value>& after) {
    return back_substitute(kept, before, after);
  }
};

/// With the factors of a Table, which are the same in all lanes.
template <class Scalar, int Reach>
class TableOfRun {
 public:
  static constexpr bool has_runs = true;

  PASCALTDMA_INLINE TableOfRun(const Table& table, Index run)
      : words(RowTable<Scalar, Reach>(table).run(run, 1)),
        summary(RowTable<Scalar, Reach>(table).summaries + run) {}

  RunWords<Scalar, Reach> words;
  const RunSummary<Scalar, Reach>* summary;
};

template <class Coef, class Value>
struct Substitution : RunOperation<Coef, Value>, TableOfRun<typename Coef::Scalar, 1> {
  static constexpr int lead = 0;

  using Kept = Value;
  using State = SegmentRhs<Value>;

  PASCALTDMA_INLINE Substitution(const Table& table, Index run)
      : TableOfRun<typename Coef::Scalar, 1>(table, run) {}

  PASCALTDMA_INLINE static State start() { return {Value(0), Value(0)}; }

  PASCALTDMA_INLINE Kept step(State& run, int k, const Value& d,
                              Growth<RealOf<Value>>& growth) const {
    add(run, k, d);
    growth.require_finite(run.last);
    return run.last;
  }

  PASCALTDMA_INLINE Segment<Coef, Value> close(State run, int k, const Value& d,
                                               Growth<RealOf<Value>>& /*growth*/) const {
    add(run, k, d);
    const auto& [first, last] = this->summary->segment;
    const Segment<Coef, Coef> matrix{{Coef(first.a), Coef(first.c), Coef(0)},
                                     {Coef(last.a), Coef(last.b), Coef(last.c), Coef(0)}};
    return with_rhs(matrix, run);
  }

  PASCALTDMA_INLINE static Kept last_row() { return Value(0); }

  PASCALTDMA_INLINE Value substitute(const Kept& y, int k, const Value& before,
                                     const Value& after) const {
    const auto [a, c] = this->words.backward(k);
    return back_substitute(PivotRow<Coef, Value>{Coef(a), Coef(c), y}, before, after);
  }

 private:
  PASCALTDMA_INLINE void add(State& run, int k, const Value& d) const {
    const auto [inverse, a, first_c] = this->words.forward(k);
    substitute_forward(run, ForwardFactors<Coef>{Coef(inverse), Coef(a), Coef(first_c)}, d);
  }
};

}  // namespace PascalTDMA::detail
