#pragma once

// What the calls have in common.

#include <PascalTDMA/detail/plan/Calls.hpp>

namespace PascalTDMA::detail {

/// Collective. The call must have its room.
void solve_call(PlanState& plan, Call& call, const FactorState* factors);

/// Collective. Throws on all ranks if any has a wrong argument.
Call read_together(const PlanState& plan, ReadArguments read);

/// Collective, for a call that only measures. Throws if a queued solve was stopped, or if the ranks
/// pass different kinds of matrix. `sends_entries` tells whether their type matters to a message.
void agree_to_measure(PlanState& plan, Call& call, bool sends_entries);

}  // namespace PascalTDMA::detail
