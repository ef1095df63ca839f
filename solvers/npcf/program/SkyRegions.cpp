// The sky is cut again and again along meridians. Each cut tries many poles and starts its
// longitudes in the widest gap, so the footprint's place on the sky does not matter.

#include "SkyRegions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <utility>

namespace gramsci {
namespace {

using Direction = SkyRegions::Direction;
using Meridians = SkyRegions::Meridians;
using SortedPoints = std::vector<std::pair<double, Direction>>;

constexpr int trial_poles = 32;
constexpr Index most_trial_points = 1024;

/// A gap between patches is wider than so many points on either side. Chance rarely leaves one.
constexpr Index points_beside_gap = 20;

/// In radians. Rounding parts the points on one line of sight by less.
constexpr double narrowest_gap = 1e-6;

/// In regions. A smaller patch is too light to be a region, and joins a neighbour.
constexpr double least_patch = 0.25;

double dot_product(const Direction& a, const Direction& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Direction direction_of(const std::array<double, 3>& x) {
  const double length = std::sqrt(dot_product(x, x));
  return length > 0 ? Direction{x[0] / length, x[1] / length, x[2] / length} : x;
}

/// The poles lie on a Fibonacci spiral over one hemisphere.
Meridians about_pole(int pole) {
  const double height = 1 - static_cast<double>(pole) / trial_poles;
  const double angle = 2 * std::numbers::pi * std::numbers::phi * pole;
  return {{height * std::cos(angle), height * std::sin(angle), -std::sqrt(1 - height * height)},
          {-std::sin(angle), std::cos(angle), 0}};
}

/// Turns the meridians so that the longitude jumps from pi to -pi in the widest gap. Returns the
/// points with their longitudes, rising.
SortedPoints open_at_gap(Meridians& meridians, const std::vector<Direction>& points) {
  SortedPoints sorted(points.size());
  std::ranges::transform(points, sorted.begin(), [&](const Direction& point) {
    return std::pair(meridians.longitude(point), point);
  });
  std::ranges::sort(sorted, {}, &SortedPoints::value_type::first);
  std::size_t first = 0;
  double widest = sorted.front().first + 2 * std::numbers::pi - sorted.back().first;
  for (std::size_t k = 1; k < sorted.size(); ++k) {
    const double gap = sorted[k].first - sorted[k - 1].first;
    if (gap > widest) first = k;
    widest = std::max(widest, gap);
  }
  const double turn = sorted[first].first - widest / 2 + std::numbers::pi;
  for (int axis = 0; axis < 3; ++axis) {
    const double zero = meridians.zero[axis];
    meridians.zero[axis] = std::cos(turn) * zero + std::sin(turn) * meridians.quarter[axis];
    meridians.quarter[axis] = std::cos(turn) * meridians.quarter[axis] - std::sin(turn) * zero;
  }
  for (std::size_t k = 0; k < sorted.size(); ++k)
    sorted[k].first += (k < first ? 2 * std::numbers::pi : 0) - turn;
  std::ranges::rotate(sorted, sorted.begin() + static_cast<Index>(first));
  return sorted;
}

/// Of `count` points, those that go to the first half of the regions.
Index first_half(Index count, int regions) {
  return std::clamp<Index>((count * (regions / 2) + regions / 2) / regions, 1, count - 1);
}

/// Adds a cut in each gap between patches. Returns the gaps' share of all longitudes.
double cut_at_gaps(Meridians& meridians, const SortedPoints& sorted, int regions) {
  const Index count = std::ssize(sorted);
  const auto share = static_cast<Index>(least_patch * static_cast<double>(count) / regions);
  const Index least = std::max(share, points_beside_gap) + 1;
  const auto width = [&](Index first, Index steps) {
    return sorted[first + steps].first - sorted[first].first;
  };
  double empty = 0;
  for (Index k = least; k + least <= count; ++k) {
    const double gap = width(k - 1, 1);
    if (gap <= width(k - 1 - points_beside_gap, points_beside_gap) ||
        gap <= width(k, points_beside_gap) || gap < narrowest_gap)
      continue;
    meridians.cuts.push_back(sorted[k].first - gap / 2);
    empty += gap / width(0, count - 1);
    k += least - 1;
  }
  return empty;
}

/// The greater it is, the less the two halves scatter about their centres.
double compactness_of_halves(const SortedPoints& sorted, int regions) {
  const std::array<Index, 3> ends{0, first_half(std::ssize(sorted), regions), std::ssize(sorted)};
  double compactness = 0;
  for (int half = 0; half < 2; ++half) {
    Direction sum{};
    for (Index k = ends[half]; k < ends[half + 1]; ++k) {
      for (int axis = 0; axis < 3; ++axis) sum[axis] += sorted[k].second[axis];
    }
    compactness += dot_product(sum, sum) / static_cast<double>(ends[half + 1] - ends[half]);
  }
  return compactness;
}

/// Those with the most and the widest gaps, or else the most compact halves.
Meridians best_meridians(const std::vector<Direction>& points, int regions) {
  std::vector<Direction> sample(std::min(std::ssize(points), most_trial_points));
  for (std::size_t k = 0; k < sample.size(); ++k)
    sample[k] = points[k * points.size() / sample.size()];
  Meridians best;
  std::tuple<std::size_t, double, double> best_merit(0, 0, -1);
  for (int pole = 0; pole < trial_poles; ++pole) {
    Meridians own = about_pole(pole);
    const SortedPoints sorted = open_at_gap(own, sample);
    const double empty = cut_at_gaps(own, sorted, regions);
    const std::tuple merit(own.cuts.size(), empty, compactness_of_halves(sorted, regions));
    // With more patches than regions, the gap nearest to the middle keeps the regions alike.
    if (std::ssize(own.cuts) >= regions) {
      const auto from_middle = [&](double cut) {
        const auto above =
            std::ranges::lower_bound(sorted, cut, {}, &SortedPoints::value_type::first);
        return std::abs(above - sorted.begin() - first_half(std::ssize(sorted), regions));
      };
      own.cuts = {std::ranges::min(own.cuts, {}, from_middle)};
    }
    if (merit > best_merit) best = own;
    best_merit = std::max(best_merit, merit);
  }
  return best;
}

double halving_cut(const Meridians& meridians, const std::vector<Direction>& points, int regions) {
  std::vector<double> longitudes(points.size());
  std::ranges::transform(points, longitudes.begin(),
                         [&](const Direction& point) { return meridians.longitude(point); });
  const auto above = longitudes.begin() + first_half(std::ssize(points), regions);
  std::ranges::nth_element(longitudes, above);
  return (*std::max_element(longitudes.begin(), above) + *above) / 2;
}

/// One region for each piece, and each further one for the piece whose regions are the fullest.
std::vector<int> share_regions(const std::vector<std::vector<Direction>>& pieces, int regions) {
  std::vector<int> shares(pieces.size(), 1);
  const auto load = [&](std::size_t k) {
    return static_cast<double>(pieces[k].size()) / (shares[k] + 0.5);
  };
  for (Index given = std::ssize(pieces); given < regions; ++given) {
    std::size_t fullest = 0;
    for (std::size_t k = 1; k < pieces.size(); ++k) fullest = load(k) > load(fullest) ? k : fullest;
    ++shares[fullest];
  }
  return shares;
}

}  // namespace

double SkyRegions::Meridians::longitude(const Direction& direction) const {
  return std::atan2(dot_product(direction, quarter), dot_product(direction, zero));
}

std::size_t SkyRegions::Meridians::piece_of(const Direction& direction) const {
  return std::ranges::lower_bound(cuts, longitude(direction)) - cuts.begin();
}

SkyRegions::Part SkyRegions::divide(std::vector<Direction> points, int first_label, int regions) {
  if (std::ssize(points) < regions) {
    fail("the random points lie in too few directions from the origin for so many regions; lower ",
         "-njk, or pass -jkgal and -jkran");
  }
  Part part{first_label};
  if (regions == 1) return part;
  Meridians& meridians = part.meridians;
  meridians = best_meridians(points, regions);
  if (meridians.cuts.empty()) meridians.cuts = {halving_cut(meridians, points, regions)};
  std::vector<std::vector<Direction>> pieces(meridians.cuts.size() + 1);
  for (const Direction& point : std::exchange(points, {}))
    pieces[meridians.piece_of(point)].push_back(point);
  const std::vector<int> shares = share_regions(pieces, regions);
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    part.pieces.push_back(divide(std::move(pieces[k]), first_label, shares[k]));
    first_label += shares[k];
  }
  return part;
}

SkyRegions::SkyRegions(const Catalogue& randoms, int count) {
  if (std::ssize(randoms.positions) < count)
    fail("-njk is ", count, " but there are only ", randoms.positions.size(), " random points");
  std::vector<Direction> points(randoms.positions.size());
  std::ranges::transform(randoms.positions, points.begin(), direction_of);
  std::ranges::sort(points);  // so that the order of the rows does not matter
  sky_ = divide(std::move(points), 1, count);
}

std::vector<int> SkyRegions::labels(const Catalogue& catalogue) const {
  std::vector<int> all(catalogue.positions.size());
  std::ranges::transform(catalogue.positions, all.begin(), [&](const auto& x) {
    const Direction direction = direction_of(x);
    const Part* part = &sky_;
    while (!part->pieces.empty()) part = &part->pieces[part->meridians.piece_of(direction)];
    return part->label;
  });
  return all;
}

}  // namespace gramsci
