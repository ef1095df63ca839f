#include "TaskQueue.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace PascalTDMA::npcf::detail {

TaskQueue::TaskQueue(std::vector<HubCost> costs, double most_per_task, int rank, int ranks)
    : costs_(std::move(costs)), most_per_task_(most_per_task), rank_(rank), ranks_(ranks) {
  for (const HubCost& cost : costs_) total_ += cost.search * parts_of(cost) + cost.tuples;
}

/// Each part repeats the search, which must stay the smaller share of it.
int TaskQueue::parts_of(const HubCost& cost) const {
  const double parts = std::ceil(cost.tuples / std::max(most_per_task_, 16 * cost.search));
  return static_cast<int>(std::clamp(parts, 1.0, 1e8));
}

std::vector<Task> TaskQueue::take(double tests) {
  constexpr std::size_t most_tasks = 1 << 20;
  std::vector<Task> tasks;
  tasks.reserve(std::min(most_tasks, costs_.size()));
  while (!is_empty() && tests > 0 && tasks.size() < most_tasks) {
    const int parts = parts_of(costs_[hub_]);
    const double cost = costs_[hub_].search + costs_[hub_].tuples / parts;
    if (turn_ == rank_) {
      tasks.push_back({hub_, {part_, parts}});
      tests -= cost;
    }
    dealt_ += cost;
    if (++turn_ == ranks_) turn_ = 0;
    if (++part_ < parts) continue;
    part_ = 0;
    ++hub_;
  }
  return tasks;
}

std::vector<TaskGroup> group_by_region(std::vector<Task>& tasks, std::span<const int> hub_regions) {
  if (hub_regions.empty() || tasks.empty()) return {{0, static_cast<int>(tasks.size()), 0}};
  const auto region_of = [&](const Task& task) { return hub_regions[task.hub]; };
  std::ranges::sort(tasks, {}, [&](const Task& task) {
    return std::tuple(region_of(task), task.hub, task.part.index);
  });
  std::vector<TaskGroup> groups;
  for (int k = 0; k < std::ssize(tasks); ++k) {
    if (k == 0 || region_of(tasks[k]) != groups.back().region)
      groups.push_back({k, k, region_of(tasks[k])});
    ++groups.back().end;
  }
  return groups;
}

}  // namespace PascalTDMA::npcf::detail
