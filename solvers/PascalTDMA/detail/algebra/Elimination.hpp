#pragma once

// The algebra of every kernel: Gaussian elimination without pivoting, in an order that lets runs of
// rows be reduced independently and merged. x_before is the unknown just before a run.
//
// Coefficients multiply from the left and need not commute. A Coef or a Value is a number, a SIMD
// vector of them, or a Block of either. RowSums.hpp extends the algebra to Values that carry their
// row's sum.

#include <PascalTDMA/detail/algebra/Growth.hpp>
#include <PascalTDMA/detail/numbers/Arithmetic.hpp>

#include <Kokkos_Core.hpp>

#include <bit>

namespace PascalTDMA::detail {

/// a x_before + b x + c x_after = d
template <class Coef, class Value>
struct Row {
  Coef a, b, c;
  Value d;
};

/// A Row divided by its pivot: x = d - a x_before - c x_after
template <class Coef, class Value>
struct PivotRow {
  Coef a, c;
  Value d;
};

/// A run of rows, reduced to its two interface rows.
template <class Coef, class Value>
struct Segment {
  PivotRow<Coef, Value> first;  ///< the run's first unknown, from x_before and its last unknown
  Row<Coef, Value> last;        ///< its last row, coupled to x_before and to the next run
};

/// The two values from which a run's other unknowns follow.
template <class Value>
struct Ends {
  Unknown<Value> before, last;
};

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value& without_sum(Value& d) {
  return d;  // NOLINT(bugprone-return-const-ref-from-parameter): always a member of a row
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Coef diagonal_of(const Row<Coef, Value>& row) {
  return row.b;
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Coef sum_of(const Row<Coef, Value>& row) {
  return row.b + (row.a + row.c);
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> as_row(const PivotRow<Coef, Value>& pivot) {
  return {pivot.a, Coef(1), pivot.c, pivot.d};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto inverse_pivot(const Row<Coef, Value>& row) {
  return reciprocal(diagonal_of(row));
}

template <class Coef, class Value, class Inverse>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> divide_by_pivot(const Row<Coef, Value>& row,
                                                                  const Inverse& inverse) {
  return {inverse * row.a, inverse * row.c, inverse * row.d};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> divide_by_pivot(const Row<Coef, Value>& row) {
  return divide_by_pivot(row, inverse_pivot(row));
}

/// The factor by which a row amplifies rounding errors when it is substituted into others.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION RealOf<Value> amplification(const PivotRow<Coef, Value>& row) {
  return magnitude(row.a) + magnitude(row.c);
}

template <class Real>
constexpr bool has_floats() {
  if constexpr (std::floating_point<Real>) {
    return std::same_as<Real, float>;
  } else {
    return has_floats<typename Real::Scalar>();
  }
}

/// A diagonal entry that falls to this share of itself in one step may be all rounding errors, and
/// the line singular. The end of a line is measured against an entry that earlier merges have
/// shrunk.
template <class Real>
inline constexpr float lost_in_step = has_floats<Real>() ? 0x1p-13F : 0x1p-30F;
template <class Real>
inline constexpr float lost_at_end = has_floats<Real>() ? 0x1p-6F : 0x1p-20F;

/// doubtful_growth if `after` is less than that share of `before`.
template <class Coef>
KOKKOS_FORCEINLINE_FUNCTION RealOf<Coef> cancellation(const Coef& before, const Coef& after,
                                                      const RealOf<Coef>& share) {
  using Real = RealOf<Coef>;
  return select(share * magnitude(before) > magnitude(after), Real(doubtful_growth), Real(0));
}

/// The logarithm of |after / before|, in these units. Integers are cheaper for a GPU.
template <class T>
inline constexpr int doubling = 1 << (exponent_shift<RealOf<T>> - 1);

template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION int gain(const T& before, const T& after) {
  return static_cast<int>(size_bits(after) >> 1U) - static_cast<int>(size_bits(before) >> 1U);
}

/// Of a power of two.
template <class T>
constexpr int gain_of(float share) {
  return -std::countr_zero(static_cast<unsigned>(1 / share)) * doubling<T>;
}

/// The gains below which an entry is lost, and above which it has overgrown. Those of complex
/// numbers are right only to a factor of 2.
template <class T>
inline constexpr int loss_in_step = gain_of<T>(lost_in_step<RealOf<T>>);
template <class T>
inline constexpr int loss_at_end = gain_of<T>(lost_at_end<RealOf<T>>);
template <class T>
inline constexpr int harmless_gain = (Complex<T> ? 2 : 1) * doubling<T>;

/// Whether a step on numbers leaves nothing to find.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION bool keeps_diagonal([[maybe_unused]] const Row<Coef, Value>& before,
                                                [[maybe_unused]] const Row<Coef, Value>& after) {
  if constexpr (FieldScalar<Coef> && !has_sum<Value>) {
    const int change = gain(before.b, after.b);
    return change > loss_at_end<Coef> && change < harmless_gain<Coef>;
  } else {
    return false;
  }
}

/// Notes a step that changed a row. Its amplification counts only if the diagonal has overgrown,
/// since unknowns of different scales make a harmless one large too.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void observe_step(Growth<RealOf<Value>>& growth,
                                              const RealOf<Value>& amplified,
                                              const Row<Coef, Value>& before,
                                              const Row<Coef, Value>& after) {
  using Real = RealOf<Value>;
  if constexpr (has_sum<Value>) {
    growth.observe(amplified);
  } else if constexpr (FieldScalar<Coef>) {
    const int change = gain(before.b, after.b);
    growth.observe_if(change > harmless_gain<Coef>, amplified, change < loss_in_step<Coef>);
  } else {
    const Real lost = cancellation(before.b, after.b, Real(lost_in_step<Real>));
    if (all_at_most(larger(lost, amplified), reliable_growth)) [[likely]]
      return;
    growth.observe(select(overgrowth(before.b, after.b) > Real(0), amplified, lost));
  }
}

/// Above either limit of the growth if the a of a run's last row has grown that far beyond the rest
/// of it.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION RealOf<Value> border_growth(const Row<Coef, Value>& last) {
  using Real = RealOf<Value>;
  const Real rest = magnitude(last.b) + magnitude(last.c);
  return select(Real(1.0F / tolerable_growth) * magnitude(last.a) > rest,
                Real(2 * tolerable_growth),
                select(Real(1.0F / reliable_growth) * magnitude(last.a) > rest,
                       Real(doubtful_growth), Real(0)));
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void observe_end(Growth<RealOf<Value>>& growth,
                                             const Row<Coef, Value>& last,
                                             const Row<Coef, Value>& after) {
  using Real = RealOf<Value>;
  growth.observe(cancellation(
      last.b, after.b, select(magnitude(last.c) > Real(0), Real(0), Real(lost_at_end<Real>))));
}

/// As observe_step, for a run's last row. Its a may have grown without harm until now.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void observe_join(Growth<RealOf<Value>>& growth,
                                              const RealOf<Value>& amplified,
                                              const Row<Coef, Value>& last,
                                              const Row<Coef, Value>& after) {
  if constexpr (has_sum<Value>) {
    growth.observe(amplified);
  } else {
    observe_step(growth, amplified + border_growth(last),
                 Row<Coef, Value>{Coef(0), last.b, last.c, last.d}, after);
    observe_end(growth, last, after);
  }
}

/// Only the inverse of a Block has something to tell.
template <class Real, class Inverse>
KOKKOS_FORCEINLINE_FUNCTION void observe_inverse(Growth<Real>& /*growth*/,
                                                 const Inverse& /*inverse*/) {}

/// A zero pivot makes d infinite or NaN.
template <class Coef, class Value, class Inverse>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> make_pivot(const Row<Coef, Value>& row,
                                                             const Inverse& inverse,
                                                             Growth<RealOf<Value>>& growth) {
  const PivotRow<Coef, Value> pivot = divide_by_pivot(row, inverse);
  observe_inverse(growth, inverse);
  growth.require_finite(diagonal_of(row));
  growth.require_finite(without_sum(pivot.d));
  return pivot;
}

/// The same where there is no x_before: the plain Thomas algorithm.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> make_open_pivot(const Row<Coef, Value>& row,
                                                                  Growth<RealOf<Value>>& growth) {
  const auto inverse = inverse_pivot(row);
  const PivotRow<Coef, Value> pivot{Coef(0), inverse * row.c, inverse * row.d};
  observe_inverse(growth, inverse);
  growth.require_finite(diagonal_of(row));
  growth.require_finite(without_sum(pivot.d));
  return pivot;
}

/// Removes from `row` the unknown before it, which `pivot` expresses.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> eliminate_before(const Row<Coef, Value>& row,
                                                              const PivotRow<Coef, Value>& pivot) {
  return {minus_product(row.a, pivot.a), row.b - row.a * pivot.c, row.c, row.d - row.a * pivot.d};
}

