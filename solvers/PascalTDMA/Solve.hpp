#pragma once

#include <PascalTDMA/Factors.hpp>
#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/plan/SolveArguments.hpp>

#include <concepts>

namespace PascalTDMA {

/// Solves A x = rhs on every line. `rhs` is a View, or a callable of x's indices. `x` is a View,
/// which may be `rhs` itself, or `into(...)`.
///
/// The work is queued on the plan's execution space instance. Across ranks the call is collective,
/// and blocks while it exchanges, unless the transport is nccl. Numerical failure is reported by
/// `check`.
template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Rhs& rhs, const Target& x) {
  static_assert(detail::Unfactored<Matrix> || std::same_as<Matrix, Factors<Scalar, Exec>>,
                "PascalTDMA::solve: A must be a matrix, such as a Tridiagonal, or Factors of the "
                "plan's types");
  using Field = std::remove_cvref_t<decltype(detail::field_of(x))>;
  detail::require_field_types<Scalar, Exec, Field>();

  const detail::FactorState* const factors = detail::FactorsAccess::state(A);
  detail::run_solve(detail::PlanAccess::state(plan, "solve"), factors,
                    [&](detail::ArgumentReader& reader) {
                      detail::read_solve<Scalar, Exec>(reader, A, factors, rhs, x);
                    });
}

/// In place: `x` holds the right-hand side before, and the solution after.
template <class Scalar, class Exec, class Matrix, class Field>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Field& x) {
  solve(plan, A, x, x);
}

}  // namespace PascalTDMA
