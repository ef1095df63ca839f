#pragma once

#include <Kokkos_Core.hpp>

namespace PascalTDMA::npcf::detail {

inline constexpr double pi = Kokkos::numbers::pi;

struct Vector {
  double x, y, z;

  KOKKOS_FORCEINLINE_FUNCTION Vector operator+(const Vector& b) const {
    return {x + b.x, y + b.y, z + b.z};
  }
  KOKKOS_FORCEINLINE_FUNCTION Vector operator-(const Vector& b) const {
    return {x - b.x, y - b.y, z - b.z};
  }
  KOKKOS_FORCEINLINE_FUNCTION Vector operator/(double b) const { return {x / b, y / b, z / b}; }
};

KOKKOS_FORCEINLINE_FUNCTION double dot(const Vector& a, const Vector& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

KOKKOS_FORCEINLINE_FUNCTION Vector cross(const Vector& a, const Vector& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// 0 if either has no length.
KOKKOS_FORCEINLINE_FUNCTION double absolute_cosine(const Vector& a, const Vector& b) {
  const double squares = dot(a, a) * dot(b, b);
  constexpr double least = Kokkos::Experimental::norm_min_v<double>;
  return Kokkos::abs(dot(a, b)) / Kokkos::sqrt(squares > least ? squares : least);
}

/// The floor of `place`, kept from 0 to count - 1.
KOKKOS_FORCEINLINE_FUNCTION int clamped_bin(double place, int count) {
  return Kokkos::clamp(static_cast<int>(place), 0, count - 1);
}

KOKKOS_FORCEINLINE_FUNCTION int mu_bin(double mu, int count) {
  return clamped_bin((mu + 1) * count / 2, count);
}

/// Distances in open space or a periodic box, and which of them link two points.
struct Metric {
  /// To the nearest image.
  KOKKOS_FORCEINLINE_FUNCTION Vector between(const Vector& from, const Vector& to) const {
    const Vector d = to - from;
    // Open space has sides of 0, which change nothing.
    return {nearest(d.x, box.x), nearest(d.y, box.y), nearest(d.z, box.z)};
  }

  KOKKOS_FORCEINLINE_FUNCTION double square(const Vector& from, const Vector& to) const {
    Vector d = to - from;
    if (is_periodic) d = {shorter(d.x, box.x), shorter(d.y, box.y), shorter(d.z, box.z)};
    return dot(d, d);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool links(double square) const {
    return square > least_square && square < most_square;
  }

  /// The line of sight to the centroid of some points, given the sum of their positions.
  KOKKOS_FORCEINLINE_FUNCTION Vector sight(const Vector& sum) const {
    const double open = is_periodic ? 0 : 1;
    return {open * sum.x, open * sum.y, open * sum.z + (1 - open)};
  }

  double least_square, most_square;
  Vector box;
  bool is_periodic;

 private:
  KOKKOS_FORCEINLINE_FUNCTION static double nearest(double d, double side) {
    return 2 * Kokkos::abs(d) > side ? d - Kokkos::copysign(side, d) : d;
  }

  KOKKOS_FORCEINLINE_FUNCTION static double shorter(double d, double side) {
    const double direct = Kokkos::abs(d);
    return direct < side - direct ? direct : side - direct;
  }
};

}  // namespace PascalTDMA::npcf::detail
