#pragma once

#include "Flags.hpp"

namespace gramsci {

/// Jackknife regions with equal numbers of random points: bands in z / |x|, cut into slices in phi.
class SkyRegions {
 public:
  SkyRegions(const Catalogue& randoms, int count);

  /// From 1, through the slices of a band and then through the bands.
  std::vector<int> labels(const Catalogue& catalogue) const;

 private:
  std::vector<double> band_cuts_;
  std::vector<std::vector<double>> slice_cuts_;
  std::vector<int> slices_below_;
};

}  // namespace gramsci
