#pragma once

#include "Common.hpp"

namespace PascalTDMA::npcf::detail {

/// For each cell, the probability that uniform points in the settings' box form one of its tuples.
std::vector<double> uniform_probabilities(const Exec& exec, Mode mode, const Settings& settings);

}  // namespace PascalTDMA::npcf::detail
