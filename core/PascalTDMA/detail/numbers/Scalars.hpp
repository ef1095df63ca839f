#pragma once

#include <Kokkos_Core.hpp>

#include <complex>
#include <concepts>
#include <type_traits>

namespace PascalTDMA::detail {

/// A right-hand side together with its row's sum. RowSums.hpp defines it.
template <class T>
struct WithSum;

template <class Value>
struct WithoutSum {
  using type = Value;
};
template <class T>
struct WithoutSum<WithSum<T>> {
  using type = T;
};

/// The type of the unknowns where right-hand sides are Values.
template <class Value>
using Unknown = typename WithoutSum<Value>::type;

template <class Value>
inline constexpr bool has_sum = !std::same_as<Value, Unknown<Value>>;

template <class T>
struct RealPart {
  using type = T;
};
template <class T>
struct RealPart<Kokkos::complex<T>> {
  using type = T;
};
template <class T>
struct RealPart<std::complex<T>> {
  using type = T;
};

template <class T>
using RealOf = typename RealPart<Unknown<T>>::type;

/// The rows of a coefficient. Block.hpp has those with more.
template <class Coef>
inline constexpr int rows_of = 1;

template <class T>
concept Complex = !std::same_as<Unknown<T>, RealOf<T>>;

template <class T>
concept Number = std::is_arithmetic_v<RealOf<T>>;

template <class T, class Real>
concept RealOrComplex = std::same_as<T, Real> || std::same_as<T, Kokkos::complex<Real>>;

/// The types that a field may hold.
template <class T>
concept FieldScalar = RealOrComplex<T, float> || RealOrComplex<T, double>;

/// T, real or complex as it is, in the precision of Model.
template <class Model, class T>
using InPrecisionOf = std::conditional_t<Complex<T>, Kokkos::complex<RealOf<Model>>, RealOf<Model>>;

template <class T>
using Widened = InPrecisionOf<double, T>;

template <FieldScalar To, Number From>
KOKKOS_FORCEINLINE_FUNCTION To convert(const From& value) {
  using Real = RealOf<To>;
  if constexpr (Complex<From>) {
    return To(static_cast<Real>(value.real()), static_cast<Real>(value.imag()));
  } else {
    return To(static_cast<Real>(value));
  }
}

}  // namespace PascalTDMA::detail
