#include "SkyRegions.hpp"

#include <algorithm>
#include <cmath>

namespace gramsci {
namespace {

double height_of(const std::array<double, 3>& x) {
  const double length = std::sqrt(x[0] * x[0] + x[1] * x[1] + x[2] * x[2]);
  return length > 0 ? x[2] / length : 0;
}

double azimuth_of(const std::array<double, 3>& x) { return std::atan2(x[1], x[0]); }

/// Halfway between two sorted values, with part / parts of them below.
double cut(const std::vector<double>& sorted, Index part, Index parts) {
  const Index count = std::ssize(sorted);
  const Index below = std::clamp<Index>((2 * part * count + parts) / (2 * parts), 1, count - 1);
  return (sorted[below - 1] + sorted[below]) / 2;
}

/// A value on a cut is below it.
int place_among(const std::vector<double>& cuts, double value) {
  return static_cast<int>(std::ranges::lower_bound(cuts, value) - cuts.begin());
}

}  // namespace

SkyRegions::SkyRegions(const Catalogue& randoms, int count) {
  if (std::ssize(randoms.positions) < count)
    fail("-njk is ", count, " but there are only ", randoms.positions.size(), " random points");
  const auto bands = static_cast<int>(std::lround(std::sqrt(count)));
  for (int band = 0; band <= bands; ++band)
    slices_below_.push_back(band * (count / bands) + std::min(band, count % bands));

  std::vector<double> heights(randoms.positions.size());
  std::ranges::transform(randoms.positions, heights.begin(), height_of);
  std::ranges::sort(heights);
  for (int band = 1; band < bands; ++band)
    band_cuts_.push_back(cut(heights, slices_below_[band], count));

  std::vector<std::vector<double>> azimuths(bands);
  for (const auto& x : randoms.positions)
    azimuths[place_among(band_cuts_, height_of(x))].push_back(azimuth_of(x));
  slice_cuts_.resize(bands);
  for (int band = 0; band < bands; ++band) {
    const int slices = slices_below_[band + 1] - slices_below_[band];
    if (azimuths[band].size() < 2 && slices > 1)
      fail("the random points cover too little of the sky for ", count,
           " regions; pass -jkgal and -jkran");
    std::ranges::sort(azimuths[band]);
    for (int slice = 1; slice < slices; ++slice)
      slice_cuts_[band].push_back(cut(azimuths[band], slice, slices));
  }
}

std::vector<int> SkyRegions::labels(const Catalogue& catalogue) const {
  std::vector<int> all(catalogue.positions.size());
  std::ranges::transform(catalogue.positions, all.begin(), [&](const auto& x) {
    const int band = place_among(band_cuts_, height_of(x));
    return slices_below_[band] + place_among(slice_cuts_[band], azimuth_of(x)) + 1;
  });
  return all;
}

}  // namespace gramsci
