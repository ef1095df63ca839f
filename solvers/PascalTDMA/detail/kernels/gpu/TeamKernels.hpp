#pragma once

#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamKernel.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamShape.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>

#include <algorithm>
#include <optional>

namespace PascalTDMA::detail {

/// Chooses and launches the GPU's kernels.
template <class Exec>
struct TeamKernels {
  Exec exec;
  Tuning tuning;
  TeamLinks mail;
  std::optional<Share> part;  ///< the lines that are swept, if not all

  template <class System>
  TeamShape shape(Index lines, Index length, bool rows_are_fastest, bool one_pass) const {
    TeamLimits limits =
        rows_are_fastest ? TeamBudget<System, true>::limits : TeamBudget<System, false>::limits;
    if (!runs_on_host<Exec> && !starts_teams_in_order<Exec>) limits.links = false;
    return choose_team_shape(lines, length, one_pass, limits, exec.concurrency(), tuning);
  }

  /// The bytes of letters that TeamLinks needs for one pass in either layout.
  template <class System>
  Index mail_bytes(Index lines, Index length) const {
    Index chunks = 0;
    for (const bool rows_are_fastest : {false, true}) {
      const TeamShape teams = shape<System>(lines, length, rows_are_fastest, true);
      if (teams.linked) chunks = std::max(chunks, teams.chunks);
    }
    return lines * chunks * Index{sizeof(typename System::Reduced::Summary)};
  }

  template <class System>
  void keep_to_part(System& system, TeamShape& shape) const {
    if (!part) return;
    shape.first_line = part->first;
    shape.groups = divide_up(part->count, shape.lanes);
    system.lines = part->first + part->count;
  }

  template <class System, class Coef, class Value>
  void run(System system, const EliminationPass<Coef, Value>& pass, TeamShape shape) const {
    keep_to_part(system, shape);
    if constexpr (!is_reduced<System>) {
      if (system.rows_are_fastest) {
        TeamKernel<Exec, System, true>::launch(exec, system, pass, shape, mail);
        return;
      }
    }
    TeamKernel<Exec, System, false>::launch(exec, system, pass, shape, mail);
  }
};

}  // namespace PascalTDMA::detail
