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
  Index lines;
  Index rows;  ///< over all ranks
  std::string layout;
  std::string type;
  std::string matrix;
};

struct Flags {
  std::vector<Case> cases;
  std::vector<std::string> peers;
  PascalTDMA::Transport transport = PascalTDMA::Transport::automatic;
  std::string format = "table";
  int repeats = 7;
  bool cyclic = false;
  bool distributed = false;
  bool help = false;
};

/// Throws std::invalid_argument, naming the flag.
Flags parse_flags(std::span<char* const> arguments);

std::string_view usage();

}  // namespace bench
