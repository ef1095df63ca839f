#pragma once

// What the readers of a matrix and of fields have in common.

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class Exec, class Array>
auto read_view(const Array& array, const Traversal& traversal, const PerDimension& strides) {
  static_assert(AccessibleFrom<Array, Exec>,
                "PascalTDMA: every View must be in a memory space that the plan's execution space "
                "can access");
  using T = typename Array::non_const_value_type;
  return Stored<T>{.cells = traversal.lines<const T>(array.data(), strides)};
}

/// Unlike `convert`, this is for the host, and so takes a std::complex under any compiler.
template <class Scalar, Number T>
InPrecisionOf<Scalar, T> read_number(const T& number) {
  using Real = RealOf<Scalar>;
  if constexpr (Complex<T>) {
    return {static_cast<Real>(number.real()), static_cast<Real>(number.imag())};
  } else {
    return static_cast<Real>(number);
  }
}

}  // namespace PascalTDMA::detail
