#pragma once

// Sizes and finiteness, read from a number's bits. Under -ffast-math a compiler assumes that no
// number is infinite or NaN, and drops every test of that in floating point.

#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace PascalTDMA::detail {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == sizeof(float), std::uint32_t, std::uint64_t>;

/// Hides where an integer came from. Clang sees through a cast from floating point.
template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer opaque(Integer bits) {
#if defined(__clang__) && __FINITE_MATH_ONLY__
  KOKKOS_IF_ON_HOST((__asm__("" : "+r"(bits));))
#endif
#if defined(__HIP_DEVICE_COMPILE__) && __FINITE_MATH_ONLY__
  __asm__("" : "+v"(bits));
#endif
  return bits;
}

/// The first 32 bits without the sign; of a complex number, those of its larger part. They are
/// ordered as the sizes are, with infinity and then NaN last.
template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t size_bits(const T& value) {
  if constexpr (Complex<T>) {
    return Kokkos::max(size_bits(value.real()), size_bits(value.imag()));
  } else {
    const auto bits = opaque(Kokkos::bit_cast<BitsOf<T>>(value));
    return static_cast<std::uint32_t>(bits >> (8 * sizeof(T) - 32)) & 0x7fffffffU;
  }
}

/// The bits of the fraction among the size_bits.
template <class Real>
inline constexpr unsigned exponent_shift = sizeof(Real) == sizeof(float) ? 23 : 20;

template <class Real>
inline constexpr std::uint32_t infinite_size =
    0x7fffffffU >> exponent_shift<Real> << exponent_shift<Real>;

template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const T& value) {
  return size_bits(value) < infinite_size<RealOf<T>>;
}

template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION bool size_is_zero(const T& value) {
  if constexpr (Complex<T>) {
    return size_is_zero(value.real()) && size_is_zero(value.imag());
  } else {
    return static_cast<BitsOf<T>>(Kokkos::bit_cast<BitsOf<T>>(value) << 1U) == 0;
  }
}

template <FieldScalar T>
KOKKOS_FORCEINLINE_FUNCTION T not_a_number() {
  const auto part = Kokkos::bit_cast<RealOf<T>>(opaque(~BitsOf<RealOf<T>>{0}));
  if constexpr (Complex<T>) {
    return {part, part};
  } else {
    return part;
  }
}

/// The power of two that brings a finite size to between 1/4 and 1/2, or as near as a normal number
/// can.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real equilibrating_scale(std::uint32_t size) {
  constexpr int top = infinite_size<Real> >> exponent_shift<Real>;
  const int exponent = Kokkos::max(top - 3 - static_cast<int>(size >> exponent_shift<Real>), 1);
  return Kokkos::bit_cast<Real>(static_cast<BitsOf<Real>>(exponent)
                                << (exponent_shift<Real> + 8 * sizeof(Real) - 32));
}

/// The equilibrating_scale of a number that is not negative.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION Real scale_for(Real size) {
  return equilibrating_scale<Real>(size_bits(size));
}

}  // namespace PascalTDMA::detail
