#pragma once

#include "Tuples.hpp"

#include <span>

namespace PascalTDMA::npcf::detail {

/// The distance tests that a hub needs at most.
struct HubCost {
  double search, tuples;
};

/// Cuts the hubs into Tasks of bounded cost, deals those to the ranks in turn, and hands out this
/// rank's for one launch after another.
class TaskQueue {
 public:
  TaskQueue(std::vector<HubCost> costs, double most_per_task, int rank, int ranks);

  bool is_empty() const { return hub_ == std::ssize(costs_); }

  /// From 0 to 1.
  double done() const { return is_empty() ? 1 : dealt_ / total_; }

  /// Tasks of about that many tests in all.
  std::vector<Task> take(double tests);

 private:
  int parts_of(const HubCost& cost) const;

  std::vector<HubCost> costs_;
  double most_per_task_;
  int rank_, ranks_;
  double total_ = 0, dealt_ = 0;
  int hub_ = 0, part_ = 0, turn_ = 0;
};

/// Consecutive Tasks of a launch. `next` is the first that no worker has taken.
struct TaskGroup {
  int next, end;
  int region;  ///< of their hubs, if the Tasks are grouped by it
};

/// Sorts the Tasks by the regions of their hubs. Without `hub_regions` they form one group.
std::vector<TaskGroup> group_by_region(std::vector<Task>& tasks, std::span<const int> hub_regions);

}  // namespace PascalTDMA::npcf::detail