/// Removes from `row` the unknown after it, which `pivot` expresses.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> eliminate_after(const Row<Coef, Value>& row,
                                                             const PivotRow<Coef, Value>& pivot) {
  return {row.a, row.b - row.c * pivot.a, minus_product(row.c, pivot.c), row.d - row.c * pivot.d};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> eliminate_after(
    const PivotRow<Coef, Value>& first, const PivotRow<Coef, Value>& pivot) {
  return {first.a - first.c * pivot.a, minus_product(first.c, pivot.c),
          first.d - first.c * pivot.d};
}

/// As eliminate_before, in a step that amplifies rounding errors by `amplified`.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> eliminate_before(const Row<Coef, Value>& row,
                                                              const PivotRow<Coef, Value>& pivot,
                                                              const RealOf<Value>& amplified,
                                                              Growth<RealOf<Value>>& growth) {
  const Row<Coef, Value> reduced = eliminate_before(row, pivot);
  observe_step(growth, amplified, row, reduced);
  return reduced;
}

/// x = x_before
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> same_as_before() {
  return {Coef(-1), Coef(0), Value(0)};
}

/// x = x_after
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> same_as_after() {
  return {Coef(0), Coef(-1), Value(0)};
}

/// A run of one row, whose first unknown is its last.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> as_segment(const Row<Coef, Value>& row) {
  return {same_as_after<Coef, Value>(), row};
}

