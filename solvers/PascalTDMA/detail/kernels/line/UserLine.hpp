#pragma once

#include <PascalTDMA/detail/algebra/RowSums.hpp>
#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/input/LineEnds.hpp>
#include <PascalTDMA/detail/numbers/FloatBits.hpp>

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

/// The arguments of team_solve and thread_solve, as rows. These count from the first that is
/// solved.
template <class Matrix, class Rhs, class Target>
class UserLine {
  using Field = std::remove_cvref_t<decltype(field_of(std::declval<Target>()))>;
  static_assert(
      ViewOfRank<Field, 1> || ViewOfRank<Field, 2>,
      "PascalTDMA: on a single line, x must be a View of rank 1, or of rank 2 for tracers");
  static_assert(Unfactored<Matrix>,
                "PascalTDMA: on a single line, A must be a matrix, such as a Tridiagonal");
  static constexpr int rank = Field::rank();
  static constexpr bool diffuses = count_of<Diffusion, Matrix> > 0;
  static constexpr bool transposes = count_of<Transposed, Matrix> % 2 == 1;
  static_assert(!diffuses || !transposes, "PascalTDMA: a Diffusion cannot be transposed");
  static_assert(structure_of<Matrix> == Structure::tridiagonal,
                "PascalTDMA: on a single line, A must be tridiagonal");

 public:
  using Cell = typename Field::value_type;
  static_assert(FieldScalar<Cell>,
                "PascalTDMA: x must hold float, double or a Kokkos::complex of either, not const");
  using Real = RealOf<Cell>;
  static constexpr bool complex = has_complex_entries<Matrix, 1>();
  static_assert(Complex<Cell> || !complex, "PascalTDMA: a complex matrix needs a complex x");
  static_assert(!diffuses || !complex, "PascalTDMA::Diffusion: mass, below and above must be real");
  using Coef = std::conditional_t<complex, Cell, Real>;
  template <class T>
  using InAlgebra = std::conditional_t<diffuses, WithSum<T>, T>;
  using Value = InAlgebra<Cell>;
  static constexpr bool may_have_tracers = rank == 2;

  KOKKOS_FUNCTION UserLine(const Matrix& A, const Rhs& rhs, const Target& x, bool cyclic)
      : given_(diagonals_of(A)),
        rhs_(rhs),
        x_(x),
        end_(field_of(x).extent_int(0)),
        cyclic_(cyclic) {
    require_sensible_adaptors(A);
    require_equal_extents();
    read_adaptors(A);
  }

