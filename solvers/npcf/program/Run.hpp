#pragma once

#include "Flags.hpp"

namespace gramsci {

/// Reads, counts and writes. An Error leaves it on all ranks.
void measure(const Flags& flags, const Communicator& comm);

void write_sample(const std::string& name, const Communicator& comm);

}  // namespace gramsci
