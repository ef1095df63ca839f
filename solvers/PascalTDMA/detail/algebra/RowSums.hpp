#pragma once

// The algebra of a Diffusion, after Grassmann, Taksar and Heyman. A row keeps its sum a + b + c in
// place of b. The sums are the right-hand side for x = 1, so they are eliminated like one.
//
// Where a and c are not positive, and the sums and d not negative, no step subtracts. Every cell is
// then accurate relative to itself.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <algorithm>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class T>
struct WithSum {
  using Real = RealOf<T>;

  /// So that whole WithSums make up a SegmentRecord, even if Kokkos does not align complex numbers.
  alignas(std::max(alignof(T), std::min<std::size_t>(sizeof(T), 16))) T d;
  Real sum;

  WithSum() = default;
  KOKKOS_FORCEINLINE_FUNCTION WithSum(const T& rhs, const Real& row_sum) : d(rhs), sum(row_sum) {}
  KOKKOS_FORCEINLINE_FUNCTION explicit WithSum(int both) : d(T(both)), sum(Real(both)) {}

  KOKKOS_FORCEINLINE_FUNCTION WithSum operator-(const WithSum& other) const {
    return {d - other.d, sum - other.sum};
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION WithSum<T> operator*(const RealOf<T>& factor, const WithSum<T>& value) {
  return {factor * value.d, factor * value.sum};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T& without_sum(WithSum<T>& value) {
  return value.d;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION const T& without_sum(const WithSum<T>& value) {
  return value.d;
}

template <class Coef, class T>
struct Row<Coef, WithSum<T>> {
  Coef a, c;
  WithSum<T> d;
};

template <class Coef, class T>
KOKKOS_FORCEINLINE_FUNCTION Coef diagonal_of(const Row<Coef, WithSum<T>>& row) {
  return row.d.sum - row.a - row.c;
}

template <class Coef, class T>
KOKKOS_FORCEINLINE_FUNCTION Coef sum_of(const Row<Coef, WithSum<T>>& row) {
  return row.d.sum;
}

template <class Coef, class T>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, WithSum<T>> as_row(const PivotRow<Coef, WithSum<T>>& pivot) {
  return {pivot.a, pivot.c, pivot.d};
}

template <class Coef, class T>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, WithSum<T>> eliminate_before(
    const Row<Coef, WithSum<T>>& row, const PivotRow<Coef, WithSum<T>>& pivot) {
  return {minus_product(row.a, pivot.a), row.c, row.d - row.a * pivot.d};
}

template <class Coef, class T>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, WithSum<T>> eliminate_after(
    const Row<Coef, WithSum<T>>& row, const PivotRow<Coef, WithSum<T>>& pivot) {
  return {row.a, minus_product(row.c, pivot.c), row.d - row.c * pivot.d};
}

/// The d of the pivot row x = `known`, whose sum is 1.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value as_rhs(const Unknown<Value>& known) {
  if constexpr (has_sum<Value>) {
    return {known, RealOf<Value>(1)};
  } else {
    return known;
  }
}

/// A Tridiagonal's row as it is. A Diffusion's comes as its below, mass, above and right-hand side.
template <class Value, class Coef>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> in_algebra(const Row<Coef, Unknown<Value>>& given) {
  if constexpr (has_sum<Value>) {
    return {-given.a, -given.c, {given.d, given.b}};
  } else {
    return given;
  }
}

}  // namespace PascalTDMA::detail
