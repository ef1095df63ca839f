#pragma once

#include <PascalTDMA/detail/plan/PlanState.hpp>

namespace PascalTDMA::detail {

/// Collective. Throws on every rank if any rank's request is wrong, or if two differ.
Distribution distribute(const Backend& backend, const ArrayLayout& field, const Options& options,
                        const Tuning& tuning, const Communicator& comm);

}  // namespace PascalTDMA::detail
