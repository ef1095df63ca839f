#pragma once

// The calls of C++, C and Fortran, on any plan. All are collective. Each takes a function that
// gives the arguments to a reader, and tells the other ranks if that throws.

#include <PascalTDMA/Condition.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

namespace PascalTDMA::detail {

using ReadArguments = FunctionRef<void(ArgumentReader&)>;

/// With `factors`, which may be null, `read` must call read_factors.
void run_solve(PlanState& plan, const FactorState* factors, ReadArguments read);

/// `old` may be null. The result shares its storage if that fits, and a refusal leaves it alone.
FactorState run_factor(PlanState& plan, const FactorState* old, ReadArguments read);

double run_residual(PlanState& plan, ReadArguments read);
Condition run_condition(PlanState& plan, ReadArguments read);
Status run_check(PlanState& plan);

}  // namespace PascalTDMA::detail
