#include "Inputs.hpp"

#include "Checks.hpp"
#include "Numbers.hpp"
#include "SkyRegions.hpp"
#include "TextTable.hpp"

#include <algorithm>
#include <cmath>

namespace gramsci {
namespace {

struct Columns {
  std::array<std::size_t, 3> position{0, 1, 2};
  std::size_t weight = 3;
};

/// A name may go on after its word, as in "x [Mpc/h]". Past the last column if there is none.
std::size_t find_column(const TextTable& table, const std::vector<std::string>& words) {
  const auto found = std::ranges::find_if(table.names(), [&](const std::string& name) {
    return std::ranges::count(words, name.substr(0, name.find_first_of(" [(_/"))) > 0;
  });
  return found - table.names().begin();
}

/// Names say where the columns are. Without them they are x, y, z and the weight.
Columns columns_of(const TextTable& table, const std::string& path) {
  const std::size_t columns = table.columns();
  if (table.names().size() < std::max<std::size_t>(columns, 3)) return {};
  const std::size_t none = table.names().size();
  const Columns named{
      {find_column(table, {"x"}), find_column(table, {"y"}), find_column(table, {"z"})},
      find_column(table, {"w", "weight", "weights", "wt"})};
  if (std::ranges::max(named.position) == none) {
    if (find_column(table, {"ra"}) < none && find_column(table, {"dec"}) < none)
      fail(printable(path), " has the columns RA and Dec, but needs Cartesian x, y and z");
    return {};
  }
  if (std::ranges::max(named.position) >= columns && none > columns) return {};
  if (named.weight < none) return named;
  return {named.position, std::ranges::max(named.position) == 2 ? 3 : longest_line};
}

}  // namespace

Catalogue read_catalogue(const std::string& path) {
  const TextTable table(path);
  const Columns columns = columns_of(table, path);
  const bool has_weights = columns.weight < table.columns();
  Catalogue catalogue;
  catalogue.positions.resize(table.rows());
  catalogue.weights.resize(has_weights ? table.rows() : 0);
  table.for_each_row([&](Index row, const Fields& fields) {
    const auto number = [&](std::size_t column) {
      const double value = table.number(fields, column);
      if (std::abs(value) > largest_length) fail(value, " is beyond the limit of ", largest_length);
      return value;
    };
    for (int axis = 0; axis < 3; ++axis)
      catalogue.positions[row][axis] = number(columns.position[axis]);
    if (has_weights != (columns.weight < fields.size())) {
      fail(has_weights ? "it has no weight, but the first line of numbers has one"
                       : "it has a weight, but the first line of numbers has none");
    }
    if (has_weights) catalogue.weights[row] = number(columns.weight);
  });
  sum_of_weights(catalogue, printable(path));
  return catalogue;
}

std::vector<int> read_labels(const std::string& path, std::size_t points) {
  const TextTable table(path);
  std::vector<int> labels(table.rows());
  table.for_each_row([&](Index row, const Fields& fields) {
    if (fields.size() != 1) fail("it has ", fields.size(), " columns but must have one label");
    const double label = table.number(fields, 0);
    if (label != std::trunc(label)) fail("the label is ", label, " but must be a whole number");
    labels[row] = label >= 1 && label <= most_regions ? static_cast<int>(label) : 0;
  });
  if (labels.size() != points)
    fail(printable(path), " has ", labels.size(), " labels but its catalogue has ", points,
         " points");
  return labels;
}

Inputs read_inputs(const Flags& flags) {
  Inputs inputs{read_catalogue(flags.galaxies), {}};
  auto& [galaxies, randoms] = inputs;
  if (!flags.randoms.empty()) randoms = read_catalogue(flags.randoms);
  if (!flags.galaxy_labels.empty())
    galaxies.regions = read_labels(flags.galaxy_labels, galaxies.positions.size());
  if (!flags.random_labels.empty())
    randoms.regions = read_labels(flags.random_labels, randoms.positions.size());
  if (makes_regions(flags)) {
    const SkyRegions regions(randoms, flags.settings.regions);
    galaxies.regions = regions.labels(galaxies);
    randoms.regions = regions.labels(randoms);
  }
  return inputs;
}

}  // namespace gramsci
