#pragma once

#include "Flags.hpp"

#include <ostream>

namespace bench {

/// Collective. Prints the largest error of each mode on the first rank, and tells whether all pass.
bool validate(const Flags& flags, std::ostream& out);

}  // namespace bench
