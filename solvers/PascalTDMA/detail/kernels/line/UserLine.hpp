#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/array/Forms.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>

namespace PascalTDMA::detail {

/// A diagonal's entry in the precision of Real, and complex only if it is given so.
template <class Real, class Form>
KOKKOS_FORCEINLINE_FUNCTION auto line_entry(const Form& form, int row) {
  if constexpr (is_a<Form, Shifted>) {
    static_assert(Number<decltype(form.shift)>,
                  "PascalTDMA::shifted: on a single line, lambda must be a number");
    return line_entry<Real>(form.diagonal, row) + line_entry<Real>(form.shift, row);
  } else if constexpr (Number<Form>) {
    return convert<std::conditional_t<Complex<Form>, Kokkos::complex<Real>, Real>>(form);
  } else {
    static_assert(ViewOfRank<Form, 1> || CallableOfRank<Form, 1>,
                  "PascalTDMA: on a single line, a diagonal must be a number, a View of rank 1, or "
                  "a callable of the row");
    return line_entry<Real>(form(row), row);
  }
}

template <class Form>
KOKKOS_FORCEINLINE_FUNCTION bool has_rows(const Form& form, int rows) {
  if constexpr (is_a<Form, Shifted>) {
    return has_rows(form.diagonal, rows);
  } else if constexpr (View<Form>) {
    return form.extent_int(0) == rows;
  } else {
    return true;
  }
}

/// The arguments of team_solve and thread_solve, as rows.
template <class Matrix, class Rhs, class Target>
struct UserLine {
  using Field = std::remove_cvref_t<decltype(field_of(std::declval<Target>()))>;
  static_assert(ViewOfRank<Field, 1> && ViewOfRank<Rhs, 1>,
                "PascalTDMA: on a single line, x and rhs must be Views of rank 1");
  static_assert(is_a<Matrix, Tridiagonal>,
                "PascalTDMA: on a single line, A must be a Tridiagonal, or the result of pinned");

  using Value = typename Field::value_type;
  static_assert(FieldScalar<Value>,
                "PascalTDMA: x must hold float, double or a Kokkos::complex of either, not const");
  static_assert(std::same_as<typename Rhs::non_const_value_type, Value>,
                "PascalTDMA: rhs must hold the scalar type of x");

  using Real = RealOf<Value>;
  template <class Form>
  using EntryOf = decltype(line_entry<Real>(std::declval<Form>(), 0));
  static constexpr bool complex = Complex<EntryOf<decltype(Matrix::lower)>> ||
                                  Complex<EntryOf<decltype(Matrix::diagonal)>> ||
                                  Complex<EntryOf<decltype(Matrix::upper)>>;
  static_assert(Complex<Value> || !complex, "PascalTDMA: a complex matrix needs a complex x");
  using Coef = std::conditional_t<complex, Value, Real>;

  const Matrix& matrix;
  const Rhs& rhs;
  const Target& x;
  bool cyclic;
  bool pinned;

  KOKKOS_FUNCTION int rows() const { return field_of(x).extent_int(0); }

  /// A kernel cannot throw.
  KOKKOS_FUNCTION void require_equal_extents() const {
    if (has_rows(rhs, rows()) && has_rows(matrix.lower, rows()) &&
        has_rows(matrix.diagonal, rows()) && has_rows(matrix.upper, rows())) {
      return;
    }
    Kokkos::abort("PascalTDMA: rhs and the coefficient Views must have as many rows as x");
  }

  KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> row(int k) const {
    if (pinned && k == 0) return {Coef(0), Coef(1), Coef(0), Value(0)};
    return {cyclic || k > 0 ? Coef(line_entry<Real>(matrix.lower, k)) : Coef(0),
            Coef(line_entry<Real>(matrix.diagonal, k)),
            cyclic || k + 1 < rows() ? Coef(line_entry<Real>(matrix.upper, k)) : Coef(0), rhs(k)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int k, const Value& solution) const {
    if constexpr (is_a<Target, Into>) {
      static_assert(Complex<Value> || !(Complex<decltype(x.scale)> || Complex<decltype(x.keep)>),
                    "PascalTDMA::into: complex factors need a complex u");
      const Value scaled = line_entry<Real>(x.scale, k) * solution;
      const auto keep = line_entry<Real>(x.keep, k);
      x.field(k) = magnitude(keep) == 0 ? scaled : scaled + keep * x.field(k);
    } else {
      x(k) = solution;
    }
  }
};

template <class Matrix, class Rhs, class Target>
KOKKOS_FUNCTION auto user_line(const Matrix& A, const Rhs& rhs, const Target& x, bool cyclic,
                               bool pinned = false) {
  if constexpr (is_a<Matrix, Pinned>) {
    static_assert(std::same_as<decltype(A.singular), bool>,
                  "PascalTDMA::pinned: on a single line, singular must be a bool");
    return user_line(A.matrix, rhs, x, cyclic, A.singular);
  } else {
    const UserLine<Matrix, Rhs, Target> line{A, rhs, x, cyclic, pinned};
    line.require_equal_extents();
    return line;
  }
}

}  // namespace PascalTDMA::detail
