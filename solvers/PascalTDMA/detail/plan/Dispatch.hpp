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
  solve_system(plan, system);
}

template <class Value, class Exec, class Matrix>
void dispatch_factor(PlanState<Exec>& plan, const Matrix& matrix, FactorState<Exec>& factors) {
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::factor");
  factors.distribution = plan.distribution;
  factors.complex = Complex<typename Matrix::Entry>;
  if constexpr (has_band_lu) {
    if (plan.bands) return factor_pivoted<Value>(plan, *plan.bands, matrix, factors);
  }
  factor_matrix<Value>(plan, matrix, factors);
}

template <class Entry, class Value, class Exec>
void dispatch_substitute(PlanState<Exec>& plan, const FactorState<Exec>& factors,
                         const Traversal& traversal,
                         const Fields<InPrecisionOf<Entry, Value>>& fields) {
  if constexpr (has_band_lu) {
    if (plan.bands)
      return solve_with_bands<Entry, Value>(plan, *plan.bands, factors, traversal, fields);
  }
  solve_system(plan, factors.template system<Entry, Value>(traversal, fields));
}

}  // namespace PascalTDMA::detail
