#pragma once

// The Views, numbers and callables of the C++ interface, as an ArgumentReader takes them.

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/input/ArgumentReader.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <algorithm>
#include <concepts>
#include <type_traits>

namespace PascalTDMA::detail {

template <class Field, class Scalar>
concept FieldOf = View<Field> && Field::rank() >= 1 && Field::rank() <= max_rank &&
                  std::same_as<typename Field::non_const_value_type, Scalar>;

template <class Scalar, class Exec, class Field>
constexpr void require_field_types() {
  static_assert(View<Field>, "PascalTDMA::solve: x must be a View");

  static_assert(Field::rank() >= 1 && Field::rank() <= max_rank,
                "PascalTDMA::solve: x must have rank 1 to 4");
  static_assert(!std::is_const_v<typename Field::value_type>,
                "PascalTDMA::solve: x must not be const");
  static_assert(std::same_as<typename Field::non_const_value_type, Scalar>,
                "PascalTDMA::solve: x must hold the plan's scalar type");
  static_assert(AccessibleFrom<Field, Exec>,
                "PascalTDMA::solve: x must be in a memory space that the plan's execution space "
                "can access");
}

/// Its first `Rank` dimensions, or all.
template <class Exec, int Rank = max_rank, class Array>
ArrayArgument<typename Array::const_value_type> input_of(const Array& array) {
  static_assert(AccessibleFrom<Array, Exec>,
                "PascalTDMA: every View must be in a memory space that the plan's execution space "
                "can access");
  return {array.data(), layout_of(array, std::min<int>(Rank, Array::rank()))};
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

/// An array in the type that kernels take.
template <class Exec, class Entry, class Array>
auto for_kernels(const Array& array, [[maybe_unused]] Evaluators& evaluators) {
  if constexpr (Teams<Exec>::exist) {
    return array;
  } else if constexpr (std::is_same_v<Array, Stored<Entry>>) {
    return HostArray<Entry>(array);
  } else {
    return HostArray<Entry>(array, evaluators);
  }
}

/// Indices past the grid's count components, and come after all others of a line.
template <class T, int Rank, class Function, class Allowed>
Computed<T, Function, Rank, Allowed> computed(const ArgumentReader& reader,
                                              const Function& function, const Allowed& allowed) {
  const Shape& shape = reader.shape();
  Computed<T, Function, Rank, Allowed> result{function, {}, {}, shape.axis(), allowed};
  const int line_indices = reader.traversal().shape().rank() - 1;
  for (int place = 0; place < Rank; ++place) {
    const int of_line = place < line_indices ? reader.traversal().dimension_at(place) : place + 1;
    const int dimension = result.order[place] = place + 1 < Rank ? of_line : shape.axis();
    result.extents[place] = std::max<Index>(shape.extent(std::min(dimension, shape.rank() - 1)), 1);
  }
  return result;
}

/// The rows at which the callables of a Matrix, or of Factors, may be called.
template <class Matrix>
using AllowedRows =
    std::conditional_t<Unfactored<Matrix> && count_of<Ragged, Matrix> == 0, SameRows, RaggedRows>;

template <class Scalar, int Rank, class Rhs>
constexpr void require_rhs_types() {
  if constexpr (View<Rhs>) {
    static_assert(ViewOfRank<Rhs, Rank>, "PascalTDMA: rhs must have the rank of x");
    static_assert(std::same_as<typename Rhs::non_const_value_type, Scalar>,
                  "PascalTDMA: rhs must hold the plan's scalar type");
  } else if constexpr (CallableOfRank<Rhs, Rank>) {
    static_assert(Complex<Scalar> || !Complex<CallResult<Rhs, Rank>>,
                  "PascalTDMA: a complex rhs needs a complex x");
  } else {
    static_assert(
        View<Rhs>,
        "PascalTDMA: rhs must be a View, or a callable of x's indices that returns a number");
  }
}

template <class Scalar, class Exec, int Rank, class Allowed, class Rhs>
auto read_rhs(const ArgumentReader& reader, const Rhs& rhs, const Bounds& bounds,
              Evaluators& evaluators) {
  require_rhs_types<Scalar, Rank, Rhs>();
  if constexpr (View<Rhs>) {
    return for_kernels<Exec, Scalar>(reader.rhs(input_of<Exec>(rhs)), evaluators);
  } else if constexpr (CallableOfRank<Rhs, Rank>) {
    return for_kernels<Exec, Scalar>(
        computed<Scalar, Rank>(reader, rhs, Allowed{reader.line_ends(), bounds, Part::centre}),
        evaluators);
  } else {
    return UniformArray<Exec, Scalar>();
  }
}

template <class Exec, int Rank, class Marks>
Stored<Mark> read_marks(const ArgumentReader& reader, const Marks& singular) {
  static_assert(
      ViewOfRank<Marks, Rank - 1>,
      "PascalTDMA::pinned: singular must be ZeroShift(), or a View of x's rank minus one");
  static_assert(std::same_as<typename Marks::non_const_value_type, bool>,
                "PascalTDMA::pinned: singular must hold bool");
  return reader.marks(input_of<Exec>(singular));
}

template <class Scalar, class Target>
Blend<Scalar> read_blend([[maybe_unused]] const Target& x) {
  if constexpr (is_a<Target, Into>) {
    static_assert(Complex<Scalar> || !(Complex<decltype(x.scale)> || Complex<decltype(x.keep)>),
                  "PascalTDMA::into: complex factors need a complex u");
    return Blend<Scalar>::of(read_number<Scalar>(x.scale), read_number<Scalar>(x.keep));
  } else {
    return {};
  }
}

template <class Scalar, class Target>
Output<Scalar> read_output(ArgumentReader& reader, const Target& x) {
  return reader.output<Scalar>({field_of(x).data(), layout_of(field_of(x))}, read_blend<Scalar>(x));
}

}  // namespace PascalTDMA::detail
