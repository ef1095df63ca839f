#pragma once

// The Operations on a CPU: what a sweep does with the rows of a run, for one vector of lines.
//
// `step` takes each row but the last, and leaves what is Kept for `substitute`. `close` takes the
// last, and gives the run's Segment. An object serves one run.

#include <PascalTDMA/detail/algebra/Block.hpp>
#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/backend/Simd.hpp>
#include <PascalTDMA/detail/kernels/RowTable.hpp>

#include <limits>

namespace PascalTDMA::detail {

/// In floating point, which is faster here and safe: these files are compiled without -ffast-math.
/// It turns NaN for good once something is not finite.
template <class T, int N>
class Growth<Simd<T, N>> {
  using Real = Simd<T, N>;

 public:
  PASCALTDMA_INLINE Growth() : growth_(0) {}

  PASCALTDMA_INLINE void observe(const Real& amplification) {
    growth_ = larger(amplification, growth_);
  }

  PASCALTDMA_INLINE void require_finite(const Real& value) { growth_ = growth_ + Real(0) * value; }

  PASCALTDMA_INLINE void require_finite(const SimdComplex<T, N>& value) {
    require_finite(value.re);
    require_finite(value.im);
  }

  template <class Number, int Rows, int Columns>
  PASCALTDMA_INLINE void require_finite(const Block<Number, Rows, Columns>& block) {
    for (int p = 0; p < Rows; ++p) {
      Growth of_row;
#pragma GCC unroll 8
      for (int q = 0; q < Columns; ++q) of_row.require_finite(block.at[p][q]);
      require_finite(of_row.growth_);
    }
  }

  PASCALTDMA_INLINE bool is_reliable() const { return all_at_most(growth_, T(reliable_growth)); }

  PASCALTDMA_INLINE Growth<T> operator[](int lane) const {
    Growth<T> growth;
    growth.observe(growth_[lane]);
    return growth;
  }

 private:
  Real growth_;
};

/// The plain Thomas algorithm, for whole and open lines. A line is one run.
template <class Coef, class Value>
struct OpenElimination {
  static constexpr int run_length = std::numeric_limits<int>::max();
  static constexpr bool reads_matrix = true;

  template <class Rhs>
  struct OpenPivot {
    Coef c;
    Rhs d;
  };
  using Kept = OpenPivot<Unknown<Value>>;
  using State = OpenPivot<Value>;

  template <class Table>
  PASCALTDMA_INLINE OpenElimination(const Table& /*table*/, Index /*first_row*/) {}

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
    return back_substitute(pivot_of(kept), after);
  }

 private:
  PASCALTDMA_INLINE static Row<Coef, Value> reduced(const State& previous,
                                                    const Row<Coef, Value>& row,
                                                    Growth<RealOf<Value>>& growth) {
    return eliminate_before(row, pivot_of(previous), magnitude(previous.c), growth);
  }

  template <class Rhs>
  PASCALTDMA_INLINE static PivotRow<Coef, Rhs> pivot_of(const OpenPivot<Rhs>& kept) {
    return {Coef(0), kept.c, kept.d};
  }
};

/// The modified Thomas algorithm, which carries x_before along. It drops no coupling before that
/// underflows, since a small one may multiply a large unknown.
template <class Coef, class Value>
struct BorderedElimination {
  static constexpr int run_length = serial_run;
  static constexpr bool reads_matrix = true;

  using Kept = PivotRow<Coef, Unknown<Value>>;
  struct State {
    PivotRow<Coef, Value> first, previous;
  };

  template <class Table>
  PASCALTDMA_INLINE BorderedElimination(const Table& /*table*/, Index /*first_row*/) {}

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

/// With the factors of a RowTable, which are the same in all lanes.
template <class Coef, class Value>
class Substitution {
  using Scalar = typename Coef::Scalar;

 public:
  static constexpr int run_length = serial_run;
  static constexpr bool reads_matrix = false;

  using Kept = Value;
  using State = SegmentRhs<Value>;

  PASCALTDMA_INLINE Substitution(const RowTable<Scalar>& table, Index first_row)
      : words_(table.template run<1>(first_row / run_length)),
        summary_(table.summaries + first_row / run_length) {}

  PASCALTDMA_INLINE const RunGrowth<RealOf<Scalar>>& matrix_growth() const {
    return summary_->growth;
  }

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
    const auto& [first, last] = summary_->segment;
    const Segment<Coef, Coef> matrix{{Coef(first.a), Coef(first.c), Coef(0)},
                                     {Coef(last.a), Coef(last.b), Coef(last.c), Coef(0)}};
    return with_rhs(matrix, run);
  }

  PASCALTDMA_INLINE static Kept last_row() { return Value(0); }

  PASCALTDMA_INLINE Value substitute(const Kept& y, int k, const Value& before,
                                     const Value& after) const {
    const auto [a, c] = words_.backward(k);
    return back_substitute(PivotRow<Coef, Value>{Coef(a), Coef(c), y}, before, after);
  }

 private:
  PASCALTDMA_INLINE void add(State& run, int k, const Value& d) const {
    const auto [inverse, a, first_c] = words_.forward(k);
    substitute_forward(run, ForwardFactors<Coef>{Coef(inverse), Coef(a), Coef(first_c)}, d);
  }

  RunWords<Scalar> words_;
  const RunSummary<Scalar>* summary_;
};

}  // namespace PascalTDMA::detail
