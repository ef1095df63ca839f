#pragma once

#include <PascalTDMA/Condition.hpp>
#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/detail/input/Arguments.hpp>

namespace PascalTDMA {

/// Estimates the condition number of every line, and gives the worst. A solve can lose as many
/// digits as that number has, so a line near 1 / epsilon is singular. The scales of the rows do not
/// count. Collective, and the same on every rank. It takes five solves, waits for them, and
/// allocates a copy of the matrix and of x.
template <class Scalar, class Exec, class Matrix>
[[nodiscard]] Condition condition(const Plan<Scalar, Exec>& plan, const Matrix& A) {
  static_assert(detail::Unfactored<Matrix>,
                "PascalTDMA::condition: A must be a matrix, such as a Tridiagonal, not Factors");

  static_assert(detail::suits_some_rank<Matrix>,
                "PascalTDMA::condition: the diagonals must be numbers, Views or callables that "
                "suit one field of rank 1 to 4");
  return detail::PlanAccess::call(plan, "condition", [&](detail::PlanState& state) {
    return detail::run_condition(state, [&](detail::ArgumentReader& reader) {
      detail::read_matrix<Scalar, Exec>(reader, A);
    });
  });
}

}  // namespace PascalTDMA
