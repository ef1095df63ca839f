#pragma once

#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/detail/diagnostics/ResidualDriver.hpp>
#include <PascalTDMA/detail/input/FieldArguments.hpp>
#include <PascalTDMA/detail/input/MatrixArguments.hpp>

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
  const auto& state = detail::PlanAccess::state(plan, "residual");
  const detail::Shape& shape = state.distribution.shape;
  const auto read = [&] {
    const detail::PerDimension strides = shape.field_strides("x", detail::layout_of(x));
    const detail::Traversal traversal(shape, strides);
    return detail::SolvedRows{
        detail::MatrixReader<Scalar, Exec, Field::rank()>(state.distribution, traversal).read(A),
        detail::read_view<Exec>(rhs, traversal, shape.field_strides("rhs", detail::layout_of(rhs))),
        detail::read_view<Exec>(x, traversal, strides), traversal};
  };
  try {
    state.comm.together([&] {
      detail::PlanAccess::require_usable(plan);
      read();
    });
    return detail::worst_residual(state, read());
  } catch (const Error& error) {
    detail::fail("residual: ", error.what());
  }
}

}  // namespace PascalTDMA
