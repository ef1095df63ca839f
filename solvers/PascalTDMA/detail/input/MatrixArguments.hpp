#pragma once

#include <PascalTDMA/detail/input/Arguments.hpp>
#include <PascalTDMA/detail/input/RowSystem.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>

namespace PascalTDMA::detail {

/// A number takes the type of the whole matrix, so that the precompiled kernels serve it.
template <class T>
struct Constant {
  using Entry = T;
  T number;

  template <class Coef>
  operator Stored<Coef>() const {
    return {.cells = {}, .number = Coef(number)};
  }
};

template <class Coef, class Diagonal>
using Read = std::conditional_t<is_a<Diagonal, Constant>, Stored<Coef>, Diagonal>;

/// Turns the matrix of a field of `Rank` dimensions into the RowMatrix that kernels read. Wrong
/// extents throw an Error.
template <class Scalar, class Exec, int Rank>
class MatrixReader {
  using Real = RealOf<Scalar>;

 public:
  MatrixReader(const Distribution& distribution, const Traversal& traversal)
      : distribution_(distribution), shape_(distribution.shape), traversal_(traversal) {}

  template <class Matrix>
  auto read(const Matrix& matrix) const {
    if constexpr (is_a<Matrix, Pinned>) {
      auto result = read(matrix.matrix);
      result.pinned = marks(matrix.singular);
      return result;
    } else {
      const bool open = !distribution_.options.cyclic;
      const Index first_row = open && distribution_.starts_lines ? 0 : no_row;
      const Index last_row = open && distribution_.ends_lines ? shape_.rows() - 1 : no_row;
      const auto a = diagonal("lower", matrix.lower, first_row);
      const auto b = diagonal("diagonal", unshifted(matrix.diagonal), no_row);
      const auto c = diagonal("upper", matrix.upper, last_row);
      return assemble(a, b, c, shift(matrix.diagonal), is_a<decltype(matrix.diagonal), Shifted>);
    }
  }

 private:
  static constexpr Index no_row = -1;

  template <class Lower, class Diagonal, class Upper, class Shift>
  auto assemble(const Lower& a, const Diagonal& b, const Upper& c, const Shift& lambda,
                bool is_shifted) const {
    constexpr bool complex = Complex<typename Lower::Entry> || Complex<typename Diagonal::Entry> ||
                             Complex<typename Upper::Entry> || Complex<typename Shift::Entry>;
    static_assert(Complex<Scalar> || !complex, "PascalTDMA: a complex matrix needs a complex x");
    using Entry = std::conditional_t<complex, Scalar, Real>;
    return RowMatrix<Entry, Read<Entry, Lower>, Read<Entry, Diagonal>, Read<Entry, Upper>,
                     Read<Entry, Shift>>{.lower = a,
                                         .diagonal = b,
                                         .upper = c,
                                         .shift = lambda,
                                         .pinned = {},
                                         .is_shifted = is_shifted,
                                         .starts_lines = distribution_.starts_lines,
                                         .cyclic = distribution_.options.cyclic};
  }

  template <class Array>
  auto coefficients(const Array& array, const PerDimension& strides) const {
    static_assert(RealOrComplex<typename Array::non_const_value_type, Real>,
                  "PascalTDMA: a coefficient View must have the precision of x");
    return read_view<Exec>(array, traversal_, strides);
  }

  template <Number T>
  static auto constant(const T& number) {
    return Constant<InPrecisionOf<Scalar, T>>{read_number<Scalar>(number)};
  }

  template <class Form>
  auto diagonal(std::string_view what, const Form& form, Index ignored_row) const {
    if constexpr (View<Form>) {
      static_assert(suits_rank<Form, Rank>(),
                    "PascalTDMA: a coefficient View must have rank 1 or the rank of x");
      return coefficients(form, shape_.diagonal_strides(what, layout_of(form)));
    } else if constexpr (Number<Form>) {
      return constant(form);
    } else if constexpr (CallableOfRank<Form, Rank>) {
      Computed<InPrecisionOf<Scalar, CallResult<Form, Rank>>, Form, Rank> result{
          form, {}, {}, shape_.axis(), ignored_row};
      const PerDimension place_strides = traversal_.place_strides();
      for (int dimension = 0; dimension < Rank; ++dimension) {
        result.place_strides[dimension] = place_strides[dimension];
        result.extents[dimension] = shape_.extent(dimension);
      }
      return result;
    } else {
      static_assert(!is_a<Form, Shifted>,
                    "PascalTDMA: only the main diagonal can be shifted, and only once");
      static_assert(is_a<Form, Shifted>,
                    "PascalTDMA: a diagonal must be a number, a View, or a callable of x's "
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
          ViewOfRank<decltype(form.shift), Rank - 1>,
          "PascalTDMA::shifted: lambda must be a number, or a View of x's rank minus one");
      return coefficients(form.shift, shape_.per_line_strides("lambda", layout_of(form.shift)));
    }
  }

  template <class Marks>
  Stored<bool> marks(const Marks& singular) const {
    static_assert(ViewOfRank<Marks, Rank - 1>,
                  "PascalTDMA::pinned: singular must be a View of x's rank minus one");
    static_assert(std::same_as<typename Marks::non_const_value_type, bool>,
                  "PascalTDMA::pinned: singular must hold bool");
    return read_view<Exec>(singular, traversal_,
                           shape_.per_line_strides("singular", layout_of(singular)));
  }

  const Distribution& distribution_;
  const Shape& shape_;
  const Traversal& traversal_;
};

}  // namespace PascalTDMA::detail
