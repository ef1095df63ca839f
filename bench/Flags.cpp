#include "Flags.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

using Words = std::vector<std::string>;

Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text + separator);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

/// A flag and the text given for it.
struct Setting {
  std::string flag;
  std::string value;

  [[noreturn]] void refuse(const std::string& expected) const {
    throw std::invalid_argument(flag + " is '" + value + "' but must be " + expected);
  }

  std::string choice(const Words& choices) const {
    if (std::ranges::find(choices, value) != choices.end()) return value;
    std::string expected = "one of";
    for (const std::string& word : choices)
      expected += (word == choices.front() ? " " : ", ") + word;
    refuse(expected);
  }

  Words list(const Words& choices) const {
    Words words = split(value, ',');
    for (const std::string& word : words) Setting{flag, word}.choice(choices);
    return words;
  }

  int count(const std::string& text, const std::string& expected) const {
    int number = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error != std::errc() || stop != end || number < 1) refuse(expected);
    return number;
  }

  std::vector<std::pair<Index, Index>> shapes() const {
    const std::string expected = "LINESxROWS, each from 1 to 2147483647, such as 65536x256";
    std::vector<std::pair<Index, Index>> result;
    for (const std::string& shape : split(value, ',')) {
      const Words extents = split(shape, 'x');
      if (extents.size() != 2) refuse(expected);
      result.emplace_back(count(extents[0], expected), count(extents[1], expected));
    }
    return result;
  }

  PascalTDMA::Transport transport() const {
    using enum PascalTDMA::Transport;
    const std::string word = choice({"automatic", "host", "device"});
    if (word == "automatic") return automatic;
    return word == "host" ? host : device;
  }
};

/// The flags that take lists. Every combination is a Case.
struct Sweep {
  std::vector<std::pair<Index, Index>> shapes{{65536, 256}};
  Words layouts{"line"};
  Words types{"double"};
  Words matrices{"random"};

  std::vector<Case> cases() const {
    std::vector<Case> result;
    for (const auto& [lines, rows] : shapes) {
      for (const std::string& layout : layouts) {
        for (const std::string& type : types) {
          for (const std::string& matrix : matrices) {
            result.push_back({lines, rows, layout, type, matrix});
          }
        }
      }
    }
    return result;
  }
};

}  // namespace

Flags parse_flags(std::span<char* const> arguments) {
  Flags flags;
  flags.peers = {"all"};
  Sweep sweep;
  for (std::size_t next = 0; next < arguments.size();) {
    const std::string argument = arguments[next++];
    const std::size_t equals = argument.find('=');
    const std::string flag = argument.substr(0, equals);
    const auto setting = [&]() -> Setting {
      if (equals != std::string::npos) return {flag, argument.substr(equals + 1)};
      if (next == arguments.size()) throw std::invalid_argument(flag + " needs a value");
      return {flag, arguments[next++]};
    };
    if (argument == "--help" || argument == "-h") {
      flags.help = true;
    } else if (argument == "--cyclic") {
      flags.cyclic = true;
    } else if (argument == "--distributed") {
      flags.distributed = true;
    } else if (flag == "--shape") {
      sweep.shapes = setting().shapes();
    } else if (flag == "--layout") {
      sweep.layouts = setting().list({"line", "row"});
    } else if (flag == "--type") {
      sweep.types = setting().list({"float", "double"});
    } else if (flag == "--matrix") {
      sweep.matrices = setting().list({"random", "laplace"});
    } else if (flag == "--transport") {
      flags.transport = setting().transport();
    } else if (flag == "--repeats") {
      const Setting repeats = setting();
      flags.repeats = repeats.count(repeats.value, "a positive whole number");
    } else if (flag == "--peers") {
      flags.peers =
          setting().list({"all", "none", "baseline", "cusparse", "kokkos-kernels", "lapack"});
    } else if (flag == "--format") {
      flags.format = setting().choice({"table", "csv", "json"});
    } else if (!flag.starts_with("--kokkos-")) {
      throw std::invalid_argument("unknown flag '" + argument + "'");
    }
  }
  flags.cases = sweep.cases();
  return flags;
}

std::string_view usage() {
  return R"(Usage: [mpiexec -n RANKS] pascal_tdma_bench [FLAGS]

Times PascalTDMA and its peers. Inputs are restored before each solve, and the answer is verified.
The first four flags take lists with commas; every combination is run.

  --shape LINESxROWS   rows are split over the ranks (default 65536x256)
  --layout L           the fastest index: line or row (default line)
  --type T             float or double (default double)
  --matrix M           random (symmetric, dominant) or laplace (1,-2,1); both are stored per cell
                       (default random)
  --cyclic             periodic lines; laplace is then shifted to be regular
  --distributed        take the distributed path on one rank too, to time a rank's kernels
  --transport T        automatic, host or device (default automatic)
  --repeats N          timed solves, after one to warm up (default 7)
  --peers P            all, none, or a list of baseline, cusparse, kokkos-kernels, lapack; they run
                       on open lines on one rank (default all that this build has)
  --format F           table, csv or json (default table)
  --help               this text

Flags that start with --kokkos- go to Kokkos. Exit status: 0 done, 1 failed, 2 bad flag.
)";
}

}  // namespace bench
