#pragma once

#include "Common.hpp"

namespace PascalTDMA::npcf::detail {

/// The settings are not checked, so pairs may have more bins than a Cell can name.
Counts count_on(const Exec& exec, const Communicator& comm, Mode mode, const Catalogue& galaxies,
                const Catalogue& randoms, const Settings& settings);

}  // namespace PascalTDMA::npcf::detail
