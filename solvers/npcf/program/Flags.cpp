#include "Flags.hpp"

#include "Checks.hpp"
#include "Numbers.hpp"

#include <CLI/CLI.hpp>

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

  -gal FILE, -ran FILE      galaxies and random points: a FITS table, or lines of x y z [weight]
  -columns X,Y,Z[,W]        their columns, by name or by number from 1; W may be 'W1*W2'
  -rancolumns X,Y,Z[,W]     those of the random points, if they differ
  -omegam OMEGA             the coordinates are right ascension and declination in degrees, and
                            redshift; flat Lambda-CDM with this Omega_m turns them into Mpc/h
  -out FILE                 the result (result.txt)
  -rmin A, -rmax B          a pair is linked if A < r < B (A is 0)
  -nbins N                  bins in r: at most 127, or 35 for tetrahedra
  -log                      logarithmic bins; needs A > 0
  -nmu M                    bins in mu or in a triangle's orientation, at most 127 (1)
  -box L or Lx,Ly,Lz        a periodic box, seen along z; without -ran, its randoms are analytic
  -njk K                    a jackknife of K regions, at most 10000; needs -ran. It writes the
                            realisations (.jk), errors (.jkerr) and covariance matrices (.jkcov)
  -jkgal FILE, -jkran FILE  each point's region, from 1 to K (else made from the randoms)

  -validate [TOLERANCE]     compare all modes with a plain count (1e-10), on a sample or on -gal
  -sample NAME              write a sample catalogue to NAME.gal and NAME.ran
  -version, -help

Under mpiexec the ranks share the work. Flags that start with --kokkos- go to Kokkos.
-invariant, -exactparity, -ntheta T and -nphi P are accepted and change nothing.
)";

using Given = std::map<std::string, std::string>;

void declare_flags(CLI::App& app) {
  app.set_help_flag();
  app.allow_extras();
  app.option_defaults()->take_last();
  for (const char* name :
       std::array{"gal", "ran", "out", "columns", "rancolumns", "omegam", "rmin", "rmax", "nbins",
                  "nmu", "box", "ntheta", "nphi", "njk", "jkgal", "jkran", "sample"})
    app.add_option(join("--", name));
  for (const char* name : std::array{"log", "exactparity", "invariant", "version", "help"})
    app.add_flag(join("--", name));
  for (const Mode mode : all_modes) app.add_flag(join("--", name_of(mode)));
  app.add_option("--validate")->expected(0, 1)->default_str("1e-10");
}

/// CLI11 takes long flags only with two dashes, and its words from the last to the first.
std::vector<std::string> words_for(const CLI::App& app, std::vector<std::string> words) {
  words.erase(words.begin());
  std::erase_if(words, [](const std::string& word) { return word.starts_with("--kokkos-"); });
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string word = words[k].substr(words[k].starts_with("--") ? 1 : 0);
    const std::string flag = word.substr(0, word.find('='));
    const CLI::Option* const option = app.get_option_no_throw('-' + flag);
    if (option == nullptr) continue;
    words[k] = '-' + word;
    if (option->get_items_expected_min() == 0) {
      if (flag != word && flag != "-validate") fail(flag, " takes no value; see -help");
      continue;
    }
    if (word == flag) ++k;  // its value stays as it is, even if it looks like a flag
    if (word == flag + '=' || k == words.size() || words[k].empty())
      fail(flag, " needs a value; see -help");
  }
  std::ranges::reverse(words);
  return words;
}

Given read_flags(const std::vector<std::string>& arguments) {
  CLI::App app;
  declare_flags(app);
  try {
    app.parse(words_for(app, arguments));
  } catch (const CLI::ParseError& error) {
    fail(printable(error.what()), "; see -help");
  }
  if (!app.remaining().empty())
    fail("'", printable(app.remaining().front()), "' is not a flag; see -help");
  Given given;
  for (const CLI::Option* option : app.parse_order())
    given[option->get_name().substr(2)] = option->results().back();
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
  if (given.contains("box")) settings.box = box_of(given.at("box"));
  settings.logarithmic = given.contains("log");
  return settings;
}

void read_columns(const Given& given, Flags& flags) {
  const auto request = [&](const std::string& flag) {
    return ColumnRequest{.words = column_words('-' + flag, given.at(flag)), .flag = '-' + flag};
  };
  if (given.contains("columns")) flags.galaxy_columns = request("columns");
  flags.random_columns =
      given.contains("rancolumns") ? request("rancolumns") : flags.galaxy_columns;
  if (given.contains("rancolumns") && flags.randoms.empty()) fail("-rancolumns needs -ran");
  if (!given.contains("omegam")) return;
  const double omega_m = number_of("omegam", given.at("omegam"));
  if (omega_m <= 0 || omega_m > 1)
    fail("-omegam is ", omega_m, " but must be above 0 and at most 1");
  if (is_periodic(flags.settings)) fail("-omegam is for points on the sky, and not for -box");
  flags.omega_m = omega_m;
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
  if (given.contains("jkgal") != given.contains("jkran"))
    fail("-jkgal and -jkran need each other: a region must be left out of both catalogues");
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
  read_columns(given, flags);
  for (const Mode mode : all_modes) {
    if (given.contains(name_of(mode))) flags.modes.push_back(mode);
  }
  if (given.contains("validate")) {
    const std::string& text = given.at("validate");
    const double tolerance = number_of("validate", text);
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
