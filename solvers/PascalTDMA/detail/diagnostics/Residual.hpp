#pragma once

#include <PascalTDMA/detail/diagnostics/SolveContext.hpp>
#include <PascalTDMA/detail/input/Call.hpp>

namespace PascalTDMA::detail {

/// Collective, once the ranks have agreed on the matrix.
double worst_residual(const SolveContext& context, const Call& call);

}  // namespace PascalTDMA::detail