  /// A line whose bounds do not fit has no rows.
  KOKKOS_FUNCTION bool has_good_bounds() const { return has_good_bounds_; }
  KOKKOS_FUNCTION int rows() const { return end_ - begin_; }
  KOKKOS_FUNCTION int tracers() const { return rank == 2 ? field_of(x_).extent_int(rank - 1) : 1; }
  KOKKOS_FUNCTION bool is_cyclic() const { return cyclic_; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Row<Coef, InAlgebra<T>> row(int k, const T& d) const {
    if (is_pinned(k)) return in_algebra<InAlgebra<T>, Coef>({Coef(0), Coef(1), Coef(0), d});
    const auto entry = [&](const auto& form, int row) {
      return Coef(line_entry<Real>(form, begin_ + row));
    };
    Row<Coef, T> given{Coef(0), entry(diagonal(), k), Coef(0), d};
    if (cyclic_ || k > 0) {
      given.a = transposes ? entry(upper(), (k > 0 ? k : rows()) - 1) : entry(lower(), k);
    }
    if (cyclic_ || k + 1 < rows()) {
      given.c = transposes ? entry(lower(), k + 1 < rows() ? k + 1 : 0) : entry(upper(), k);
    }
    return in_algebra<InAlgebra<T>, Coef>(given);
  }

  KOKKOS_FORCEINLINE_FUNCTION Cell rhs(int k, int tracer) const {
    return is_pinned(k) ? Cell(0) : convert<Cell>(cell(rhs_, k, tracer));
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int k, int tracer, const Cell& solution) const {
    Cell& place = cell(field_of(x_), k, tracer);
    if constexpr (is_a<Target, Into>) {
      static_assert(Complex<Cell> || !(Complex<decltype(x_.scale)> || Complex<decltype(x_.keep)>),
                    "PascalTDMA::into: complex factors need a complex u");
      const Cell scaled = line_entry<Real>(x_.scale, k) * solution;
      const auto keep = line_entry<Real>(x_.keep, k);
      place = magnitude(keep) == 0 ? scaled : scaled + keep * place;
    } else {
      place = solution;
    }
  }

  /// `index` counts the cells of all tracers.
  KOKKOS_FORCEINLINE_FUNCTION void spoil(int index) const {
    cell(field_of(x_), index / tracers(), index % tracers()) = not_a_number<Cell>();
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION const auto& lower() const { return given_.template get<0>(); }
  KOKKOS_FORCEINLINE_FUNCTION const auto& diagonal() const { return given_.template get<1>(); }
  KOKKOS_FORCEINLINE_FUNCTION const auto& upper() const { return given_.template get<2>(); }

  KOKKOS_FORCEINLINE_FUNCTION bool is_pinned(int k) const {
    return count_of<Pinned, Matrix> > 0 && is_singular_ && k == (pins_last_ ? rows() - 1 : 0);
  }

  template <class Array>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) cell(const Array& array, int k,
                                                  [[maybe_unused]] int tracer) const {
    if constexpr (rank == 1) {
      return array(begin_ + k);
    } else {
      return array(begin_ + k, tracer);
    }
  }

  /// A kernel cannot throw.
  KOKKOS_FUNCTION void require_equal_extents() const {
    if constexpr (View<Rhs>) {
      static_assert(ViewOfRank<Rhs, rank>, "PascalTDMA: rhs must have the rank of x");
      static_assert(std::same_as<typename Rhs::non_const_value_type, Cell>,
                    "PascalTDMA: rhs must hold the scalar type of x");
      if (rank == 2 && rhs_.extent_int(rank - 1) != tracers())
        Kokkos::abort("PascalTDMA: rhs must have as many tracers as x");
    } else {
      static_assert(
          CallableOfRank<Rhs, rank>,
          "PascalTDMA: rhs must be a View, or a callable of x's indices that returns a number");
      static_assert(Complex<Cell> || !Complex<CallResult<Rhs, rank>>,
                    "PascalTDMA: a complex rhs needs a complex x");
    }
    if (has_rows(rhs_, end_) && has_rows(lower(), end_) && has_rows(diagonal(), end_) &&
        has_rows(upper(), end_)) {
      return;
    }
    Kokkos::abort("PascalTDMA: rhs and the coefficient Views must have as many rows as x");
  }

  template <class Form>
  KOKKOS_FUNCTION void read_adaptors(const Form& A) {
    if constexpr (is_a<Form, Pinned>) {
      pins_last_ = A.pin == Pin::last_row;
      if constexpr (std::same_as<decltype(A.singular), ZeroShift>) {
        is_singular_ = size_is_zero(line_entry<Real>(diagonal().shift, 0));
      } else {
        static_assert(
            std::same_as<decltype(A.singular), bool>,
            "PascalTDMA::pinned: on a single line, singular must be a bool or ZeroShift()");
        is_singular_ = A.singular;
      }
    } else if constexpr (is_a<Form, Ragged>) {
      static_assert(Integer<decltype(A.begin)> && Integer<decltype(A.end)>,
                    "PascalTDMA::ragged: on a single line, the bounds must be integers");
      const RowRange own{static_cast<Index>(A.begin), static_cast<Index>(A.end)};
      has_good_bounds_ = Bounds::fit(own, {end_, {0, end_}});
      begin_ = has_good_bounds_ ? static_cast<int>(own.begin) : 0;
      end_ = has_good_bounds_ ? static_cast<int>(own.end) : 0;
      cyclic_ = false;
    }
    if constexpr (Adaptor<Form>) read_adaptors(A.matrix);
  }

  DiagonalsOf<Matrix> given_;
  const Rhs& rhs_;
  const Target& x_;
  int begin_ = 0;
  int end_;
  bool cyclic_;
  bool has_good_bounds_ = true;
  bool is_singular_ = false;
  bool pins_last_ = false;
};

}  // namespace PascalTDMA::detail
