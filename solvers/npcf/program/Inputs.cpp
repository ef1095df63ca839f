#include "Inputs.hpp"

#include "Numbers.hpp"
#include "SkyRegions.hpp"
#include "TextTable.hpp"

#include <algorithm>
#include <iomanip>
#include <limits>

namespace gramsci {
namespace {

[[noreturn]] void refuse_for_memory(const std::string& path) {
  fail("there is not enough memory to read ", printable(path),
       "; take fewer points, or fewer ranks on each machine");
}

}  // namespace

CatalogueFile read_catalogue(const std::string& path, ColumnRequest request,
                             std::optional<double> omega_m) try {
  CatalogueFile file;
  request.is_sky = omega_m.has_value();
  if (omega_m) file.cosmology.emplace(*omega_m);
  is_fits(path) ? read_fits(path, request, file) : read_text(path, request, file);
  sum_of_weights(file.catalogue, printable(path));
  return file;
} catch (const std::bad_alloc&) {
  refuse_for_memory(path);
}

std::vector<int> read_labels(const std::string& path, std::size_t points) try {
  const TextTable table(path);
  std::vector<int> labels(table.rows());
  table.for_each_row([&](Index row, const Fields& fields) {
    if (filled(fields) != 1) fail("it has ", filled(fields), " columns but must have one label");
    const double label = table.number(fields, 0);
    if (label != std::trunc(label)) fail("the label is ", label, " but must be a whole number");
    using Limits = std::numeric_limits<int>;
    labels[row] = static_cast<int>(std::clamp<double>(label, Limits::min(), Limits::max()));
  });
  if (labels.size() != points)
    fail(printable(path), " has ", labels.size(), " labels but its catalogue has ", points,
         " points");
  return labels;
} catch (const std::bad_alloc&) {
  refuse_for_memory(path);
}

Inputs read_inputs(const Flags& flags) {
  Inputs inputs;
  const auto read = [&](const char* kind, const std::string& path, const ColumnRequest& request,
                        const std::string& labels) {
    CatalogueFile file = read_catalogue(path, request, flags.omega_m);
    inputs.origin += join("# columns of the ", kind, ": ", file.columns.description, '\n');
    if (!labels.empty())
      file.catalogue.regions = read_labels(labels, file.catalogue.positions.size());
    return std::move(file.catalogue);
  };
  inputs.galaxies = read("galaxies", flags.galaxies, flags.galaxy_columns, flags.galaxy_labels);
  if (!flags.randoms.empty())
    inputs.randoms = read("randoms", flags.randoms, flags.random_columns, flags.random_labels);
  if (flags.omega_m) {
    inputs.origin += join("# flat Lambda-CDM with Omega_m = ", std::setprecision(15),
                          *flags.omega_m, "; lengths in Mpc/h\n");
  }
  if (makes_regions(flags)) {
    const SkyRegions regions(inputs.randoms, flags.settings.regions);
    inputs.galaxies.regions = regions.labels(inputs.galaxies);
    inputs.randoms.regions = regions.labels(inputs.randoms);
  }
  return inputs;
}

}  // namespace gramsci
