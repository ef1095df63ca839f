#pragma once

#include <PascalTDMA/Factors.hpp>
#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/input/MatrixArguments.hpp>
#include <PascalTDMA/detail/plan/Precompiled.hpp>

#include <concepts>
#include <tuple>

namespace PascalTDMA {

/// Solves A x = rhs on every line. `rhs` is a View, or a callable of x's indices that does not
/// read x. `x` is a View, which may be `rhs` itself, or `into(...)`.
///
/// The work is queued on the plan's execution space instance. Across ranks the call is collective,
/// and blocks while it exchanges. Numerical failure is reported by `check`.
template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Rhs& rhs, const Target& x) {
  static_assert(detail::Unfactored<Matrix> || std::same_as<Matrix, Factors<Scalar, Exec>>,
                "PascalTDMA::solve: A must be a matrix, such as a Tridiagonal, or Factors of the "
                "plan's types");
  using Field = std::remove_cvref_t<decltype(detail::field_of(x))>;
  detail::require_field_types<Scalar, Exec, Field>();

  auto& state = detail::PlanAccess::state(plan, "solve");
  detail::Evaluators evaluators;
  const auto read = [&] {
    detail::PlanAccess::require_usable(plan);
    detail::ArgumentReader reader(state.distribution, detail::layout_of(detail::field_of(x)));
    const auto output = detail::read_output<Scalar>(reader, x);
    const auto with_fields = [&](const auto& matrix, const detail::Bounds& bounds) {
      const auto given = detail::read_rhs<Scalar, Exec, Field::rank(), detail::AllowedRows<Matrix>>(
          reader, rhs, bounds, evaluators);
      return std::tuple(matrix, reader.traversal(),
                        detail::fields_of(reader.traversal(), given, output));
    };
    if constexpr (detail::Unfactored<Matrix>) {
      const auto matrix =
          detail::MatrixReader<Scalar, Exec, Field::rank()>(reader, evaluators).read(A);
      return with_fields(matrix, matrix.bounds);
    } else {
      const auto& factors = detail::FactorsAccess::state(A, state);
      return with_fields(&factors,
                         factors.snapshot.bounds(factors.storage.data(), reader.traversal()));
    }
  };
  state.comm.or_abort([&] {
    const auto [matrix, traversal, fields] = detail::or_refuse(state, read);
    if constexpr (detail::Unfactored<Matrix>) {
      detail::solve_with_matrix<detail::known_form<Matrix>>(state, matrix, traversal, fields);
    } else {
      detail::solve_with_factors(state, *matrix, traversal, fields);
    }
  });
}

/// In place: `x` holds the right-hand side before, and the solution after.
template <class Scalar, class Exec, class Matrix, class Field>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Field& x) {
  solve(plan, A, x, x);
}

}  // namespace PascalTDMA
