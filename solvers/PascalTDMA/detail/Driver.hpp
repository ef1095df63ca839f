#pragma once

#include <PascalTDMA/detail/Levels.hpp>
#include <PascalTDMA/detail/PlanState.hpp>
#include <PascalTDMA/detail/factored/ReplayKernels.hpp>
#include <PascalTDMA/detail/ranks/NeighbourSolve.hpp>
#include <PascalTDMA/detail/ranks/RoutedSolve.hpp>
#include <PascalTDMA/detail/ranks/Vote.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace PascalTDMA::detail {

/// The five steps of PaScaL_TDMA, unless the plan's neighbours suffice.
template <class Exec, class Kernels, class System>
void solve_across_ranks(PlanState<typename System::Value, Exec>& plan,
                        const RoutedExchange<Exec>& exchange, const Kernels& kernels,
                        const System& system) {
  const bool has_cells = system.lines > 0 && system.length > 0;
  const auto on_rows = [&](const char* phase, const auto& work) {
    if (!has_cells) return;
    const Kokkos::Profiling::ScopedRegion region(phase);
    work(plan.template row_sweep<System>(kernels, system, exchange.held(0)));
  };
  const auto reduce = [&] {
    on_rows("PascalTDMA::reduce",
            [&](const auto& rows) { rows.reduce(system, plan.row_levels()); });
  };

  const bool has_decayed = plan.distribution.tries_neighbours() &&
                           (!has_cells || NeighbourSolve(plan, kernels, system).reduce());
  if (!has_decayed) reduce();
  const Verdict verdict = take_vote(plan, vote_for<System>(), has_decayed);
  if (verdict == Verdict::stop) return;
  if (verdict == Verdict::neighbours_suffice) {
    plan.last_exchange = Exchange::neighbour;
    if (has_cells) NeighbourSolve(plan, kernels, system).finish();
    return;
  }

  plan.last_exchange = plan.distribution.route;
  if (has_decayed) reduce();
  solve_rounds(plan, exchange, kernels, system);
  on_rows("PascalTDMA::reconstruct",
          [&](const auto& rows) { rows.reconstruct(system, plan.row_levels()); });
}

template <class Exec, class System>
void solve_system(PlanState<typename System::Value, Exec>& plan, const System& system) {
  plan.with_kernels([&](const auto& family) {
    const auto kernels = kernels_for<System>(family);
    if (plan.exchange) {
      solve_across_ranks(plan, *plan.exchange, kernels, system);
    } else if (system.lines > 0 && system.length > 0) {
      const Kokkos::Profiling::ScopedRegion region("PascalTDMA::local solve");
      plan.template row_sweep<System>(kernels, system, nullptr).solve(system, plan.row_levels());
    }
  });
}

}  // namespace PascalTDMA::detail
