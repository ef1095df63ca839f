#include "Flags.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <tuple>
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

  int count(const std::string& text, const std::string& expected, int least = 1) const {
    int number = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error != std::errc() || stop != end || number < least) refuse(expected);
    return number;
  }

  double tolerance() const {
    double number = 0;
    const char* const end = value.data() + value.size();
    const auto [stop, error] = std::from_chars(value.data(), end, number);
    if (error != std::errc() || stop != end || !std::isfinite(number) || number < 0) {
      refuse("a number from 0 on");
    }
    return number;
  }

  std::pair<Index, Index> shape(const std::string& text) const {
    const std::string expected = "LINESxROWS, each from 1 to 2147483647, such as 65536x256";
    const Words extents = split(text, 'x');
    if (extents.size() != 2) refuse(expected);
    return {count(extents[0], expected), count(extents[1], expected)};
  }

  PascalTDMA::Transport transport() const {
    using enum PascalTDMA::Transport;
    const std::string word = choice({"automatic", "host", "device"});
    if (word == "automatic") return automatic;
    return word == "host" ? host : device;
  }
};

using CaseWord = std::string Case::*;

/// A flag that takes a list of words. Every combination of all lists is a Case.
struct WordFlag {
  std::string name;
  CaseWord member;
  Words choices;
};

const WordFlag* find_word_flag(const std::string& name) {
  static const std::vector<WordFlag> all{
      {"--layout", &Case::layout, {"line", "middle", "row"}},
      {"--type", &Case::type, {"float", "double", "complex-float", "complex-double"}},
      {"--matrix", &Case::matrix, {"random", "laplace", "complex", "swapped"}},
      {"--form", &Case::form, {"cell", "row", "number", "shifted", "callable"}},
      {"--method", &Case::method, {"solve", "factored", "refactor", "team", "thread"}},
      {"--output", &Case::output, {"in-place", "out-of-place", "accumulate"}},
      {"--exchange", &Case::exchange, {"alltoallv", "automatic", "tree", "neighbour"}},
      {"--pivoting", &Case::pivoting, {"none", "partial"}},
      {"--precision", &Case::precision, {"native", "extended"}}};
  const auto found = std::ranges::find(all, name, &WordFlag::name);
  return found == all.end() ? nullptr : &*found;
}

bool takes_list(const std::string& flag) {
  return flag == "--shape" || flag == "--halo" || find_word_flag(flag) != nullptr;
}

/// Replaces each Case by one for each value in the list.
void multiply(std::vector<Case>& cases, const Setting& list) {
  std::vector<Case> result;
  for (Case spec : cases) {
    for (const std::string& word : split(list.value, ',')) {
      if (const WordFlag* flag = find_word_flag(list.flag)) {
        spec.*flag->member = Setting{list.flag, word}.choice(flag->choices);
      } else if (list.flag == "--halo") {
        spec.halo = list.count(word, "a whole number of cells", 0);
      } else {
        std::tie(spec.lines, spec.rows) = list.shape(word);
      }
      result.push_back(spec);
    }
  }
  cases = result;
}

void require_possible(const Case& spec, bool distributed) {
  const bool in_kernel = spec.method == "team" || spec.method == "thread";
  const Setting method{"--method", spec.method};
  if (spec.matrix == "complex" && !spec.type.starts_with("complex")) {
    Setting{"--type", spec.type}.refuse("complex with --matrix complex");
  }
  if (spec.form == "callable" && spec.type != "double") {
    Setting{"--type", spec.type}.refuse("double with --form callable");
  }
  if (in_kernel && spec.type != "double") {
    Setting{"--type", spec.type}.refuse("double with --method " + spec.method);
  }
  if (in_kernel && (spec.form == "number" || spec.form == "callable")) {
    Setting{"--form", spec.form}.refuse("cell, row or shifted with --method " + spec.method);
  }
  if (in_kernel && distributed) method.refuse("solve, factored or refactor with --distributed");
  if (in_kernel && spec.pivoting != "none")
    method.refuse("solve, factored or refactor with pivoting");
  if (spec.matrix == "swapped" && spec.form == "number") {
    Setting{"--form", spec.form}.refuse("one that varies by row with --matrix swapped");
  }
}

/// --validate has cases of its own, and no other run has a tolerance.
void require_fitting(const Words& given, bool validate) {
  const Words with_validate{"--validate", "--tolerance", "--transport", "--format", "--help", "-h"};
  for (const std::string& flag : given) {
    if (validate && std::ranges::count(with_validate, flag) == 0) {
      throw std::invalid_argument(flag + " has no meaning with --validate");
    }
    if (!validate && flag == "--tolerance") throw std::invalid_argument(flag + " needs --validate");
  }
}

}  // namespace

