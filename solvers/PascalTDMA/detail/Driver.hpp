#pragma once

#include <PascalTDMA/detail/OwnRows.hpp>
#include <PascalTDMA/detail/PlanState.hpp>
#include <PascalTDMA/detail/factored/ReplayKernels.hpp>
#include <PascalTDMA/detail/ranks/NeighbourSolve.hpp>
#include <PascalTDMA/detail/ranks/RoutedSolve.hpp>
#include <PascalTDMA/detail/ranks/Vote.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace PascalTDMA::detail {

/// The five steps of PaScaL_TDMA, unless the plan's neighbours suffice.
template <class Exec, class Family, class System>
void solve_across_ranks(PlanState<Exec>& plan, const RoutedExchange<Exec>& exchange,
                        const Family& family, const System& system) {
  using Rows = OwnRows<Exec, Family, System>;
  const auto kernels = kernels_for<System>(family);
  const bool has_cells = system.lines > 0 && system.length > 0;
  const auto on_rows = [&](const char* phase, void (Rows::*sweep)(std::byte*) const) {
    if (!has_cells) return;
    const Kokkos::Profiling::ScopedRegion region(phase);
    (Rows(plan, family, system).*sweep)(exchange.held(0));
  };

  const bool has_decayed = plan.distribution.tries_neighbours() &&
                           (!has_cells || NeighbourSolve(plan, kernels, system).reduce());
  if (!has_decayed) on_rows("PascalTDMA::reduce", &Rows::reduce);
  const Verdict verdict =
      take_vote(plan, vote_for(is_factored<System>, Complex<typename System::Coef>), has_decayed);
  if (verdict == Verdict::stop) return;
  if (verdict == Verdict::neighbours_suffice) {
    plan.last_exchange = Exchange::neighbour;
    if (has_cells) NeighbourSolve(plan, kernels, system).find_ends();
    on_rows("PascalTDMA::reconstruct", &Rows::solve);
    return;
  }

  plan.last_exchange = plan.distribution.route;
  if (has_decayed) on_rows("PascalTDMA::reduce", &Rows::reduce);
  solve_rounds(plan, exchange, kernels, system);
  on_rows("PascalTDMA::reconstruct", &Rows::reconstruct);
}

template <class Exec, class System>
void solve_system(PlanState<Exec>& plan, const System& system) {
  plan.with_kernels([&](const auto& family) {
    if (plan.exchange) {
      solve_across_ranks(plan, *plan.exchange, family, system);
    } else if (system.lines > 0 && system.length > 0) {
      const Kokkos::Profiling::ScopedRegion region("PascalTDMA::local solve");
      OwnRows(plan, family, system).solve(nullptr);
    }
  });
}

}  // namespace PascalTDMA::detail
