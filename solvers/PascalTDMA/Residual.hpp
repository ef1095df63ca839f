#pragma once

#include <PascalTDMA/Plan.hpp>

#include <PascalTDMA/detail/input/FieldArguments.hpp>
#include <PascalTDMA/detail/input/MatrixArguments.hpp>

#include <tuple>

namespace PascalTDMA {

/// The worst line's max|rhs - A x| / (eps max(|a|+|b|+|c|) max|x|), which a good solve keeps below
/// 30; infinite if something is not finite. Collective, and the same on every rank. It waits for
/// the plan's work, and allocates a few words per line.
template <class Scalar, class Exec, class Matrix, class Rhs, class Field>
[[nodiscard]] double residual(const Plan<Scalar, Exec>& plan, const Matrix& A, const Rhs& rhs,
                              const Field& x) {
  static_assert(
      detail::Unfactored<Matrix>,
      "PascalTDMA::residual: A must be a Tridiagonal or the result of pinned, not Factors");
  static_assert(detail::FieldOf<Field, Scalar>,
                "PascalTDMA::residual: x must be a View of rank 1 to 4 of the plan's scalar type");
  static_assert(
      detail::FieldOf<Rhs, Scalar>,
      "PascalTDMA::residual: rhs must be a View of rank 1 to 4 of the plan's scalar type");
  return detail::PlanAccess::collective(plan, "residual", [&](const auto& state) {
    const auto [matrix, given, solution, traversal] = state.comm.together_value([&] {
      const detail::ArgumentReader reader(state.distribution, detail::layout_of(x));
      return std::tuple{detail::MatrixReader<Scalar, Exec, Field::rank()>(reader).read(A),
                        reader.field("rhs", detail::input_of<Exec>(rhs)),
                        reader.field("x", detail::input_of<Exec>(x)), reader.traversal()};
    });
    return detail::worst_residual(state, matrix, given, solution, traversal);
  });
}

}  // namespace PascalTDMA
