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

/// Within a factor sqrt(2) of the modulus, without its square root.
template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> magnitude(const T& value) {
  if constexpr (Complex<T>) {
    return Kokkos::abs(value.real()) + Kokkos::abs(value.imag());
  } else {
    return Kokkos::abs(value);
  }
}

/// `b` if either is NaN.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION Real larger(Real a, Real b) {
  return a > b ? a : b;
}

KOKKOS_FORCEINLINE_FUNCTION float real_reciprocal(float value) { return 1 / value; }

/// Under Cuda, a division's branch for the ends of the range costs up to 5 points of the floor's
/// share. This is within an ulp from 2^-1022 to 2^1022, and NaN beyond, which flags the line.
KOKKOS_FORCEINLINE_FUNCTION double real_reciprocal(double value) {
#ifdef __CUDA_ARCH__
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  const double error = fma(-value, guess, 1.0);
  const double result = fma(guess, fma(error, error, error), guess);
  return __hiloint2double(error < 0.5 ? __double2hiint(result) : -1, __double2loint(result));
#else
  return 1 / value;
#endif
}

template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal(const T& value) {
  using Real = RealOf<T>;
  if constexpr (Complex<T>) {
    // Scaled first, so that the squared modulus neither overflows nor underflows.
    const Real scale = real_reciprocal(magnitude(value));
    const Real re = value.real() * scale;
    const Real im = value.imag() * scale;
    const Real factor = scale * real_reciprocal(re * re + im * im);
    return T(re * factor, -im * factor);
  } else {
    return real_reciprocal(value);
  }
}

}  // namespace PascalTDMA::detail
