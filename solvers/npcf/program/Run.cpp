#include "Run.hpp"

#include "Count.hpp"
#include "OutputFiles.hpp"
#include "ResultTable.hpp"
#include "Sample.hpp"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <iomanip>
#include <iostream>
#include <memory>

namespace gramsci {
namespace {

void print_warnings(const Flags& flags) {
  const Settings& settings = flags.settings;
  const auto wants = [&](Mode mode) { return std::ranges::count(flags.modes, mode) > 0; };
  const auto warn = [](bool applies, const char* text) {
    if (applies) std::cerr << "gramsci_kokkos: warning: " << text << '\n';
  };
  warn(flags.randoms.empty() && !is_periodic(settings),
       "without -ran or -box, all estimates are 0");
  if (settings.invariant) return;
  warn(wants(Mode::parity),
       "the odd columns of achiral cells depend on the order of the rows; -invariant makes them 0");
  warn(wants(Mode::parity) && !settings.exact_parity,
       "pixels make some signs wrong or 0; -exactparity or -invariant takes exact ones");
  warn(settings.mu_bins > 1 && wants(Mode::pairs),
       "the sign of mu follows the order of the rows; -invariant gives half to each sign");
  warn(settings.mu_bins > 1 && (wants(Mode::triangles) || wants(Mode::equilateral)),
       "a triangle's orientation follows the order of the rows; -invariant takes its normal");
}

/// Rewrites one line of a terminal, and leaves it empty.
std::function<void(double)> progress_line(Mode mode) {
  return [mode, timer = std::make_shared<Kokkos::Timer>()](double done) {
    std::cerr << "\r\033[K";
    if (done >= 1) return;
    const auto left = static_cast<Index>(timer->seconds() * (1 - done) / done) + 1;
    std::cerr << join(name_of(mode), ": ", static_cast<int>(100 * done), "%, ", left / 3600, ':',
                      std::setfill('0'), std::setw(2), left / 60 % 60, ':', std::setw(2), left % 60,
                      " left");
  };
}

struct Results {
  Inputs inputs;
  std::string header;
  std::unique_ptr<Estimates> estimates;
};

/// Their text comes from `results`, once that is filled.
OutputFiles plan_files(const Flags& flags, const Results& results) {
  OutputFiles files({flags.galaxies, flags.randoms, flags.galaxy_labels, flags.random_labels});
  for (const Mode mode : flags.modes) {
    const std::string name = flags.modes.size() == 1 ? flags.out : flags.out + '.' + name_of(mode);
    const auto add = [&](const char* ending, Table table) {
      files.add(name + ending, [&flags, &results, mode, table](std::ostream& file) {
        write_table(file << results.header, table, mode, flags.settings, *results.estimates);
      });
    };
    add("", Table::result);
    if (flags.settings.regions == 0) continue;
    add(".jk", Table::realisations);
    add(".jkerr", Table::errors);
  }
  const auto add_labels = [&](const char* ending, const Catalogue& catalogue) {
    files.add(flags.out + ending, [&catalogue](std::ostream& file) {
      for (const int label : catalogue.regions) file << label << '\n';
    });
  };
  if (makes_regions(flags)) {
    add_labels(".jkgal", results.inputs.galaxies);
    add_labels(".jkran", results.inputs.randoms);
  }
  return files;
}

}  // namespace

void measure(const Flags& flags, const Communicator& comm) {
  const bool writes = comm.rank() == 0;
  Results results;
  const Inputs& inputs = results.inputs;
  OutputFiles files;
  comm.together([&] {
    if (writes) files = plan_files(flags, results);
    results.inputs = read_inputs(flags);
  });
  if (writes) print_warnings(flags);
  results.header = common_header(flags, inputs);
  results.estimates = comm.or_abort([&] {
    return std::make_unique<Estimates>(flags, inputs, [&](Mode mode, Settings settings) {
      if (writes && isatty(STDERR_FILENO) != 0) settings.progress = progress_line(mode);
      return count_on(Exec(), comm, mode, inputs.galaxies, inputs.randoms, settings);
    });
  });
  comm.together([&] { files.write(); });
}

void write_sample(const std::string& name, const Communicator& comm) {
  comm.together([&] {
    if (comm.rank() > 0) return;
    const Inputs sample = make_sample(30000, 70000, 500, 1);
    OutputFiles files;
    files.add(name + ".gal", [&](std::ostream& file) { write_catalogue(file, sample.galaxies); });
    files.add(name + ".ran", [&](std::ostream& file) { write_catalogue(file, sample.randoms); });
    files.write();
  });
}

}  // namespace gramsci
