#include "Flags.hpp"

#include "Checks.hpp"
#include "Numbers.hpp"

#include <getopt.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

namespace gramsci {
namespace {

constexpr const char* help = R"(
Counts the pairs, triangles and tetrahedra of galaxies, with GRAMSCI's flags and output.

  gramsci_kokkos -gal FILE [-ran FILE] -rmax B -nbins N MODE... [FLAG...]

Modes: -2pcf -3pcf -equi -4pcf -4pcfp. One writes the file of -out; several add .2pcf and so on.

  -gal FILE, -ran FILE      galaxies and random points, one on a line: x y z [weight]
  -out FILE                 the result (result.txt)
  -rmin A, -rmax B          a pair is linked if A < r < B (A is 0)
  -nbins N                  bins in r: at most 127, or 35 for tetrahedra
  -log                      logarithmic bins; needs A > 0
  -nmu M                    bins in mu or in a triangle's orientation, at most 127 (1)
  -box L or Lx,Ly,Lz        a periodic box; without -ran, its randoms are analytic
  -ntheta T, -nphi P        pixels for the signs of -4pcfp, at most 32767 in all (8 and 32)
  -exactparity              signs from the exact directions
  -njk K                    a jackknife of K regions, at most 10000; needs -ran
  -jkgal FILE, -jkran FILE  each point's region, from 1 to K (else made from the randoms)
  -invariant                definitions that do not depend on the order of the rows

  -validate [TOLERANCE]     compare all modes with a plain count (1e-10), on a sample or on -gal
  -sample NAME              write a sample catalogue to NAME.gal and NAME.ran
  -version, -help

Under mpiexec the ranks share the work. Flags that start with --kokkos- go to Kokkos.
)";

using Given = std::map<std::string, std::string>;

std::vector<option> known_flags() {
  std::vector<option> flags;
  for (const char* name : std::array{"gal", "ran", "out", "rmin", "rmax", "nbins", "nmu", "box",
                                     "ntheta", "nphi", "njk", "jkgal", "jkran", "sample"})
    flags.push_back({name, required_argument, nullptr, 0});
  for (const char* name : std::array{"log", "exactparity", "invariant", "version", "help"})
    flags.push_back({name, no_argument, nullptr, 0});
  for (const Mode mode : all_modes) flags.push_back({name_of(mode), no_argument, nullptr, 0});
  flags.push_back({"validate", optional_argument, nullptr, 0});
  flags.push_back({});
  return flags;
}

Given read_flags(std::vector<std::string> arguments) {
  std::erase_if(arguments, [](const std::string& word) { return word.starts_with("--kokkos-"); });
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  const std::vector<option> flags = known_flags();
  const auto count = static_cast<int>(arguments.size());
  Given given;
  optind = 0;
  for (int at = 1; at < count; at = optind) {
    int index = 0;
    const int code = getopt_long_only(count, words.data(), "+:", flags.data(), &index);
    const std::string name = flags[index].name;
    if (code == ':') fail(arguments[at], " needs a value; see -help");
    // An abbreviation could come to mean another flag.
    if (code != 0 || arguments[at].find('-' + name) > 1)
      fail("'", printable(arguments[at]), "' is not a flag; see -help");
    given[name] = optarg != nullptr ? optarg : "";
    if (name == "validate" && optind < count && to_number(arguments[optind]))
      given[name] = arguments[optind++];
    if (flags[index].has_arg == required_argument && given[name].empty())
      fail("-", name, " needs a value; see -help");
  }
  return given;
}

double number_of(const std::string& flag, const std::string& text) {
  const double number = to_number(text).value_or(NAN);
  if (!std::isfinite(number)) fail("-", flag, " is '", printable(text), "' but must be a number");
  return number;
}

void read(const Given& given, const std::string& flag, double& value) {
  if (given.contains(flag)) value = number_of(flag, given.at(flag));
}

void read(const Given& given, const std::string& flag, int& value) {
  double number = value;
  read(given, flag, number);
  if (number != std::trunc(number) || std::abs(number) > 1e9)
    fail("-", flag, " is '", given.at(flag),
         "' but must be a whole number within its limits; see -help");
  value = static_cast<int>(number);
}

void read(const Given& given, const std::string& flag, std::string& value) {
  if (given.contains(flag)) value = given.at(flag);
}

std::array<double, 3> box_of(const std::string& text) {
  std::vector<double> sides;
  std::istringstream list(text + ',');
  for (std::string side; std::getline(list, side, ',');) sides.push_back(number_of("box", side));
  if (sides.size() == 1) sides.assign(3, double{sides[0]});
  if (sides.size() != 3 || std::ranges::min(sides) <= 0)
    fail("-box is '", text, "' but must be L or Lx,Ly,Lz, all above 0");
  return {sides[0], sides[1], sides[2]};
}

Settings settings_of(const Given& given) {
  Settings settings;
  read(given, "rmin", settings.rmin);
  read(given, "rmax", settings.rmax);
  read(given, "nbins", settings.bins);
  read(given, "nmu", settings.mu_bins);
  read(given, "njk", settings.regions);
  read(given, "ntheta", settings.theta_pixels);
  read(given, "nphi", settings.phi_pixels);
  if (given.contains("box")) settings.box = box_of(given.at("box"));
  settings.logarithmic = given.contains("log");
  settings.exact_parity = given.contains("exactparity");
  settings.invariant = given.contains("invariant");
  return settings;
}

void require_consistent(const Flags& flags, const Given& given) {
  for (const char* name : std::array{"gal", "rmax", "nbins"}) {
    if (!given.contains(name)) fail("-", name, " is required; see -help");
  }
  if (flags.modes.empty()) fail("choose at least one of -2pcf, -3pcf, -equi, -4pcf and -4pcfp");
  for (const Mode mode : flags.modes) require_countable(mode, flags.settings);
  const bool has_labels = given.contains("jkgal") || given.contains("jkran");
  if (flags.settings.regions == 0) {
    if (has_labels) fail("-jkgal and -jkran need -njk");
    return;
  }
  if (flags.randoms.empty()) fail("-njk needs -ran");
  if (is_periodic(flags.settings) && !has_labels) fail("-njk with -box needs -jkgal and -jkran");
}

/// Quoted so that a shell reads the same words again.
std::string command_of(const std::vector<std::string>& arguments) {
  std::string command;
  for (const std::string& word : arguments) {
    const bool is_plain =
        word.find_first_of(" \t\r\n!\"#$&'()*;<>?[\\]^`{|}~") == std::string::npos;
    const std::string quote = is_plain ? "" : "'";
    command += (command.empty() ? "" : " ") + quote;
    for (const char letter : printable(word))
      command += letter == '\'' ? "'\\''" : std::string{letter};
    command += quote;
  }
  return command;
}

}  // namespace

