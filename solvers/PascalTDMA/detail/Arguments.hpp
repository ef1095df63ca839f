#pragma once

// Checks the arguments of a solve, and turns them into the RowSystem that kernels read.

#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/Diagonals.hpp>
#include <PascalTDMA/detail/Distribution.hpp>
#include <PascalTDMA/detail/RowSystem.hpp>
#include <PascalTDMA/detail/Spaces.hpp>

#include <Kokkos_Core.hpp>

#include <string_view>
#include <type_traits>
#include <utility>

namespace PascalTDMA::detail {

template <class T>
concept View = Kokkos::is_view_v<T>;

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool is_a<Template<Parts...>, Template> = true;

template <class Function, int... Dimension>
auto call_with_indices(const Function& function,
                       std::integer_sequence<int, Dimension...> /*unused*/)
    -> std::decay_t<decltype(function(Index{Dimension}...))>;

template <class Function, int Rank>
using CallResult = decltype(call_with_indices(std::declval<const Function&>(),
                                              std::make_integer_sequence<int, Rank>()));

/// Reads the arguments of one solve on a field of `Rank` dimensions. Wrong extents throw an Error.
template <class Scalar, class Exec, int Rank>
class ArgumentReader {
  using Real = RealOf<Scalar>;

 public:
  template <class Field>
  ArgumentReader(const Distribution& distribution, const Field& x)
      : distribution_(distribution),
        shape_(distribution.shape),
        traversal_(shape_, shape_.field_strides("x", layout_of(x))) {}

  template <class Matrix, class Rhs, class Field>
  auto system(const Matrix& matrix, const Rhs& rhs, const Field& x) const {
    if constexpr (is_a<Matrix, Pinned>) {
      auto result = system(matrix.matrix, rhs, x);
      result.pinned = marks(matrix.singular);
      return result;
    } else {
      const bool open = !distribution_.options.cyclic;
      const Index first_row = open && distribution_.starts_lines ? 0 : no_row;
      const Index last_row = open && distribution_.ends_lines ? shape_.rows() - 1 : no_row;
      const auto a = diagonal("lower", matrix.lower, first_row);
      const auto b = diagonal("diagonal", unshifted(matrix.diagonal), no_row);
      const auto c = diagonal("upper", matrix.upper, last_row);
      return assemble(a, b, c, shift(matrix.diagonal), rhs, x,
                      is_a<decltype(matrix.diagonal), Shifted>);
    }
  }

 private:
  static constexpr Index no_row = -1;

  template <class Lower, class Diagonal, class Upper, class Shift, class Rhs, class Field>
  auto assemble(const Lower& a, const Diagonal& b, const Upper& c, const Shift& lambda,
                const Rhs& rhs, const Field& x, bool is_shifted) const {
    constexpr bool complex = Complex<typename Lower::Entry> || Complex<typename Diagonal::Entry> ||
                             Complex<typename Upper::Entry> || Complex<typename Shift::Entry>;
    using Coef = std::conditional_t<complex, Scalar, Real>;
    return RowSystem<Coef, Scalar, Lower, Diagonal, Upper, Shift>{
        .lower = a,
        .diagonal = b,
        .upper = c,
        .shift = lambda,
        .pinned = {},
        .rhs = stored(rhs, shape_.field_strides("rhs", layout_of(rhs))),
        .output = output(x),
        .line_number = traversal_.map(shape_.line_number_strides()),
        .lines = shape_.lines(),
        .length = shape_.rows(),
        .rows_are_fastest = traversal_.rows_are_fastest(),
        .is_shifted = is_shifted,
        .starts_lines = distribution_.starts_lines,
        .cyclic = distribution_.options.cyclic};
  }

  /// The type in which entries of type T enter the arithmetic.
  template <Number T>
  static auto entry_type() {
    static_assert(Complex<Scalar> || !Complex<T>,
                  "PascalTDMA::solve: a complex matrix needs a complex x");
    return std::conditional_t<Complex<T>, Kokkos::complex<Real>, Real>();
  }

  template <class Array>
  auto stored(const Array& array, const PerDimension& strides) const {
    static_assert(AccessibleFrom<Array, Exec>,
                  "PascalTDMA::solve: every View must be in a memory space that the plan's "
                  "execution space can access");
    using T = typename Array::non_const_value_type;
    return Stored<T>{.cells = traversal_.lines<const T>(array.data(), strides)};
  }

