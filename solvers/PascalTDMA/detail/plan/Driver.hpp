#pragma once

// A solve without pivoting.

#include <PascalTDMA/detail/distributed/Agreement.hpp>
#include <PascalTDMA/detail/distributed/GroupSweeps.hpp>
#include <PascalTDMA/detail/distributed/NeighbourSolve.hpp>
#include <PascalTDMA/detail/distributed/RoundSolve.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// Puts the rows that many lines share in the plan's table, unless the system has one in the layout
/// that its kernel reads. That is this rank's own affair: it sends the same either way.
template <class Exec, class System>
void prepare_table(const PlanState<Exec>& plan, System& system) {
  if constexpr (has_tables<Exec, System>) {
    using Coef = typename System::Coef;
    const MatrixKind kind = kind_of(system.matrix);
    const bool pays =
        kind == MatrixKind::shared || (kind == MatrixKind::shifted && Teams<Exec>::exist);
    if (!pays || plan.table.size() == 0) return;
    const TableLayout layout =
        plan.template table_layout<Coef, typename System::Value, typename System::Cell>(
            system.rows_are_fastest);
    if (system.kind == kind && system.table.layout == layout) return;
    Arena arena(plan.table);
    system.kind = kind;
    system.table = RowTable<Coef>::in(arena, layout);
    if (kind == MatrixKind::shared) {
      factor_into(plan.exec(), system.matrix, system.length, system.table);
    } else {
      copy_into(plan.exec(), system.matrix, system.length, system.table);
    }
  }
}

/// The five steps of PaScaL_TDMA, unless the plan's neighbours suffice. `factors` may be null.
template <class Exec, class System>
void solve_across_ranks(PlanState<Exec>& plan, const System& system, const SolveKind& kind,
                        const FactorsOf<Exec>* factors) {
  const bool has_cells = system.lines > 0 && system.length > 0;
  const auto groups = factors ? plan.exchange->together() : plan.exchange->in_groups();
  const GroupSweeps sweeps(plan, system, groups, factors != nullptr);

  bool has_decayed = false;  // NOLINT(misc-const-correctness): set unless rows carry sums
  if constexpr (may_drop_couplings<System>) {
    has_decayed = plan.distribution.tries_neighbours() &&
                  (!has_cells || NeighbourSolve(plan, system).reduce(factors));
  }
  if (!has_decayed) sweeps.reduce(0);
  const Agreement agreement = agree_on_solve(plan, kind, has_decayed);
  if (agreement == Agreement::stop) return;
  if (agreement == Agreement::neighbours_suffice) {
    plan.last_exchange = Exchange::neighbour;
    if constexpr (may_drop_couplings<System>) {
      if (has_cells) NeighbourSolve(plan, system).solve();
    }
    plan.faults.share_failures(plan.exec(), plan.comm);
    return;
  }

  plan.last_exchange = plan.distribution.route;

  if (has_decayed) sweeps.reduce(0);
  for (Index group = 0; group < std::ssize(groups); ++group) {
    const RoundSolve<Exec, typename System::Coef, typename System::Value> rounds(
        plan, groups[group].rounds);
    if (groups.size() == 1) {
      rounds.solve(factors, {});
    } else {
      rounds.solve(factors, [&] {
        sweeps.reduce(group + 1);
        sweeps.reconstruct(group - 1);
      });
    }
  }
  sweeps.reconstruct(std::ssize(groups) - 1);
}

template <class Exec, class System>
void solve_system(PlanState<Exec>& plan, System system, const SolveKind& kind,
                  const FactorsOf<Exec>* factors) {
  if (plan.exchange) {
    {
      const auto phase = plan.enter(Phase::reduce);
      prepare_table(plan, system);
    }
    solve_across_ranks(plan, system, kind, factors);
  } else if (system.lines > 0 && system.length > 0) {
    const auto phase = plan.enter(Phase::local_solve);
    prepare_table(plan, system);
    plan.row_sweep(system, std::nullopt).solve(system, plan.row_levels());
  }
}

}  // namespace PascalTDMA::detail