std::string version_line() {
  return join("gramsci_kokkos ", PASCALTDMA_VERSION_STRING, " (", Exec::name(), " build)");
}

Flags parse_flags(const std::vector<std::string>& arguments) {
  const Given given = read_flags(arguments);
  Flags flags;
  if (given.contains("version")) flags.answer = version_line() + '\n';
  if (given.contains("help")) flags.answer = version_line() + '\n' + help;
  if (!flags.answer.empty()) return flags;

  flags.command = command_of(arguments);
  flags.settings = settings_of(given);
  read(given, "gal", flags.galaxies);
  read(given, "ran", flags.randoms);
  read(given, "out", flags.out);
  read(given, "jkgal", flags.galaxy_labels);
  read(given, "jkran", flags.random_labels);
  read(given, "sample", flags.sample);
  for (const Mode mode : all_modes) {
    if (given.contains(name_of(mode))) flags.modes.push_back(mode);
  }
  if (given.contains("validate")) {
    const std::string& text = given.at("validate");
    const double tolerance = text.empty() ? 1e-10 : number_of("validate", text);
    if (tolerance < 0) fail("-validate is ", text, " but a tolerance must be at least 0");
    flags.validate = tolerance;
    if (flags.modes.empty()) flags.modes.assign(all_modes.begin(), all_modes.end());
  }
  const bool stands_alone = given.size() == 1 && (flags.validate || !flags.sample.empty());
  if (!stands_alone && !flags.sample.empty()) fail("-sample takes no other flag");
  if (!stands_alone) require_consistent(flags, given);
  return flags;
}

}  // namespace gramsci
