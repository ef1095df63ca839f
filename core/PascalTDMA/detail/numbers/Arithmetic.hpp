#pragma once

// What the algebra needs of a number beyond +, - and *. Simd.hpp has the same for vectors.

#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace PascalTDMA::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T select(bool condition, const T& if_true, const T& if_false) {
  return condition ? if_true : if_false;
}

/// Part by part: a choice between two addresses would keep both numbers out of a GPU's registers.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> select(bool condition,
                                                         const Kokkos::complex<Real>& if_true,
                                                         const Kokkos::complex<Real>& if_false) {
  return {select(condition, if_true.real(), if_false.real()),
          select(condition, if_true.imag(), if_false.imag())};
}

template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION Real magnitude(Real value) {
  return Kokkos::abs(value);
}

/// Within a factor sqrt(2) of the modulus, without its square root.
template <Complex T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> magnitude(const T& value) {
  return magnitude(value.real()) + magnitude(value.imag());
}

/// Many CPUs are slow at subnormal numbers, and in float the couplings along a run soon reach them.
KOKKOS_FORCEINLINE_FUNCTION float without_subnormals(float value) {
  return magnitude(value) < Kokkos::Experimental::norm_min_v<float> ? 0 : value;
}

KOKKOS_FORCEINLINE_FUNCTION double without_subnormals(double value) { return value; }

template <Complex T>
KOKKOS_FORCEINLINE_FUNCTION T without_subnormals(const T& value) {
  return T(without_subnormals(value.real()), without_subnormals(value.imag()));
}

KOKKOS_FORCEINLINE_FUNCTION double conjugate(double value) { return value; }

KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<double> conjugate(
    const Kokkos::complex<double>& value) {
  return Kokkos::conj(value);
}

/// One fused instruction; a compiler would negate the product in a second.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T minus_product(const T& a, const T& b) {
  return T(0) - a * b;
}

/// `b` if either is NaN.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION Real larger(Real a, Real b) {
  return a > b ? a : b;
}

KOKKOS_FORCEINLINE_FUNCTION float reciprocal(float value) { return 1 / value; }

/// Under Cuda, a division's branch for the ends of the range costs up to 5 points of the floor's
/// share. This is within an ulp from 2^-1022 to 2^1022, and NaN beyond, which flags the line.
KOKKOS_FORCEINLINE_FUNCTION double reciprocal(double value) {
#ifdef __CUDA_ARCH__
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  // A guess that was flushed to 0 becomes NaN.
  const float high = __int_as_float(__double2hiint(guess));
  guess = __hiloint2double(high == 0 ? -1 : __double2hiint(guess), 0);
  const double error = fma(-value, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
#else
  return 1 / value;
#endif
}

template <Complex T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal(const T& value) {
  using Real = RealOf<T>;
  // Scaled first, so that the squared modulus neither overflows nor underflows.
  const Real scale = reciprocal(larger(magnitude(value.real()), magnitude(value.imag())));
  const Real re = value.real() * scale;
  const Real im = value.imag() * scale;
  const Real factor = scale * reciprocal(re * re + im * im);
  return T(re * factor, -im * factor);
}

/// Positive if a diagonal entry has grown to over twice its size. None does in a matrix that is
/// dominant or positive definite, whatever the scales of its rows and of its unknowns.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> overgrowth(const T& before, const T& after) {
  return RealOf<T>(0.5F) * magnitude(after) - magnitude(before);
}

/// False for NaN.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION bool all_at_most(Real value, double limit) {
  return value <= static_cast<Real>(limit);
}

}  // namespace PascalTDMA::detail
