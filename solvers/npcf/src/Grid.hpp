#pragma once

// The neighbour search. Points are sorted by their *voxel* of a grid, with x fastest. The grid
// repeats, in open space too: distant points may then share a voxel, which costs only their tests,
// so its size follows the number of points and not their extent.

#include "PointList.hpp"
#include "Weights.hpp"

namespace PascalTDMA::npcf::detail {

struct GridAxis {
  struct Place {
    int voxel;
    double within;  ///< from 0 to 1
  };

  /// Voxels, counted from a Place's own.
  struct Offsets {
    int first, last;
    bool is_all;
  };

  /// Above the rounding error of a Place, in voxels.
  static constexpr double margin = 1e-5;

  KOKKOS_FORCEINLINE_FUNCTION Place place(double x) const {
    const double whole = Kokkos::floor(x * per_length);
    return {wrap(static_cast<int>(whole) % count), x * per_length - whole};
  }

  KOKKOS_FORCEINLINE_FUNCTION int wrap(int voxel) const {
    if (voxel < 0) return voxel + count;
    return voxel < count ? voxel : voxel - count;
  }

  KOKKOS_FORCEINLINE_FUNCTION Offsets near(const Place& own, double distance) const {
    const double reach = distance * per_length + margin;
    // Truncation is the floor, since `reach` is below 16.
    const int first = static_cast<int>(own.within - reach + 16) - 16;
    const auto last = static_cast<int>(own.within + reach);
    if (last - first < count) return {first, last, false};
    return {-own.voxel, count - 1 - own.voxel, true};
  }

  /// At most the squared distance to the voxel at `offset`.
  KOKKOS_FORCEINLINE_FUNCTION double gap(const Place& own, const Offsets& all, int offset) const {
    const double voxels = (offset > 0 ? offset - own.within : own.within - offset - 1) - margin;
    return all.is_all || voxels < 0 ? 0 : voxels * voxels * (length * length);
  }

  double length, per_length;  // of a voxel
  int count;
};

struct Grid {
  /// Calls visit(Range) for points from `from` on, among which are all within rmax of `centre`.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_range(const Vector& centre, int from,
                                                  const Visit& visit) const {
    const GridAxis::Place at_x = x.place(centre.x);
    const GridAxis::Place at_y = y.place(centre.y);
    const GridAxis::Place at_z = z.place(centre.z);
    const GridAxis::Offsets ys = y.near(at_y, rmax);
    const GridAxis::Offsets zs = z.near(at_z, rmax);
    for (int dz = zs.first; dz <= zs.last; ++dz) {
      for (int dy = ys.first; dy <= ys.last; ++dy) {
        const int* const row =
            starts + (Index{z.wrap(at_z.voxel + dz)} * y.count + y.wrap(at_y.voxel + dy)) * x.count;
        const double rest = rmax * rmax - z.gap(at_z, zs, dz) - y.gap(at_y, ys, dy);
        if (rest < 0 || row[x.count] <= from) continue;
        const GridAxis::Offsets xs = x.near(at_x, Kokkos::sqrt(rest));
        int first = x.wrap(at_x.voxel + xs.first);
        for (int end = first + xs.last - xs.first + 1; end > 0; end -= x.count, first = 0) {
          const Range range{Kokkos::max(row[first], from), row[Kokkos::min(end, x.count)]};
          if (range.first < range.end) visit(range);
        }
      }
    }
  }

  GridAxis x, y, z;
  double rmax;
  const int* starts;  ///< the first point of each voxel
};

/// The points of both catalogues on the device, with their scaled weights. It leaves out those
/// of weight 0.
class SortedPoints {
 public:
  SortedPoints(const Exec& exec, const Catalogue& galaxies, const Catalogue& randoms,
               const WeightScales& scales, const Settings& settings);

  PointList list() const { return {reals_.data(), integers_.data(), count_}; }
  Kokkos::View<int*> regions() const {
    return Kokkos::subview(integers_, std::pair(count_, 2 * count_));
  }
  const Grid& grid() const { return grid_; }
  int count() const { return count_; }

 private:
  Kokkos::View<double*> reals_;
  Kokkos::View<int*> integers_, starts_;
  Grid grid_{};
  int count_ = 0;
};

}  // namespace PascalTDMA::npcf::detail
