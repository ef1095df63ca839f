#pragma once

#include <PascalTDMA/Plan.hpp>

#include <PascalTDMA/detail/input/Arguments.hpp>
#include <PascalTDMA/detail/input/FieldArguments.hpp>
#include <PascalTDMA/detail/input/Slabs.hpp>
#include <PascalTDMA/detail/structured/StructuredArguments.hpp>
#include <PascalTDMA/detail/structured/StructuredSolver.hpp>

#include <tuple>

namespace PascalTDMA {

/// The worst line's max|rhs - A x| / (eps max(a row's sum of |A|) max|x|), which a good solve keeps
/// below 30; infinite if something is not finite. Collective, and the same on every rank. It waits
/// for the plan's work, and allocates a few words per line.
template <class Scalar, class Exec, class Matrix, class Rhs, class Field>
[[nodiscard]] double residual(const Plan<Scalar, Exec>& plan, const Matrix& A, const Rhs& rhs,
                              const Field& x) {
  static_assert(detail::Unfactored<Matrix>,
                "PascalTDMA::residual: A must be a matrix, such as a Tridiagonal, not Factors");
  static_assert(detail::FieldOf<Field, Scalar>,
                "PascalTDMA::residual: x must be a View of rank 1 to 4 of the plan's scalar type");

  return detail::PlanAccess::collective(plan, "residual", [&](auto& state) {
    if constexpr (detail::Structured<Matrix>) {
      const auto [call, solution] = state.comm.together_value([&] {
        auto reader =
            detail::StructuredReader<Exec, Scalar>::by_number(state, detail::structure_of<Matrix>);
        const auto cells = reader.field("x", detail::input_of<Exec>(x));
        detail::read_structured<Field::rank()>(reader, A);
        detail::read_structured_rhs<Field::rank(), detail::SameRows>(reader, rhs);
        return std::tuple{detail::reserve_slabs(state, reader.call), cells};
      });
      return detail::structured_residual(state, call, solution);
    } else {
      detail::Evaluators evaluators;
      const auto [matrix, given, solution, traversal] = state.comm.together_value([&] {
        const detail::ArgumentReader reader(state.distribution, detail::layout_of(x));
        const auto rows =
            detail::MatrixReader<Scalar, Exec, Field::rank()>(reader, evaluators).read(A);
        return std::tuple{
            rows,
            detail::read_rhs<Scalar, Exec, Field::rank(), detail::AllowedRows<Matrix>>(
                reader, rhs, rows.bounds, evaluators),
            reader.field("x", detail::input_of<Exec>(x)), reader.traversal()};
      });
      return detail::worst_residual(state, matrix, given, solution, traversal);
    }
  });
}

}  // namespace PascalTDMA
