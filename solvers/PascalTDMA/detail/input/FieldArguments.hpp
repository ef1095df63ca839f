#pragma once

// Checks the right-hand side and the output of a solve. Wrong extents throw an Error.

#include <PascalTDMA/detail/input/Arguments.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>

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

template <class Scalar, class Target>
Output<Scalar> read_output(const Traversal& traversal, const Target& x) {
  if constexpr (is_a<Target, Into>) {
    static_assert(Complex<Scalar> || !(Complex<decltype(x.scale)> || Complex<decltype(x.keep)>),
                  "PascalTDMA::into: complex factors need a complex u");
    Output<Scalar> result = read_output<Scalar>(traversal, x.field);
    result.scale = read_number<Scalar>(x.scale);
    result.keep = read_number<Scalar>(x.keep);
    result.accumulates = result.keep != Scalar(0);
    result.scales = result.accumulates || result.scale != Scalar(1);
    return result;
  } else {
    return {.cells = traversal.lines(x.data(), traversal.shape().field_strides("x", layout_of(x)))};
  }
}

template <class Scalar, class Exec, class Rhs, class Target>
Fields<Scalar> read_fields(const Traversal& traversal, const Rhs& rhs, const Target& x) {
  const PerDimension strides = traversal.shape().field_strides("rhs", layout_of(rhs));
  return fields_of<Scalar>(traversal, read_view<Exec>(rhs, traversal, strides),
                           read_output<Scalar>(traversal, x));
}

}  // namespace PascalTDMA::detail
