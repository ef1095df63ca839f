#pragma once

#include "Flags.hpp"

namespace gramsci {

/// Compact jackknife regions on the sky. Separate patches get regions of their own, and the regions
/// of a patch hold equally many random points.
class SkyRegions {
 public:
  using Direction = std::array<double, 3>;

  /// Cuts the sky along meridians about some pole.
  struct Meridians {
    Direction zero{}, quarter{};  ///< where the longitude is 0 and a right angle
    std::vector<double> cuts{};   ///< rising longitudes

    double longitude(const Direction& direction) const;
    std::size_t piece_of(const Direction& direction) const;
  };

  /// Throws if a region would have no random point.
  SkyRegions(const Catalogue& randoms, int count);

  /// From 1.
  std::vector<int> labels(const Catalogue& catalogue) const;

 private:
  /// One region, or a part of the sky that is cut further.
  struct Part {
    int label = 0;
    Meridians meridians{};
    std::vector<Part> pieces{};
  };

  static Part divide(std::vector<Direction> points, int first_label, int regions);

  Part sky_;
};

}  // namespace gramsci
