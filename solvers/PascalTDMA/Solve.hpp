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

/// Solves A x = rhs on every line. `x` is a View, which may be `rhs` itself, or `into(...)`.
///
/// The work is queued on the plan's execution space instance. Across ranks the call is collective,
/// and blocks while it exchanges. Numerical failure is reported by `check`.
template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Rhs& rhs, const Target& x) {
  static_assert(detail::Unfactored<Matrix> || std::same_as<Matrix, Factors<Scalar, Exec>>,
                "PascalTDMA::solve: A must be a Tridiagonal, the result of pinned, or Factors of "
                "the plan's types");
  using Field = std::remove_cvref_t<decltype(detail::field_of(x))>;
  detail::require_field_types<Scalar, Exec, Rhs, Field>();

  auto& state = detail::PlanAccess::state(plan, "solve");
  const auto read = [&] {
    detail::PlanAccess::require_usable(plan);
    detail::ArgumentReader reader(state.distribution, detail::layout_of(detail::field_of(x)));
    const auto fields = detail::read_fields<Scalar, Exec>(reader, rhs, x);
    if constexpr (detail::Unfactored<Matrix>) {
      // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): a solve's arguments are copies
      return std::tuple(detail::MatrixReader<Scalar, Exec, Field::rank()>(reader).read(A),
                        reader.traversal(), fields);
    } else {
      return std::tuple(&detail::FactorsAccess::state(A, state), reader.traversal(), fields);
    }
  };
  state.comm.or_abort([&] {
    const auto [matrix, traversal, fields] = detail::or_refuse(state, read);
    if constexpr (detail::Unfactored<Matrix>) {
      detail::solve_with_matrix(state, matrix, traversal, fields);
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
