#pragma once

#include <PascalTDMA/Factors.hpp>
#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/input/Aliasing.hpp>
#include <PascalTDMA/detail/input/FieldArguments.hpp>
#include <PascalTDMA/detail/input/MatrixArguments.hpp>
#include <PascalTDMA/detail/plan/Precompiled.hpp>

#include <concepts>

namespace PascalTDMA {
namespace detail {

/// Returns read(); if that throws an Error, tells the other ranks first.
template <class Exec, class Read>
auto or_refuse(PlanState<Exec>& plan, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    refuse(plan, error.what());
  }
}

template <class Scalar, class Exec, class Matrix>
void solve_with_rows(PlanState<Exec>& plan, const Matrix& matrix, const Traversal& traversal,
                     const Fields<Scalar>& fields) {
  plan.template with_arithmetic<Scalar>([&]<class Value>() {
    dispatch_solve(plan, RowSystem<Matrix, Value>{matrix, fields}, traversal);
  });
}

template <class Scalar, class Exec>
void solve_with_factors(PlanState<Exec>& plan, const FactorState<Exec>& factors,
                        const Traversal& traversal, const Fields<Scalar>& fields) {
  plan.template with_arithmetic<Scalar>([&]<class Value>() {
    if (factors.complex) {
      dispatch_substitute<Scalar, Value>(plan, factors, traversal, fields);
    } else {
      dispatch_substitute<RealOf<Scalar>, Value>(plan, factors, traversal, fields);
    }
  });
}

template <int Rank, class Scalar, class Exec, Unfactored Matrix>
void solve_with(PlanState<Exec>& plan, const Matrix& A, const Traversal& traversal,
                const Fields<Scalar>& fields) {
  const MatrixReader<Scalar, Exec, Rank> reader(plan.distribution, traversal);
  solve_with_rows(plan, or_refuse(plan, [&] { return reader.read(A); }), traversal, fields);
}

template <int Rank, class Scalar, class Exec>
void solve_with(PlanState<Exec>& plan, const Factors<Scalar, Exec>& A, const Traversal& traversal,
                const Fields<Scalar>& fields) {
  const auto* const factors = or_refuse(plan, [&] { return &FactorsAccess::state(A, plan); });
  solve_with_factors(plan, *factors, traversal, fields);
}

}  // namespace detail

/// Solves A x = rhs on every line. `x` is a View, which may be `rhs` itself, or `into(...)`.
///
/// The work is queued on the plan's execution space instance. Across ranks the call is collective,
/// and blocks while it exchanges. Numerical failure is reported by `check`.
template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Rhs& rhs, const Target& x) {
  static_assert(detail::Unfactored<Matrix> || std::same_as<Matrix, Factors<Scalar, Exec>>,
                "PascalTDMA::solve: A must be a Tridiagonal, the result of pinned, or Factors of "
                "the plan's types");
  const auto& field = detail::field_of(x);
  using Field = std::remove_cvref_t<decltype(field)>;
  detail::require_field_types<Scalar, Exec, Rhs, Field>();

  auto& state = detail::PlanAccess::state(plan, "solve");
  const detail::Shape& shape = state.distribution.shape;
  const auto traversal = detail::or_refuse(state, [&] {
    detail::PlanAccess::require_usable(plan);
    return detail::Traversal(shape, shape.field_strides("x", detail::layout_of(field)));
  });
  const auto fields = detail::or_refuse(state, [&] {
    const auto checked = detail::read_fields<Scalar, Exec>(traversal, rhs, x);
    detail::require_no_aliasing(A, rhs, field);
    return checked;
  });
  detail::solve_with<Field::rank()>(state, A, traversal, fields);
}

/// In place: `x` holds the right-hand side before, and the solution after.
template <class Scalar, class Exec, class Matrix, class Field>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Field& x) {
  solve(plan, A, x, x);
}

}  // namespace PascalTDMA
