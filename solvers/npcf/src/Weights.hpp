#pragma once

#include "Common.hpp"

namespace PascalTDMA::npcf::detail {

/// Each weight is divided by the sum of its catalogue's, and that of a random point is negated. A
/// jackknife has other sums for each region that it leaves out, so it divides after the count.
class WeightScales {
 public:
  /// Throws if a catalogue or its labels are wrong.
  WeightScales(const Catalogue& galaxies, const Catalogue& randoms, int regions);

  /// What a weight is divided by before the count.
  double unit(bool is_random) const { return is_random ? -units_[1] : units_[0]; }

  /// What a tuple's weight is multiplied by after it. Region 0 leaves nothing out.
  double factor(int without_region, int galaxies, int randoms) const;

 private:
  std::array<double, 2> units_{};
  std::vector<std::array<double, 2>> factors_;
};

}  // namespace PascalTDMA::npcf::detail
