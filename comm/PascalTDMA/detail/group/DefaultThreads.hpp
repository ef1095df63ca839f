#pragma once

#include <optional>

namespace PascalTDMA::detail {

/// The host threads for a rank that starts Kokkos: its share of the cores that the node's ranks
/// have in common. None if the user has chosen, or if Kokkos has no OpenMP. It sends no message,
/// since the node's other ranks need not be in the same call.
std::optional<int> default_threads();

}  // namespace PascalTDMA::detail
