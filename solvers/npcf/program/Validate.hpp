#pragma once

#include "Inputs.hpp"

#include <ostream>

namespace gramsci {

/// Compares the back end with a plain count, on the flags' catalogues or else on a sample with
/// several settings. Prints a line for each, and tells whether all are within the tolerance.
bool validate(const Flags& flags, double tolerance, const Communicator& comm, std::ostream& out);

}  // namespace gramsci