bool is_dense(const Case& spec) {
  return spec.layout != "middle" && spec.halo == 0 && spec.method == "solve" &&
         spec.output == "in-place";
}

PascalTDMA::Options options_of(const Flags& flags, const Case& spec) {
  using namespace PascalTDMA;
  Options options{.axis = 1, .cyclic = flags.cyclic, .transport = flags.transport};
  if (spec.pivoting == "partial") options.pivoting = Pivoting::partial;
  if (spec.precision == "extended") options.precision = Precision::extended;
  for (const Exchange exchange : {Exchange::automatic, Exchange::tree, Exchange::neighbour}) {
    if (name(exchange) == spec.exchange) options.exchange = exchange;
  }
  return options;
}

Flags parse_flags(std::span<const std::string> arguments) {
  Flags flags;
  flags.peers = {"all"};
  std::vector<Setting> lists;
  Words given;
  for (std::size_t next = 0; next < arguments.size();) {
    const std::string& argument = arguments[next++];
    const std::size_t equals = argument.find('=');
    const std::string flag = argument.substr(0, equals);
    if (flag.starts_with("--kokkos-")) continue;
    given.push_back(flag);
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
    } else if (argument == "--validate") {
      flags.validate = true;
    } else if (flag == "--tolerance") {
      flags.tolerance = setting().tolerance();
    } else if (takes_list(flag)) {
      std::erase_if(lists, [&](const Setting& earlier) { return earlier.flag == flag; });
      lists.push_back(setting());
    } else if (flag == "--transport") {
      flags.transport = setting().transport();
    } else if (flag == "--repeats") {
      const Setting repeats = setting();
      flags.repeats = repeats.count(repeats.value, "a positive whole number");
    } else if (flag == "--peers") {
      flags.peers = setting().list({"all", "none", "baseline", "bindings", "cusparse",
                                    "kokkos-kernels", "lapack", "scalapack"});
    } else if (flag == "--format") {
      flags.format = setting().choice({"table", "csv", "json"});
    } else {
      throw std::invalid_argument("unknown flag '" + argument + "'");
    }
  }
  require_fitting(given, flags.validate);
  flags.cases.resize(1);
  for (const Setting& list : lists) multiply(flags.cases, list);
  for (const Case& spec : flags.cases) require_possible(spec, flags.distributed);
  return flags;
}

std::string_view usage() {
  return R"(Usage: [mpiexec -n RANKS] pascal_tdma_bench [FLAGS]

Times PascalTDMA and its peers. Inputs are restored before each solve, and the answer is verified.

These take lists with commas, and every combination is run. The first value named is the default.
  --shape LINESxROWS   65536x256; rows are split over the ranks, and lines form a near square
  --layout L           line, row: that index is the fastest; middle: rows are the middle index
  --halo N             0; unused cells on both sides of every array, in all three dimensions
  --type T             double, float, complex-double, complex-float: the scalar of x
  --matrix M           random (symmetric, dominant), laplace (1,-2,1), complex (random),
                       swapped (dominant once pairs of rows are swapped, so it needs pivoting)
  --form F             cell, row (one line's rows), number, shifted (row, plus a value per line),
                       callable (in double)
  --method M           solve, factored (a solve with factors), refactor; or in double on one rank,
                       team (team_solve), thread (thread_solve)
  --output O           in-place, out-of-place, accumulate
  --exchange E         alltoallv, tree, neighbour, automatic
  --pivoting P         none, partial; the peers are then those that pivot
  --precision P        native, extended

These hold for the whole run.
  --cyclic             periodic lines; laplace is then shifted to be regular
  --distributed        take the distributed path on one rank too, to time a rank's kernels
  --transport T        automatic, host or device (default automatic)
  --repeats N          timed solves, after one to warm up (default 7)
  --peers P            all, none, or a list of baseline, cusparse, kokkos-kernels, lapack (on one
                       rank) and scalapack (on several, with --layout row and --form cell or row);
                       they run on open, real, dense problems (default all in this build).
                       bindings, which all leaves out, is the C and the 2.1 interface on one rank
  --format F           table, csv or json (default table)
  --help               this text

Instead of timing, and with only --transport and --format from above:
  --validate           solve cases in every mode, and compare with a host's solver in double
  --tolerance T        the largest error that passes, in epsilons of the scalar (default 30)

Flags that start with --kokkos- go to Kokkos. Exit status: 0 done, 1 failed, 2 bad flag.
)";
}

}  // namespace bench
