#pragma once

// The volume that three balls share. Each of its points belongs to the ball in which its power,
// distance^2 - radius^2, is largest. So it is the sum of three balls, each cut by two planes.

#include "Geometry.hpp"

namespace PascalTDMA::npcf::detail {

struct Shell {
  double inner, outer;
};

inline double shell_volume(const Shell& shell) {
  return 4 * pi / 3 * (Kokkos::pow(shell.outer, 3) - Kokkos::pow(shell.inner, 3));
}

/// In the plane of the centres: the side of a line that has normal . x >= offset.
struct HalfPlane {
  double normal_x, normal_y, offset;
};

/// The integral of (radius^2 - s^2)^(3/2) over the angle at a ball's centre, along a ray that
/// passes it at the signed distance h and starts `from` beyond its nearest point. s is the
/// distance.
KOKKOS_INLINE_FUNCTION double along_ray(double radius, double h, double from) {
  const double half_chord_square = radius * radius - h * h;
  const double height_square = half_chord_square - from * from;
  if (half_chord_square <= 0 || (height_square <= 0 && from > 0)) return 0;
  const double of_angle = (h > 0 ? 1 : -1) * radius * radius * radius;
  const double of_chord = h * (radius * radius + half_chord_square / 2);
  if (height_square <= 0) return pi * (of_angle - of_chord);
  const double height = Kokkos::sqrt(height_square);
  return of_angle * Kokkos::atan2(Kokkos::abs(h) * height, radius * from) -
         of_chord * Kokkos::atan2(height, from) + h * from * height / 2;
}

/// Of the part of a ball at the origin that is in both, by Green's theorem on their two rays.
KOKKOS_INLINE_FUNCTION double cut_ball_volume(double radius, const HalfPlane& a,
                                              const HalfPlane& b) {
  const double cos_angle = a.normal_x * b.normal_x + a.normal_y * b.normal_y;
  const double sin_angle = Kokkos::abs(a.normal_x * b.normal_y - a.normal_y * b.normal_x);
  const double whole = a.offset < 0 && b.offset < 0 ? 2 * pi * radius * radius * radius : 0;
  return 2.0 / 3 *
         (whole - along_ray(radius, -a.offset, (b.offset - a.offset * cos_angle) / sin_angle) -
          along_ray(radius, -b.offset, (a.offset - b.offset * cos_angle) / sin_angle));
}

/// Three centres that are not on one line.
class ThreeCentres {
 public:
  KOKKOS_FUNCTION ThreeCentres(double r12, double r13, double r23) {
    const double x = (r12 * r12 + r13 * r13 - r23 * r23) / (2 * r12);
    const double y = Kokkos::sqrt(Kokkos::max((r13 - x) * (r13 + x), 1e-30 * r13 * r13));
    edges_[0] = {1, 0, r12};
    edges_[1] = {(x - r12) / r23, y / r23, r23};
    edges_[2] = {-x / r13, -y / r13, r13};
  }

  KOKKOS_FUNCTION double shared_volume(const Kokkos::Array<double, 3>& radii) const {
    for (int k = 0; k < 3; ++k) {
      if (radii[k] == 0 || radii[k] + radii[(k + 1) % 3] <= edges_[k].length) return 0;
    }
    double volume = 0;
    for (int k = 0; k < 3; ++k) {
      const int before = (k + 2) % 3;
      volume += cut_ball_volume(radii[k], edges_[k].side(1, radii[k], radii[(k + 1) % 3]),
                                edges_[before].side(-1, radii[k], radii[before]));
    }
    return volume;
  }

 private:
  /// From centre k to the next.
  struct Edge {
    /// Where the power of the ball at one end is the larger, as seen from its centre.
    KOKKOS_FUNCTION HalfPlane side(double sign, double own, double other) const {
      return {sign * x, sign * y, (length * length + (own - other) * (own + other)) / (2 * length)};
    }
    double x, y, length;
  };

  Edge edges_[3];
};

}  // namespace PascalTDMA::npcf::detail
