#pragma once

#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/Arguments.hpp>
#include <PascalTDMA/detail/Driver.hpp>

#include <concepts>

namespace PascalTDMA {
namespace detail {

template <class Target>
const auto& field_of(const Target& target) {
  if constexpr (is_a<Target, Into>) {
    return target.field;
  } else {
    return target;
  }
}

template <class Scalar, class Exec, class Matrix, class Rhs, class Field>
constexpr void require_solve_types() {
  static_assert(is_a<Matrix, Tridiagonal> || is_a<Matrix, Pinned>,
                "PascalTDMA::solve: A must be a Tridiagonal, or the result of pinned");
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

}  // namespace detail

/// Solves A x = rhs on every line. `x` is a View, which may be `rhs` itself, or `into(...)`.
///
/// The work is queued on the plan's execution space instance. Across ranks the call is collective,
/// and blocks while it exchanges. Numerical failure is reported by `check`.
template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Rhs& rhs, const Target& x) {
  const auto& field = detail::field_of(x);
  using Field = std::remove_cvref_t<decltype(field)>;
  detail::require_solve_types<Scalar, Exec, Matrix, Rhs, Field>();

  auto& state = detail::PlanAccess::state(plan, "solve");
  const auto read_arguments = [&] {
    try {
      return detail::ArgumentReader<Scalar, Exec, Field::rank()>(state.distribution, field)
          .system(A, rhs, x);
    } catch (const Error& error) {
      detail::refuse(state, error.what());
    }
  };
  detail::solve_system(state, read_arguments());
}

/// In place: `x` holds the right-hand side before, and the solution after.
template <class Scalar, class Exec, class Matrix, class Field>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Field& x) {
  solve(plan, A, x, x);
}

}  // namespace PascalTDMA
