#pragma once

// The Views and numbers of the C++ interface, as an ArgumentReader takes them.

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/input/ArgumentReader.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <concepts>
#include <type_traits>

namespace PascalTDMA::detail {

template <class Field, class Scalar>
concept FieldOf = View<Field> && Field::rank() >= 1 && Field::rank() <= max_rank &&
                  std::same_as<typename Field::non_const_value_type, Scalar>;

template <class Scalar, class Exec, class Rhs, class Field>
constexpr void require_field_types() {
  static_assert(View<Field>, "PascalTDMA::solve: x must be a View");
  static_assert(View<Rhs>, "PascalTDMA::solve: rhs must be a View");
  static_assert(Field::rank() >= 1 && Field::rank() <= max_rank,
                "PascalTDMA::solve: x must have rank 1 to 4");
  static_assert(!std::is_const_v<typename Field::value_type>,
                "PascalTDMA::solve: x must not be const");
  static_assert(std::same_as<typename Field::non_const_value_type, Scalar>,
                "PascalTDMA::solve: x must hold the plan's scalar type");
  static_assert(AccessibleFrom<Field, Exec>,
                "PascalTDMA::solve: x must be in a memory space that the plan's execution space "
                "can access");
  static_assert(Rhs::rank() == Field::rank(), "PascalTDMA::solve: rhs must have the rank of x");
  static_assert(std::same_as<typename Rhs::non_const_value_type, Scalar>,
                "PascalTDMA::solve: rhs must hold the plan's scalar type");
}

template <class Exec, class Array>
ArrayArgument<typename Array::const_value_type> input_of(const Array& array) {
  static_assert(AccessibleFrom<Array, Exec>,
                "PascalTDMA: every View must be in a memory space that the plan's execution space "
                "can access");
  return {array.data(), layout_of(array)};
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

template <class Scalar, class Exec, class Rhs, class Target>
Fields<Scalar> read_fields(ArgumentReader& reader, const Rhs& rhs, const Target& x) {
  Blend<Scalar> blend;  // NOLINT(misc-const-correctness): set for an Into
  if constexpr (is_a<Target, Into>) {
    static_assert(Complex<Scalar> || !(Complex<decltype(x.scale)> || Complex<decltype(x.keep)>),
                  "PascalTDMA::into: complex factors need a complex u");
    blend.scale = read_number<Scalar>(x.scale);
    blend.keep = read_number<Scalar>(x.keep);
    blend.accumulates = blend.keep != Scalar(0);
    blend.scales = blend.accumulates || blend.scale != Scalar(1);
  }
  return reader.fields<Scalar>(input_of<Exec>(rhs), {field_of(x).data(), layout_of(field_of(x))},
                               blend);
}

}  // namespace PascalTDMA::detail
