#pragma once

// Sends a call whose arguments have been read to the driver that its plan's options ask for.
// Arithmetic is on Value.

#include <PascalTDMA/detail/factors/FactorDriver.hpp>
#include <PascalTDMA/detail/pivoting/PivotedDriver.hpp>
#include <PascalTDMA/detail/plan/Driver.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace PascalTDMA::detail {

template <class Exec, class System>
void dispatch_solve(PlanState<Exec>& plan, const System& system,
                    [[maybe_unused]] const Traversal& traversal) {
  if constexpr (has_band_lu) {
    if (plan.bands) return solve_pivoted(plan, *plan.bands, system, traversal);
  }
  solve_system(plan, system, nullptr);
}

template <class Value, class Exec, class Matrix>
void dispatch_factor(PlanState<Exec>& plan, const Matrix& matrix, FactorsOf<Exec>& factors) {
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::factor");
  const Shape& shape = plan.distribution.shape;
  const MatrixForm form =
      agree_on(form_of(matrix, Traversal(shape, plan.distribution.strides)), shape, plan.comm);
  factors.distribution = plan.distribution;
  factors.identity = new_factor_identity(plan.comm);
  factors.complex = form.complex;
  if constexpr (has_band_lu) {
    if (plan.bands) return factor_pivoted<Value>(plan, *plan.bands, matrix, form, factors);
  }
  factor_matrix<Value>(plan, matrix, form, factors);
}

template <class Entry, class Value, class Exec>
void dispatch_factored(PlanState<Exec>& plan, const FactorsOf<Exec>& factors,
                       const Traversal& traversal,
                       const Fields<InPrecisionOf<Entry, Value>>& fields) {
  factors.order->before_read(plan.instance);
  if constexpr (has_band_lu) {
    if (plan.bands)
      return solve_with_bands<Entry, Value>(plan, *plan.bands, factors, traversal, fields);
  }
  solve_system(plan, factors.template system<UniformSystem<Exec, Entry, Value>>(traversal, fields),
               &factors);
}

/// The calls below are collective, and take the arguments that an ArgumentReader gives.
template <class Scalar, class Exec, class Matrix>
void solve_with_matrix(PlanState<Exec>& plan, const Matrix& matrix, const Traversal& traversal,
                       const Fields<Scalar>& fields) {
  plan.template with_arithmetic<Scalar>([&]<class Value>() {
    dispatch_solve(plan, RowSystem<Matrix, Value>{fields, matrix}, traversal);
  });
}

template <class Scalar, class Exec>
void solve_with_factors(PlanState<Exec>& plan, const FactorsOf<Exec>& factors,
                        const Traversal& traversal, const Fields<Scalar>& fields) {
  plan.template with_arithmetic<Scalar>([&]<class Value>() {
    if (factors.complex) {
      dispatch_factored<Scalar, Value>(plan, factors, traversal, fields);
    } else {
      dispatch_factored<RealOf<Scalar>, Value>(plan, factors, traversal, fields);
    }
  });
}

/// `factors` is a copy that shares the storage, so a refusal leaves the old ones alone.
template <class Scalar, class Exec, class Matrix>
FactorsOf<Exec> factored(PlanState<Exec>& plan, const Matrix& matrix, FactorsOf<Exec> factors) {
  plan.template with_arithmetic<Scalar>(
      [&]<class Value>() { dispatch_factor<Value>(plan, matrix, factors); });
  return factors;
}

}  // namespace PascalTDMA::detail
