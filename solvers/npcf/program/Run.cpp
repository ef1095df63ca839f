#include "Run.hpp"

#include "Count.hpp"
#include "Covariance.hpp"
#include "OutputFiles.hpp"
#include "ResultTable.hpp"
#include "Sample.hpp"

#include <unistd.h>

#include <functional>
#include <iomanip>
#include <iostream>
#include <memory>

namespace gramsci {
namespace {

void print_notes(const Flags& flags, const Estimates& estimates) {
  if (flags.randoms.empty() && !is_periodic(flags.settings))
    std::cerr
        << "gramsci_kokkos: without -ran or -box there are only counts; all estimates are NaN\n";
  for (const Mode mode : flags.modes) {
    if (flags.settings.regions == 0 || has_covariance(mode, flags.settings)) continue;
    std::cerr << "gramsci_kokkos: -" << name_of(mode) << " has " << estimates.cells(mode).size()
              << " cells, and a covariance matrix may have " << most_covariance_cells
              << ", so none is written; the .jk file has all realisations\n";
  }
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
    for (const Statistic& statistic : statistics_of(mode)) {
      // An older matrix must not pass for this run's.
      if (!has_covariance(mode, flags.settings)) {
        if (!std::filesystem::exists(name + statistic.ending)) continue;
        files.add(name + statistic.ending, [&results](std::ostream& file) {
          file << results.header << "# too many cells for a covariance matrix\n";
        });
        continue;
      }
      files.add(name + statistic.ending, [&flags, &results, mode, statistic](std::ostream& file) {
        write_covariance(file << results.header, statistic, mode, flags.settings,
                         *results.estimates);
      });
    }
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

  results.header = common_header(flags, inputs);
  results.estimates = comm.or_abort([&] {
    return std::make_unique<Estimates>(flags, inputs, [&](Mode mode, Settings settings) {
      if (writes && isatty(STDERR_FILENO) != 0) settings.progress = progress_line(mode);
      return count_on(Exec(), comm, mode, inputs.galaxies, inputs.randoms, settings);
    });
  });
  comm.together([&] { files.write(); });
  if (writes) print_notes(flags, *results.estimates);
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
