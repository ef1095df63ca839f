#pragma once

#include "Flags.hpp"
#include "Reference.hpp"
#include "Report.hpp"

#include <string>
#include <vector>

namespace bench {

/// Collective. Runs every Case of the flags with PascalTDMA and the chosen peers.
Report measure(const Flags& flags);

/// A Case's equations, and this rank's rows of the library's answer.
struct Solution {
  Equations equations;
  Index first_row, rows;
  std::vector<std::complex<double>> cells;  ///< [line][row]
  std::string objection;                    ///< of `check`
};

/// Collective.
Solution solve_once(const Flags& flags, const Case& spec);

}  // namespace bench
