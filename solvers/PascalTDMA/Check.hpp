#pragma once

#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Status.hpp>

namespace PascalTDMA {

/// Waits for the plan's solves, and reports on all of them since the last check. Collective; every
/// rank gets the same Status.
template <class Scalar, class Exec>
Status check(const Plan<Scalar, Exec>& plan) {
  auto& state = detail::PlanAccess::state(plan, "check");
  try {
    state.comm.together([&] { detail::PlanAccess::require_usable(plan); });
    return state.faults.take(state.exec, state.distribution, state.comm);
  } catch (const Error& error) {
    detail::fail("check: ", error.what());
  }
}

}  // namespace PascalTDMA
