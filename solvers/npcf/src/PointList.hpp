#pragma once

#include "Common.hpp"
#include "Geometry.hpp"

namespace PascalTDMA::npcf::detail {

struct Point {
  Vector position;
  double weight;
  int randoms;  ///< 1 for a random point, and 0 for a galaxy
  int region;   ///< of the jackknife, or 0
};

/// Points, with each member in an array of `capacity`. The list of all points has only the first
/// `point_reals` and `point_integers` arrays.
struct PointList {
  static constexpr int point_reals = 4, point_integers = 2;
  static constexpr int all_reals = 7, all_integers = 4;
  /// This many points past the last may be read.
  static constexpr Index padding = 16;

  KOKKOS_FORCEINLINE_FUNCTION Vector position(Index k) const { return vector(0, k); }
  KOKKOS_FORCEINLINE_FUNCTION double weight(Index k) const { return reals[3 * capacity + k]; }
  KOKKOS_FORCEINLINE_FUNCTION int randoms(Index k) const { return integers[k]; }
  KOKKOS_FORCEINLINE_FUNCTION int region(Index k) const { return integers[capacity + k]; }

  /// The bins of a neighbour's edges to the vertices that are chosen, as digits.
  KOKKOS_FORCEINLINE_FUNCTION int& digits(Index k) const { return integers[2 * capacity + k]; }
  /// Room for a sort.
  KOKKOS_FORCEINLINE_FUNCTION int& order(Index k) const { return integers[3 * capacity + k]; }
  /// From the first vertex. For a tetrahedron it has the length 1.
  KOKKOS_FORCEINLINE_FUNCTION Vector direction(Index k) const { return vector(4, k); }

  KOKKOS_FORCEINLINE_FUNCTION Point point(Index k) const {
    return {position(k), weight(k), randoms(k), region(k)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(Index k, const Point& point) const {
    set_vector(0, k, point.position);
    reals[3 * capacity + k] = point.weight;
    integers[k] = point.randoms;
    integers[capacity + k] = point.region;
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_direction(Index k, const Vector& unit) const {
    set_vector(4, k, unit);
  }

  double* reals;
  int* integers;
  Index capacity;

 private:
  KOKKOS_FORCEINLINE_FUNCTION Vector vector(int first, Index k) const {
    const double* const x = reals + first * capacity + k;
    return {x[0], x[capacity], x[2 * capacity]};
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_vector(int first, Index k, const Vector& value) const {
    double* const x = reals + first * capacity + k;
    x[0] = value.x;
    x[capacity] = value.y;
    x[2 * capacity] = value.z;
  }
};

/// Consecutive points of a list.
struct Range {
  int first, end;
};

}  // namespace PascalTDMA::npcf::detail
