#pragma once

#include "Flags.hpp"
#include "Timing.hpp"

#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace bench {

/// One solver on one Case.
struct Result {
  std::string solver;
  Case spec;
  Timing timing;
  double host_seconds = 0;  ///< until the call returns
  double bandwidth = 0;     ///< bytes per second and rank
  double floor_seconds = 0;
  double residual = 0;
  bool verified = false;
  double workspace_bytes = 0;
  double launch_seconds = 0;  ///< of an empty kernel and its fence
  std::string transport;      ///< empty without an exchange
  std::string exchange_taken;
  double messages = 0;  ///< of the rank that sends most in a solve, as are the bytes
  double sent_bytes = 0;
  std::optional<PhaseSeconds> phases;
  std::string kernel;
};

struct Report {
  std::string backend;
  int ranks = 1;
  int concurrency = 1;
  bool cyclic = false;
  std::vector<Result> results;
};

void print(std::ostream& out, const Report& report, Format format);

}  // namespace bench
