#pragma once

#include <PascalTDMA/Condition.hpp>
#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/detail/input/Arguments.hpp>
#include <PascalTDMA/detail/plan/Precompiled.hpp>

namespace PascalTDMA {

/// Estimates the condition number of every line, and gives the worst. A solve can lose as many
/// digits as that number has, so a line near 1 / epsilon is singular. The scales of the rows do not
/// count. Collective, and the same on every rank. It takes five solves, waits for them, and
/// allocates four words per cell.
template <class Scalar, class Exec, class Matrix>
[[nodiscard]] Condition condition(const Plan<Scalar, Exec>& plan, const Matrix& A) {
  static_assert(detail::Unfactored<Matrix>,
                "PascalTDMA::condition: A must be a matrix, such as a Tridiagonal, not Factors");
  static_assert(!detail::Structured<Matrix>, "PascalTDMA::condition: A must be tridiagonal");
  static_assert(detail::suits_some_rank<Matrix>,
                "PascalTDMA::condition: the diagonals must be numbers, Views or callables that "
                "suit one field of rank 1 to 4");
  Condition worst;
  detail::PlanAccess::collective(plan, "condition", [&](auto& state) {
    detail::with_matrix<Scalar, Exec>(
        state.distribution, state.comm, A, [] {},
        [&](const auto& matrix) { worst = detail::worst_condition<Scalar>(state, matrix); });
  });
  return worst;
}

}  // namespace PascalTDMA