  template <class Array>
  auto coefficients(const Array& array, const PerDimension& strides) const {
    using T = typename Array::non_const_value_type;
    static_assert(RealOrComplex<T, Real>,
                  "PascalTDMA::solve: a coefficient View must have the precision of x");
    entry_type<T>();
    return stored(array, strides);
  }

  template <Number T>
  static auto constant(const T& number) {
    using Entry = decltype(entry_type<T>());
    if constexpr (Complex<T>) {
      return Stored<Entry>{.cells = {}, .number = Entry(number.real(), number.imag())};
    } else {
      return Stored<Entry>{.cells = {}, .number = static_cast<Entry>(number)};
    }
  }

  template <class Form>
  auto diagonal(std::string_view what, const Form& form, Index ignored_row) const {
    // A View is itself callable, so it is tested first.
    if constexpr (View<Form>) {
      static_assert(Form::rank() == 1 || Form::rank() == Rank,
                    "PascalTDMA::solve: a coefficient View must have rank 1 or the rank of x");
      return coefficients(form, shape_.diagonal_strides(what, layout_of(form)));
    } else if constexpr (Number<Form>) {
      return constant(form);
    } else if constexpr (requires { requires Number<CallResult<Form, Rank>>; }) {
      Computed<decltype(entry_type<CallResult<Form, Rank>>()), Form, Rank> result{
          form, {}, {}, shape_.axis(), ignored_row};
      const PerDimension place_strides = traversal_.place_strides();
      for (int dimension = 0; dimension < Rank; ++dimension) {
        result.place_strides[dimension] = place_strides[dimension];
        result.extents[dimension] = shape_.extent(dimension);
      }
      return result;
    } else {
      static_assert(!is_a<Form, Shifted>,
                    "PascalTDMA::solve: only the main diagonal can be shifted, and only once");
      static_assert(is_a<Form, Shifted>,
                    "PascalTDMA::solve: a diagonal must be a number, a View, or a callable of x's "
                    "indices that returns a number");
      return constant(0);
    }
  }

  template <class Form>
  static const auto& unshifted(const Form& form) {
    if constexpr (is_a<Form, Shifted>) {
      return form.diagonal;
    } else {
      return form;
    }
  }

  template <class Form>
  auto shift(const Form& form) const {
    if constexpr (!is_a<Form, Shifted>) {
      return constant(0);
    } else if constexpr (Number<decltype(form.shift)>) {
      return constant(form.shift);
    } else {
      static_assert(
          is_per_line<decltype(form.shift)>(),
          "PascalTDMA::shifted: lambda must be a number, or a View of x's rank minus one");
      return coefficients(form.shift, shape_.per_line_strides("lambda", layout_of(form.shift)));
    }
  }

  template <class Marks>
  Stored<bool> marks(const Marks& singular) const {
    static_assert(is_per_line<Marks>(),
                  "PascalTDMA::pinned: singular must be a View of x's rank minus one");
    static_assert(std::same_as<typename Marks::non_const_value_type, bool>,
                  "PascalTDMA::pinned: singular must hold bool");
    return stored(singular, shape_.per_line_strides("singular", layout_of(singular)));
  }

  template <class T>
  static constexpr bool is_per_line() {
    if constexpr (View<T>) return T::rank() == Rank - 1;
    return false;
  }

  template <class Field>
  Output<Scalar> output(const Field& x) const {
    if constexpr (is_a<Field, Into>) {
      static_assert(Complex<Scalar> || !(Complex<decltype(x.scale)> || Complex<decltype(x.keep)>),
                    "PascalTDMA::into: complex factors need a complex u");
      Output<Scalar> result = output(x.field);
      result.scale = constant(x.scale).number;
      result.keep = constant(x.keep).number;
      result.accumulates = result.keep != Scalar(0);
      result.scales = result.accumulates || result.scale != Scalar(1);
      return result;
    } else {
      return {.cells = traversal_.lines(x.data(), shape_.field_strides("x", layout_of(x)))};
    }
  }

  const Distribution& distribution_;
  const Shape& shape_;
  Traversal traversal_;
};

}  // namespace PascalTDMA::detail
