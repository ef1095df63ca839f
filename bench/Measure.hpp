#pragma once

#include "Flags.hpp"
#include "Report.hpp"

namespace bench {

/// Collective. Runs every Case of the flags with PascalTDMA and the chosen peers.
Report measure(const Flags& flags);

}  // namespace bench
