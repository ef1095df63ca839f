#pragma once

#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <span>

namespace PascalTDMA::detail {

/// This rank's two passes over its rows, group by group. A group that does not exist is no work.
///
/// Groups go by line number, and kernels by the order in memory. Where those differ, and on a CPU,
/// the first group's `reduce` and the last one's `reconstruct` sweep all lines.
template <class Exec, class System>
class GroupSweeps {
  using Reduced = typename System::Reduced;

 public:
  /// With factors, the owners of the lines have the Segments' couplings already.
  GroupSweeps(const PlanState<Exec>& plan, const System& system, std::span<const LineGroup> groups,
              bool has_factors)
      : plan_(plan), system_(system), groups_(groups), has_factors_(has_factors) {}

  void reduce(Index group) const {
    if (!has_work(group, 0)) return;
    const auto phase = plan_.enter(Phase::reduce);
    levels(group).reduce(system_, plan_.row_levels());
    const Share lines = goes_by_group() ? groups_[group].lines : Share{0, system_.lines};
    const std::size_t pitch = plan_.exchange->request_pitch(Reduced::request_bytes(has_factors_));
    plan_.faults.spoil(plan_.exec(), {plan_.exchange->held(0) + lines.first * pitch, pitch, lines});
  }

  void reconstruct(Index group) const {
    if (!has_work(group, std::ssize(groups_) - 1)) return;
    const auto phase = plan_.enter(Phase::reconstruct);
    levels(group).reconstruct(system_, plan_.row_levels());
  }

 private:
  bool goes_by_group() const { return Teams<Exec>::exist && system_.line_number.is_identity(); }

  bool has_work(Index group, Index group_for_all) const {
    const bool exists = group >= 0 && group < std::ssize(groups_);
    return exists && system_.lines > 0 && system_.length > 0 &&
           (goes_by_group() || group == group_for_all);
  }

  LevelsFor<Exec, System> levels(Index group) const {
    std::byte* const held = plan_.exchange->held(0);
    auto result =
        plan_.row_sweep(system_, Reduced::of_requests(*plan_.exchange, has_factors_, held, held,
                                                      system_.lines, 1, system_.line_number));
    if (goes_by_group()) result.part = groups_[group].lines;

    return result;
  }

  const PlanState<Exec>& plan_;
  const System& system_;
  std::span<const LineGroup> groups_;
  bool has_factors_;
};

}  // namespace PascalTDMA::detail
