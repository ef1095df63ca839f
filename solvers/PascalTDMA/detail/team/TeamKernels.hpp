#pragma once

#include <PascalTDMA/detail/Interface.hpp>
#include <PascalTDMA/detail/team/TeamKernel.hpp>
#include <PascalTDMA/detail/team/TeamShape.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// Chooses and launches the GPU's kernels.
template <class Exec>
struct TeamKernels {
  Exec exec;
  Tuning tuning;
  Mailboxes mail;

  template <class System>
  TeamShape shape(Index lines, Index length, bool rows_are_fastest, bool one_pass) const {
    TeamLimits limits =
        rows_are_fastest ? TeamBudget<System, true>::limits : TeamBudget<System, false>::limits;
    if (!runs_on_host<Exec> && !starts_teams_in_order<Exec>) limits.links = false;
    return choose_team_shape(lines, length, one_pass, limits, exec.concurrency(), tuning);
  }

  /// The bytes of letters that Mailboxes needs for one pass in either layout.
  template <class System>
  Index mail_bytes(Index lines, Index length) const {
    Index chunks = 0;
    for (const bool rows_are_fastest : {false, true}) {
      const TeamShape teams = shape<System>(lines, length, rows_are_fastest, true);
      if (teams.linked) chunks = std::max(chunks, teams.chunks);
    }
    return lines * chunks * Index{sizeof(typename System::Reduced::Summary)};
  }

  template <class System, class Coef, class Value>
  void run(const System& system, const EliminationPass<Coef, Value>& pass,
           const TeamShape& shape) const {
    if constexpr (!is_interface<System>) {
      if (system.rows_are_fastest) {
        TeamKernel<Exec, System, true>::launch(exec, system, pass, shape, mail);
        return;
      }
    }
    TeamKernel<Exec, System, false>::launch(exec, system, pass, shape, mail);
  }
};

}  // namespace PascalTDMA::detail
