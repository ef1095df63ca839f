#pragma once

#include "Flags.hpp"
#include "Report.hpp"

#include <string>
#include <vector>

namespace bench {

class BandwidthProbe;

/// Collective. Runs a pentadiagonal or a block Case with PascalTDMA and the chosen peers.
void measure_wide(const Flags& flags, const Case& spec, const BandwidthProbe& probe,
                  std::vector<Result>& results);

/// Of the library's answer.
struct KnownError {
  double error;           ///< the largest, where the solution's parts reach 1
  std::string objection;  ///< of `check`
};

/// Collective.
KnownError solve_wide_once(const Flags& flags, const Case& spec);

}  // namespace bench