/// Extends `run` by the run after it. Returns the pivot row of the unknown that this eliminates:
/// the former last of `run`.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> merge(Segment<Coef, Value>& run,
                                                        const Segment<Coef, Value>& next,
                                                        Growth<RealOf<Value>>& growth) {
  const Row<Coef, Value> row = eliminate_after(run.last, next.first);
  const PivotRow<Coef, Value> pivot = make_pivot(row, inverse_pivot(row), growth);
  const Segment<Coef, Value> both{eliminate_after(run.first, pivot),
                                  eliminate_before(next.last, pivot)};
  // A GPU's team waits for each merge, so it skips what it can.
  const bool is_calm = keeps_diagonal(run.last, row) && keeps_diagonal(next.last, both.last);
  if (!is_calm) {
    // The small pivots that inflate a run's first row inflate its last too, so the factors
    // multiply.
    const RealOf<Value> one(1);
    const RealOf<Value> amplified =
        larger(amplification(next.first), one) *
        larger(amplification(pivot) + larger(magnitude(run.first.c), magnitude(both.first.c)), one);
    if constexpr (std::floating_point<RealOf<Value>> && rows_of<Coef> > 1) {
      observe_band_step(growth, amplified, run.last.b, row.b);
      observe_band_step(growth, amplified + border_growth(next.last), next.last.b, both.last.b);
      observe_end(growth, next.last, both.last);
    } else {
      observe_step(growth, amplified, run.last, row);
      observe_join(growth, amplified, next.last, both.last);
    }
  }
  run = both;
  return pivot;
}

