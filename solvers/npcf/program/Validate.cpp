#include "Validate.hpp"

#include "Count.hpp"
#include "PlainCount.hpp"
#include "Sample.hpp"
#include "SkyRegions.hpp"

#include <iomanip>

namespace gramsci {

bool validate(const Flags& flags, double tolerance, const Communicator& comm, std::ostream& out) {
  std::vector<std::pair<std::string, Settings>> cases{{"as given", flags.settings}};
  Inputs inputs;
  if (flags.galaxies.empty()) {
    inputs = make_sample(300, 500, 80, 1);
    const SkyRegions regions(inputs.randoms, 5);
    inputs.galaxies.regions = regions.labels(inputs.galaxies);
    inputs.randoms.regions = regions.labels(inputs.randoms);
    cases = {
        {"plain", {.rmin = 1, .rmax = 20, .bins = 4}},
        {"-log -nmu 5",
         {.rmin = 4, .rmax = 20, .bins = 3, .logarithmic = true, .mu_bins = 5, .multipoles = true}},
        {"-nmu 4", {.rmax = 20, .bins = 7, .mu_bins = 4}},
        {"-box -nmu 3",
         {.rmax = 18, .bins = 3, .mu_bins = 3, .box = {80, 72, 90}, .multipoles = true}},
        {"-njk 5", {.rmin = 1, .rmax = 20, .bins = 3, .regions = 5, .multipoles = true}}};
  } else {
    comm.together([&] { inputs = read_inputs(flags); });
  }

  out << version_line() << " against a plain count, with a tolerance of " << tolerance << '\n';
  bool passes = true;
  for (const auto& [name, settings] : cases) {
    for (const Mode mode : flags.modes) {
      const Counts counts = count_on(Exec(), comm, mode, inputs.galaxies, inputs.randoms, settings);
      double error = 0;
      comm.together([&, &own = settings] {
        if (comm.rank() == 0) error = largest_error(counts, plain_count(mode, inputs, own));
      });
      comm.maximum({&error, 1});
      passes = passes && error <= tolerance;
      out << std::left << std::setw(7) << name_of(mode) << std::setw(20) << name << "largest error "
          << std::setprecision(2) << std::setw(10) << error
          << (error <= tolerance ? "ok" : "MISMATCH") << '\n';
    }
  }
  return passes;
}

}  // namespace gramsci
