#pragma once

#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Status.hpp>

namespace PascalTDMA {

/// Waits for the plan's solves, and reports on all of them since the last check. Collective; every
/// rank gets the same Status.
template <class Scalar, class Exec>
Status check(const Plan<Scalar, Exec>& plan) {
  return detail::PlanAccess::call(plan, "check", detail::run_check);
}

}  // namespace PascalTDMA
