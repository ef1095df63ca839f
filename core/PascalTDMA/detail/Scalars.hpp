#pragma once

#include <Kokkos_Core.hpp>

#include <complex>
#include <concepts>
#include <type_traits>

namespace PascalTDMA::detail {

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
using RealOf = typename RealPart<T>::type;

template <class T>
concept Complex = !std::same_as<T, RealOf<T>>;

template <class T>
concept Number = std::is_arithmetic_v<RealOf<T>>;

template <class T, class Real>
concept RealOrComplex = std::same_as<T, Real> || std::same_as<T, Kokkos::complex<Real>>;

/// The types that a field may hold.
template <class T>
concept FieldScalar = RealOrComplex<T, float> || RealOrComplex<T, double>;

template <FieldScalar To, Number From>
KOKKOS_FORCEINLINE_FUNCTION To convert(const From& value) {
  using Real = RealOf<To>;
  if constexpr (Complex<From>) {
    return To(static_cast<Real>(value.real()), static_cast<Real>(value.imag()));
  } else {
    return To(static_cast<Real>(value));
  }
}

/// Within a factor sqrt(2) of the modulus, without its square root.
template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> magnitude(const T& value) {
  if constexpr (Complex<T>) {
    return Kokkos::abs(value.real()) + Kokkos::abs(value.imag());
  } else {
    return Kokkos::abs(value);
  }
}

template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal(const T& value) {
  using Real = RealOf<T>;
  if constexpr (Complex<T>) {
    // Scaled first, so that the squared modulus neither overflows nor underflows.
    const Real scale = Real(1) / magnitude(value);
    const Real re = value.real() * scale;
    const Real im = value.imag() * scale;
    const Real factor = scale / (re * re + im * im);
    return T(re * factor, -im * factor);
  } else {
    return Real(1) / value;
  }
}

}  // namespace PascalTDMA::detail
