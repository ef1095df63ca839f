#pragma once

#include <PascalTDMA/Options.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

using Index = std::int64_t;

/// One problem to measure. The strings hold the values of the flags of the same names.
struct Case {
  Index lines = 65536;
  Index rows = 256;  ///< over all ranks
  std::string layout = "line";
  Index halo = 0;
  std::string type = "double";
  std::string matrix = "random";
  std::string form = "cell";
  std::string method = "solve";
  std::string output = "in-place";
  std::string exchange = "alltoallv";
  std::string pivoting = "none";
  std::string precision = "native";
};

/// Whether it is solved in place and stored without gaps, as the peers need.
bool is_dense(const Case& spec);

struct Flags {
  std::vector<Case> cases;
  std::vector<std::string> peers;
  PascalTDMA::Transport transport = PascalTDMA::Transport::automatic;
  std::string format = "table";
  int repeats = 7;
  bool cyclic = false;
  bool distributed = false;
  bool validate = false;
  double tolerance = 30;  ///< of --validate, in units of the scalar's epsilon
  bool help = false;
};

PascalTDMA::Options options_of(const Flags& flags, const Case& spec);

/// Throws std::invalid_argument, naming the flag.
Flags parse_flags(std::span<const std::string> arguments);

std::string_view usage();

}  // namespace bench