/// The same for a single row: one step of the modified Thomas algorithm. `inverse` is the
/// inverse_pivot of the run's last row.
template <class Coef, class Value, class Inverse>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> merge(Segment<Coef, Value>& run,
                                                        const Inverse& inverse,
                                                        const Row<Coef, Value>& next,
                                                        Growth<RealOf<Value>>& growth) {
  const PivotRow<Coef, Value> pivot = make_pivot(run.last, inverse, growth);
  run.first = eliminate_after(run.first, pivot);
  run.last = eliminate_before(next, pivot, amplification(pivot) + magnitude(run.first.c), growth);
  return pivot;
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> merge(Segment<Coef, Value>& run,
                                                        const Row<Coef, Value>& next,
                                                        Growth<RealOf<Value>>& growth) {
  return merge(run, inverse_pivot(run.last), next, growth);
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Unknown<Value> back_substitute(const PivotRow<Coef, Value>& pivot,
                                                           const Unknown<Value>& before,
                                                           const Unknown<Value>& after) {
  return without_sum(pivot.d) - pivot.a * before - pivot.c * after;
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Unknown<Value> back_substitute(const PivotRow<Coef, Value>& open_pivot,
                                                           const Unknown<Value>& after) {
  return without_sum(open_pivot.d) - open_pivot.c * after;
}

/// Solves a Segment that spans a whole line. An open line's first a and last c must have been zero.
/// On a cyclic line x_before is the last unknown, and x_after the first.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Ends<Value> close_line(const Segment<Coef, Value>& line, bool cyclic,
                                                   Growth<RealOf<Value>>& growth) {
  Coef pivot = diagonal_of(line.last);
  Unknown<Value> d = without_sum(line.last.d);
  if (cyclic) {
    Row<Coef, Value> row = eliminate_after(line.last, line.first);
    pivot = sum_of(row);
    if constexpr (!has_sum<Value>) row = {Coef(0), pivot, Coef(0), row.d};
    observe_join(growth, amplification(line.first), line.last, row);
    d = without_sum(row.d);
  }
  const auto inverse = reciprocal(pivot);
  const Unknown<Value> last = inverse * d;
  observe_inverse(growth, inverse);
  growth.require_finite(pivot);
  growth.require_finite(last);
  return {cyclic ? last : Unknown<Value>(0), last};
}

template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION void make_nan(T& value) {
  value = not_a_number<T>();
}

/// The NaN spreads through every merge and message to all Ends of the line, so that no kernel
/// writes it.
template <class Run>
KOKKOS_FORCEINLINE_FUNCTION void poison(Run& run) {
  make_nan(without_sum(run.last.d));
}

/// A Segment as it is stored and sent: two rows whose diagonal is 1.
template <class Coef, class Value>
struct PackedSegment {
  PivotRow<Coef, Value> first, last;
};

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PackedSegment<Coef, Value> pack(const Segment<Coef, Value>& run,
                                                            Growth<RealOf<Value>>& growth) {
  const PivotRow<Coef, Value> last = make_pivot(run.last, inverse_pivot(run.last), growth);
  growth.require_finite(last.a);
  growth.require_finite(last.c);
  return {run.first, last};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> as_segment(const PackedSegment<Coef, Value>& run) {
  return {run.first, as_row(run.last)};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> merge(Segment<Coef, Value>& run,
                                                        const PackedSegment<Coef, Value>& next,
                                                        Growth<RealOf<Value>>& growth) {
  return merge(run, as_segment(next), growth);
}

}  // namespace PascalTDMA::detail
