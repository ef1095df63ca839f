#pragma once

#include <PascalTDMA/detail/diagnostics/FaultLog.hpp>
#include <PascalTDMA/detail/runtime/Phase.hpp>

#include <memory>

namespace PascalTDMA::detail {

/// What the host's steps of all calls on a plan have in common.
struct SolveContext {
  explicit SolveContext(const Ranks& ranks) : comm(ranks) {}

  const Instance& exec() const { return *instance; }
  PhaseScope enter(Phase phase) const { return {exec(), phase, phase_seconds}; }

  Communicator comm;
  Distribution distribution;
  std::shared_ptr<const Instance> instance;  ///< shared with factors, which may outlive the plan
  FaultLog faults;
  PhaseSeconds* phase_seconds = nullptr;  ///< set while a caller wants the phases timed
};

}  // namespace PascalTDMA::detail
