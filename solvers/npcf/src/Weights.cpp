#include "Weights.hpp"

#include "Checks.hpp"

#include <algorithm>
#include <cmath>

namespace PascalTDMA::npcf::detail {
namespace {

constexpr std::array names{"the galaxies", "the randoms"};

/// Labels that are off by one would silently make the errors too small.
void require_labels(const std::array<const Catalogue*, 2>& both, int regions) {
  std::vector<bool> has_points(regions + 1);
  for (int k = 0; k < 2; ++k) {
    if (both[k]->regions.size() != both[k]->positions.size())
      fail(names[k], " have no jackknife labels, but a jackknife needs them for each catalogue");
    for (const int label : both[k]->regions) {
      if (label > regions)
        fail(names[k], " have the jackknife label ", label, " but there are ", regions, " regions");
      has_points[std::max(label, 0)] = true;
    }
    if (std::ranges::count(both[k]->regions, 0) > 0 &&
        std::ranges::count(both[k]->regions, regions) == 0)
      fail(names[k], " have the jackknife label 0 but not ", regions, "; labels must start at 1");
  }
  const auto empty = std::find(has_points.begin() + 1, has_points.end(), false);
  if (empty != has_points.end())
    fail("jackknife region ", empty - has_points.begin(), " of ", regions, " has no points");
}

/// Item 0 has all points. Nothing is subtracted, so one heavy region costs the rest no digits.
std::vector<double> sums_without(const Catalogue& catalogue, int regions, const char* name) {
  std::vector<double> own(regions + 1);
  double size = 0;
  for (std::size_t k = 0; k < catalogue.positions.size(); ++k) {
    const double weight = catalogue.weights.empty() ? 1 : catalogue.weights[k];
    own[std::max(catalogue.regions[k], 0)] += weight;
    size += weight < 0 ? -weight : 0;
  }
  std::vector<double> sums(regions + 1);
  for (int region = regions; region > 0; --region) {
    sums[region] = sums[0];
    sums[0] += own[region];
  }
  sums[0] += own[0];
  for (int region = 1; region <= regions; ++region) {
    sums[region] += own[region - 1];
    own[region] += own[region - 1];
    if (std::abs(sums[region]) <= 1e-14 * size)
      fail(name, " have no weight outside jackknife region ", region, "; take more regions");
  }
  return sums;
}

}  // namespace

WeightScales::WeightScales(const Catalogue& galaxies, const Catalogue& randoms, int regions)
    : units_{sum_of_weights(galaxies, names[0]), sum_of_weights(randoms, names[1])},
      factors_(regions + 1, {1, 1}) {
  if (galaxies.positions.empty()) fail("there are no galaxies");
  if (regions == 0) return;
  const std::array both{&galaxies, &randoms};
  require_labels(both, regions);
  for (int k = 0; k < 2 && !both[k]->positions.empty(); ++k) {
    // Equal weights become 1, so that their sums are exact.
    units_[k] = both[k]->weights.empty() ? 1 : 0;
    for (const double weight : both[k]->weights) units_[k] = std::max(units_[k], std::abs(weight));
    const std::vector<double> sums = sums_without(*both[k], regions, names[k]);
    for (int region = 0; region <= regions; ++region)
      factors_[region][k] = units_[k] / sums[region];
  }
}

double WeightScales::factor(int without_region, int galaxies, int randoms) const {
  double product = 1;
  for (int k = 0; k < galaxies + randoms; ++k)
    product *= factors_[without_region][k < galaxies ? 0 : 1];
  return product;
}

}  // namespace PascalTDMA::npcf::detail
