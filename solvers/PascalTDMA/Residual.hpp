#pragma once

#include <PascalTDMA/Plan.hpp>

#include <PascalTDMA/detail/input/Arguments.hpp>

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

  return detail::PlanAccess::call(plan, "residual", [&](detail::PlanState& state) {
    return detail::run_residual(state, [&](detail::ArgumentReader& reader) {
      const detail::FormReader<Scalar, Exec, Field::rank(), Matrix> forms(reader);
      reader.field(detail::given_array<Exec>(x));
      forms.matrix(A);
      forms.rhs(rhs);
    });
  });
}

}  // namespace PascalTDMA
