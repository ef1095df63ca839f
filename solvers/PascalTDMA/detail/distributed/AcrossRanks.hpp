#pragma once

// The five steps of PaScaL_TDMA, for every structure: reduce this rank's rows, send the Segments to
// the lines' owners, solve there, send the Ends back, and reconstruct.

#include <PascalTDMA/detail/distributed/Agreement.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>

namespace PascalTDMA::detail {

/// Those of the SolveKind of a matrix.
std::optional<Index> tracers_of(const SolveContext& context, const Call& call,
                                const Tuning& tuning);

/// Collective, after Agreement::open. With `factors`, which may be null, only right-hand sides
/// travel.
Verdict solve_across_ranks(const SolveContext& context, Exchanges& exchanges, Agreement& agreement,
                           const Levels& levels, const SolveKind& kind, const FactorState* factors);

/// Collective. The one exchange of couplings: the owners keep them in `factors`, and flag the lines
/// that fail. It also measures the windows.
void factor_across_ranks(const SolveContext& context, const Exchanges& exchanges,
                         const Levels& levels, FactorState& factors);

}  // namespace PascalTDMA::detail
