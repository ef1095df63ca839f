#pragma once

#include <PascalTDMA/detail/Interface.hpp>
#include <PascalTDMA/detail/team/TeamKernel.hpp>
#include <PascalTDMA/detail/team/TeamShape.hpp>

#include <type_traits>

namespace PascalTDMA::detail {

/// Chooses and launches the GPU's kernels.
template <class Exec>
struct TeamKernels {
  Exec exec;
  Tuning tuning;

  template <class System>
  TeamShape shape(Index lines, Index length, bool rows_are_fastest, bool one_pass) const {
    const TeamLimits limits =
        rows_are_fastest ? TeamBudget<System, true>::limits : TeamBudget<System, false>::limits;
    return choose_team_shape(lines, length, one_pass, limits, exec.concurrency(), tuning);
  }

  template <class System, class Coef, class Value>
  void run(const System& system, const EliminationPass<Coef, Value>& pass,
           const TeamShape& shape) const {
    if constexpr (!is_interface<System>) {
      if (system.rows_are_fastest) {
        TeamKernel<Exec, System, true>::launch(exec, system, pass, shape);
        return;
      }
    }
    TeamKernel<Exec, System, false>::launch(exec, system, pass, shape);
  }
};

}  // namespace PascalTDMA::detail
