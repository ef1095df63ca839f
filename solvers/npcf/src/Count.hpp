#pragma once

#include "Common.hpp"

namespace PascalTDMA::npcf::detail {

Counts count_on(const Exec& exec, const Communicator& comm, Mode mode, const Catalogue& galaxies,
                const Catalogue& randoms, const Settings& settings);

}  // namespace PascalTDMA::npcf::detail
