#pragma once

#include "../c/Device.hpp"

#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/runtime/Phase.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace PascalTDMA::detail {

/// The arguments of a solve in PaScaL_TDMA's interfaces.
struct Systems {
  const double *a, *b, *c;
  double* d;
  int count, rows;
  void* stream;
  bool cyclic = false;
};

/// A plan as PaScaL_TDMA has it: each solve brings its own rows, ends and stream. This keeps a Plan
/// for each such solve that it has met lately. Every member is collective, and throws on all ranks.
class RowlessPlan {
 public:
  /// `precondition` throws if an argument that the plan does not see is wrong.
  RowlessPlan(MPI_Comm ranks, int systems, Transport transport,
              const std::function<void(const Communicator&)>& precondition);

  RowlessPlan(const RowlessPlan&) = delete;
  RowlessPlan& operator=(const RowlessPlan&) = delete;
  /// Warns once for all its Plans.
  ~RowlessPlan();

  const Communicator& comm() const { return comm_; }

  /// `seconds` may be null.
  void solve(const Systems& systems, PhaseSeconds* seconds);

  Status check();

 private:
  using DoublePlan = Plan<double, DefaultSpace>;

  /// What is wrong with the arguments; empty if nothing is.
  std::string objection(const Systems& systems) const;
  bool try_latest(const Systems& systems, bool fits, PhaseSeconds* seconds);
  void choose_plan(const Systems& systems);

  Communicator comm_;
  int systems_;
  Transport transport_;
  std::optional<StreamBridge> bridge_;
  std::map<std::vector<Index>, DoublePlan> plans_;  ///< by each rank's 2 * rows + cyclic
  const DoublePlan* latest_ = nullptr;
  std::string unreported_;  ///< of the plans that have been dropped
};

}  // namespace PascalTDMA::detail
