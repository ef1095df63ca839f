#pragma once

#include <PascalTDMA/detail/distributed/Agreement.hpp>
#include <PascalTDMA/detail/distributed/GroupSweeps.hpp>
#include <PascalTDMA/detail/distributed/NeighbourSolve.hpp>
#include <PascalTDMA/detail/distributed/RoundSolve.hpp>
#include <PascalTDMA/detail/factors/SubstituteKernels.hpp>
#include <PascalTDMA/detail/plan/LocalSolve.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The five steps of PaScaL_TDMA, unless the plan's neighbours suffice.
template <class Exec, class Family, class System>
void solve_across_ranks(PlanState<Exec>& plan, const Family& family, const System& system) {
  const auto kernels = kernels_for<System>(family);
  const bool has_cells = system.lines > 0 && system.length > 0;
  // Factors hold the reduced systems of the Rounds of all lines.
  const auto groups = is_factored<System> ? plan.exchange->together() : plan.exchange->in_groups();
  const GroupSweeps sweeps(plan, family, system, groups);

  const bool has_decayed = plan.distribution.tries_neighbours() &&
                           (!has_cells || NeighbourSolve(plan, kernels, system).reduce());
  if (!has_decayed) sweeps.reduce(0);
  const Agreement agreement = agree_on_solve(
      plan, solve_kind(is_factored<System>, Complex<typename System::Coef>), has_decayed);
  if (agreement == Agreement::stop) return;
  if (agreement == Agreement::neighbours_suffice) {
    plan.last_exchange = Exchange::neighbour;
    if (!has_cells) return;
    NeighbourSolve(plan, kernels, system).find_ends();
    const auto phase = plan.enter(Phase::reconstruct);
    LocalSolve(plan, family, system).solve(plan.exchange->held(0));
    return;
  }

  plan.last_exchange = plan.distribution.route;
  if (has_decayed) sweeps.reduce(0);
  for (Index group = 0; group < std::ssize(groups); ++group) {
    solve_rounds(plan, groups[group].route, kernels, system, [&] {
      sweeps.reduce(group + 1);
      sweeps.reconstruct(group - 1);
    });
  }
  sweeps.reconstruct(std::ssize(groups) - 1);
}

template <class Exec, class System>
void solve_system(PlanState<Exec>& plan, const System& system) {
  plan.with_kernels([&](const auto& family) {
    if (plan.exchange) {
      solve_across_ranks(plan, family, system);
    } else if (system.lines > 0 && system.length > 0) {
      const auto phase = plan.enter(Phase::local_solve);
      LocalSolve(plan, family, system).solve(nullptr);
    }
  });
}

}  // namespace PascalTDMA::detail
