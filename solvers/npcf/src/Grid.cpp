#include "Grid.hpp"

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace PascalTDMA::npcf::detail {
namespace {

/// Both catalogues, by row.
class AllPoints {
 public:
  AllPoints(const Catalogue& galaxies, const Catalogue& randoms, const WeightScales& scales,
            const Settings& settings)
      : catalogues_{&galaxies, &randoms}, scales_(scales), settings_(settings) {}

  int count() const { return static_cast<int>(first_random() + catalogues_[1]->positions.size()); }

  Vector position(int row) const {
    const auto wrapped = [&](int axis) {
      const double x = catalogue(row).positions[own(row)][axis];
      if (!is_periodic(settings_)) return x;
      const double rest = std::fmod(x, settings_.box[axis]);
      return rest < 0 ? rest + settings_.box[axis] : rest;
    };
    return {wrapped(0), wrapped(1), wrapped(2)};
  }

  double weight(int row) const {
    const std::vector<double>& weights = catalogue(row).weights;
    return (weights.empty() ? 1 : weights[own(row)]) / scales_.unit(row >= first_random());
  }

  Point point(int row) const {
    const int label = settings_.regions > 0 ? catalogue(row).regions[own(row)] : 0;
    return {position(row), weight(row), row < first_random() ? 0 : 1, std::max(label, 0)};
  }

  /// The least and the largest coordinate along each axis.
  std::array<std::pair<double, double>, 3> bounds() const {
    const std::array<double, 3>& box = settings_.box;
    if (is_periodic(settings_)) return {{{0, box[0]}, {0, box[1]}, {0, box[2]}}};
    auto least = catalogues_[0]->positions[0];
    auto most = least;
    for (const Catalogue* const each : catalogues_) {
      for (const auto& x : each->positions) {
        least = {std::min(least[0], x[0]), std::min(least[1], x[1]), std::min(least[2], x[2])};
        most = {std::max(most[0], x[0]), std::max(most[1], x[1]), std::max(most[2], x[2])};
      }
    }
    return {{{least[0], most[0]}, {least[1], most[1]}, {least[2], most[2]}}};
  }

 private:
  Index first_random() const { return std::ssize(catalogues_[0]->positions); }
  const Catalogue& catalogue(int row) const { return *catalogues_[row < first_random() ? 0 : 1]; }
  Index own(int row) const { return row < first_random() ? row : row - first_random(); }

  std::array<const Catalogue*, 2> catalogues_;
  const WeightScales& scales_;
  const Settings& settings_;
};

/// Not initialised, so that all threads share the first touch of its pages.
template <class T>
auto host_array(const char* label, Index count) {
  return Kokkos::View<T*, Kokkos::HostSpace>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), count);
}

template <class Body>
void on_host_threads(const char* label, Index count, const Body& body) {
  PascalTDMA::detail::for_each_index(label, Kokkos::DefaultHostExecutionSpace(), count,
                                     [&](Index k) { body(static_cast<int>(k)); });
}

/// Voxels are short along x, where those of a row are one Range.
std::array<GridAxis, 3> grid_axes(const AllPoints& points, const Settings& settings) {
  constexpr std::array<double, 3> per_rmax{8, 2, 2};
  const auto bounds = points.bounds();
  std::array<double, 3> lengths{};
  std::array<double, 3> counts{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [least, most] = bounds[axis];
    // A voxel's number must fit an int.
    const double farthest = std::max(-least, most);
    lengths[axis] = std::max(settings.rmax / per_rmax[axis], farthest * 1e-9);
    counts[axis] =
        std::floor(is_periodic(settings) ? settings.box[axis] / lengths[axis]
                                         : (most - least) / lengths[axis] + per_rmax[axis] + 2);
  }
  while (counts[0] * counts[1] * counts[2] > std::min(4.0 * points.count() + 4096, 1e9)) {
    int longest = counts[1] > counts[2] ? 1 : 2;
    if (counts[0] / per_rmax[0] > counts[longest] / per_rmax[longest]) longest = 0;
    counts[longest] = std::ceil(counts[longest] * 0.75);
  }
  std::array<GridAxis, 3> axes{};
  for (int axis = 0; axis < 3; ++axis) {
    // The grid must repeat a whole number of times in a box.
    const double repeats =
        std::max(std::floor(settings.box[axis] / lengths[axis] / counts[axis]), 1.0);
    const double length =
        is_periodic(settings) ? settings.box[axis] / (repeats * counts[axis]) : lengths[axis];
    axes[axis] = {length, 1 / length, static_cast<int>(counts[axis])};
  }
  return axes;
}

}  // namespace

SortedPoints::SortedPoints(const Exec& exec, const Catalogue& galaxies, const Catalogue& randoms,
                           const WeightScales& scales, const Settings& settings) {
  const std::size_t all = galaxies.positions.size() + randoms.positions.size();

  if (all > 2'000'000'000) fail("there are ", all, " points but may be at most 2000000000");
  const AllPoints points(galaxies, randoms, scales, settings);
  const std::array<GridAxis, 3> axes = grid_axes(points, settings);
  const GridAxis& x = axes[0];
  const GridAxis& y = axes[1];
  const GridAxis& z = axes[2];

  // Points of weight 0 go past the last voxel.
  const int voxels = x.count * y.count * z.count;
  const auto voxel_of = host_array<int>("PascalTDMA::npcf::voxels of points", points.count());
  const auto starts = host_array<int>("PascalTDMA::npcf::voxels", voxels + 1);
  on_host_threads("PascalTDMA::npcf::clear voxels", voxels + 1, [&](int k) { starts[k] = 0; });
  on_host_threads("PascalTDMA::npcf::find voxels", points.count(), [&](int row) {
    const Vector at = points.position(row);
    const int line = z.place(at.z).voxel * y.count + y.place(at.y).voxel;
    voxel_of[row] = points.weight(row) == 0 ? voxels : line * x.count + x.place(at.x).voxel;
  });
  for (int row = 0; row < points.count(); ++row) ++starts[voxel_of[row]];
  std::partial_sum(starts.data(), starts.data() + starts.size(), starts.data());
  const auto rows = host_array<int>("PascalTDMA::npcf::rows", points.count());
  for (int row = points.count() - 1; row >= 0; --row) rows[--starts[voxel_of[row]]] = row;
  count_ = starts[voxels];

  const auto padded = [&]<class T>(Index words) {
    auto array = host_array<T>("PascalTDMA::npcf::points", words + PointList::padding);
    std::fill_n(array.data() + words, PointList::padding, 0);
    return array;
  };
  const auto reals = padded.template operator()<double>(Index{PointList::point_reals} * count_);
  const auto integers = padded.template operator()<int>(Index{PointList::point_integers} * count_);
  const PointList sorted{reals.data(), integers.data(), count_};
  on_host_threads("PascalTDMA::npcf::sort points", count_,
                  [&](int k) { sorted.set(k, points.point(rows[k])); });

  const auto memory = Kokkos::view_alloc(exec, Exec::memory_space());
  reals_ = Kokkos::create_mirror_view_and_copy(memory, reals);
  integers_ = Kokkos::create_mirror_view_and_copy(memory, integers);
  starts_ = Kokkos::create_mirror_view_and_copy(memory, starts);
  exec.fence("PascalTDMA::npcf::points copied");
  grid_ = {x, y, z, settings.rmax, starts_.data()};
}

}  // namespace PascalTDMA::npcf::detail
