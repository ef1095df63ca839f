#pragma once

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/plan/LocalSolve.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <span>

namespace PascalTDMA::detail {

/// This rank's two passes over its rows, LineGroup by LineGroup. A LineGroup that does not exist is
/// no work.
///
/// LineGroups go by line number, and kernels by the order in memory. Where those differ, and on a
/// CPU, the first LineGroup's `reduce` and the last one's `reconstruct` sweep all lines.
template <class Exec, class Family, class System>
class GroupSweeps {
  using Rows = LocalSolve<Exec, Family, System>;

 public:
  GroupSweeps(const PlanState<Exec>& plan, const Family& family, const System& system,
              std::span<const LineGroup> groups)
      : plan_(plan), family_(family), system_(system), groups_(groups) {}

  void reduce(Index group) const { sweep(group, 0, Phase::reduce, &Rows::reduce); }

  void reconstruct(Index group) const {
    sweep(group, std::ssize(groups_) - 1, Phase::reconstruct, &Rows::reconstruct);
  }

 private:
  void sweep(Index group, Index group_for_all, Phase which,
             void (Rows::*pass)(std::byte*) const) const {
    if (group < 0 || group >= std::ssize(groups_)) return;
    if (system_.lines == 0 || system_.length == 0) return;
    Family family = family_;
    if constexpr (is_a<Family, TeamKernels>) {
      if (system_.line_number.is_identity()) family.part = groups_[group].lines;
    }
    if (!family.part && group != group_for_all) return;
    const auto phase = plan_.enter(which);
    (Rows(plan_, family, system_).*pass)(plan_.exchange->held(0));
  }

  const PlanState<Exec>& plan_;
  const Family& family_;
  const System& system_;
  std::span<const LineGroup> groups_;
};

}  // namespace PascalTDMA::detail
