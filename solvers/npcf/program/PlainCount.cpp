#include "PlainCount.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <numeric>

namespace gramsci {
namespace {

using Triple = std::array<double, 3>;

double inner(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Triple outer(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Triple added(const Triple& a, const Triple& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

double cos_between(const Triple& a, const Triple& b) {
  const double squares = inner(a, a) * inner(b, b);
  return squares == 0 ? 0 : inner(a, b) / std::sqrt(squares);
}

int floor_within(double place, int count) {
  return std::clamp(static_cast<int>(std::floor(place)), 0, count - 1);
}

class PlainCounter {
 public:
  PlainCounter(Mode mode, const Inputs& inputs, const Settings& settings)
      : mode_(mode), settings_(settings), first_random_(std::ssize(inputs.galaxies.positions)) {
    append(inputs.galaxies, 1);
    append(inputs.randoms, -1);
  }

  PlainCells count() {
    std::vector<int> all(points_.size());
    std::iota(all.begin(), all.end(), 0);
    extend(all);
    return cells_;
  }

 private:
  struct Vertex {
    Triple x;
    double weight;
  };

  void append(const Catalogue& catalogue, double sign) {
    std::vector<double> weights = catalogue.weights;
    weights.resize(catalogue.positions.size(), 1);
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      Triple x = catalogue.positions[k];
      for (int axis = 0; axis < 3 && is_periodic(settings_); ++axis) {
        x[axis] = std::fmod(x[axis], settings_.box[axis]);
        x[axis] += x[axis] < 0 ? settings_.box[axis] : 0;
      }
      points_.push_back({x, sign * weights[k] / sum});
    }
  }

  Triple from_to(int a, int b) const {
    Triple d{};
    for (int axis = 0; axis < 3; ++axis) {
      d[axis] = points_[b].x[axis] - points_[a].x[axis];
      if (is_periodic(settings_))
        d[axis] -= settings_.box[axis] * std::round(d[axis] / settings_.box[axis]);
    }
    return d;
  }

  double square(int a, int b) const { return inner(from_to(a, b), from_to(a, b)); }

  int bin(int a, int b) const {
    const auto f = [&](double r) { return settings_.logarithmic ? std::log10(r) : r; };
    const double width = (f(settings_.rmax) - f(settings_.rmin)) / settings_.bins;
    return floor_within((f(std::sqrt(square(a, b))) - f(settings_.rmin)) * (1 / width),
                        settings_.bins);
  }

  /// The cosine to the line of sight: z in a box, and else that to the tuple's centroid.
  double to_sight(const Triple& direction) const {
    Triple sight{};
    for (const int point : tuple_) sight = added(sight, points_[point].x);
    return cos_between(direction, is_periodic(settings_) ? Triple{0, 0, 1} : sight);
  }

  double mu() const { return to_sight(from_to(tuple_[0], tuple_[1])); }

  int bin_of_mu(double value) const {
    return floor_within((value + 1) * settings_.mu_bins / 2, settings_.mu_bins);
  }

  /// Each candidate is linked to all of the tuple so far, and later than it.
  void extend(const std::vector<int>& candidates) {
    if (std::ssize(tuple_) == vertices_of(mode_)) {
      add_tuple();
      return;
    }
    for (const int next : candidates) {
      tuple_.push_back(next);
      std::vector<int> linked;
      for (std::size_t k = 0; k < candidates.size() && std::ssize(tuple_) < vertices_of(mode_);
           ++k) {
        const double own = candidates[k] > next ? square(next, candidates[k]) : 0;
        if (own > settings_.rmin * settings_.rmin && own < settings_.rmax * settings_.rmax)
          linked.push_back(candidates[k]);
      }
      extend(linked);
      tuple_.pop_back();
    }
  }

  /// The least bins under any numbering of the vertices, and the sign of that numbering, or 0 if
  /// both signs lead to them.
  std::pair<CellKey, int> least_bins() const {
    const int count = vertices_of(mode_);
    std::array<std::array<int, 4>, 4> bins{};
    for (int p = 0; p < count; ++p) {
      for (int q = 0; q < p; ++q) bins[p][q] = bins[q][p] = bin(tuple_[q], tuple_[p]);
    }
    CellKey least{settings_.bins};
    std::array<bool, 2> reached{};  // by an even and an odd numbering
    std::array order{0, 1, 2, 3};
    do {
      CellKey key{};
      int edge = 0;
      int inversions = 0;

      for (int p = 0; p < count; ++p) {
        for (int q = p + 1; q < count; ++q) {
          key[edge++] = bins[order[p]][order[q]];
          inversions += static_cast<int>(order[p] > order[q]);
        }
      }
      if (key < least) reached = {};
      least = std::min(least, key);
      if (key == least) reached[inversions % 2] = true;
    } while (std::next_permutation(order.begin(), order.begin() + count));
    return {least, static_cast<int>(reached[0]) - static_cast<int>(reached[1])};
  }

  Triple direction(int to) const {
    Triple v = from_to(tuple_[0], to);
    for (double& part : v) part /= std::sqrt(square(tuple_[0], to));
    return v;
  }

  int orientation() const {
    const Triple normal = outer(from_to(tuple_[0], tuple_[1]), from_to(tuple_[0], tuple_[2]));
    return floor_within(std::abs(to_sight(normal)) * settings_.mu_bins, settings_.mu_bins);
  }

  void add_tuple() {
    auto [key, sign] = least_bins();
    if (mode_ == Mode::equilateral && key[0] != key[2]) return;
    if (vertices_of(mode_) == 3) key[6] = orientation();
    if (mode_ == Mode::parity) {
      const double volume =
          inner(outer(direction(tuple_[1]), direction(tuple_[2])), direction(tuple_[3]));
      add(key, 1, std::abs(volume) < 1e-9 ? 0 : std::copysign(1.0, volume) * sign);
    } else if (mode_ != Mode::pairs) {
      add(key, 1, 0);
    }
    for (int half = 0; half < 2 && mode_ == Mode::pairs; ++half) {
      key[6] = bin_of_mu(half == 0 ? mu() : -mu());
      add(key, 0.5, 0);
    }
  }

  void add(const CellKey& key, double weight, double sign) {
    for (const int point : tuple_) weight *= points_[point].weight;
    const double of_randoms = tuple_[0] < first_random_ ? 0 : weight * std::pow(-1, tuple_.size());
    PlainSums& cell = cells_[key];
    cell.size += std::abs(weight);
    cell.sums = {cell.sums.all + weight, cell.sums.randoms + of_randoms,
                 cell.sums.all_odd + sign * weight, cell.sums.randoms_odd + sign * of_randoms};
    if (mode_ != Mode::pairs) return;
    const double cosine = mu();
    cell.multipoles[0] += weight * (1.5 * std::pow(cosine, 2) - 0.5);
    cell.multipoles[1] += weight * (35 * std::pow(cosine, 4) - 30 * std::pow(cosine, 2) + 3) / 8;
  }

  Mode mode_;
  const Settings& settings_;
  Index first_random_;
  std::vector<Vertex> points_;
  std::vector<int> tuple_;
  PlainCells cells_;
};

constexpr double infinity = std::numeric_limits<double>::infinity();

double error_of(double value, double expected, double size) {
  if (std::isnan(value)) return infinity;
  return value == expected ? 0 : std::abs(value - expected) / size;
}

double error_of(const Sums& sums, const Sums& expected, double size) {
  if (expected.randoms == 0 && sums.randoms != 0) return infinity;
  return std::max({error_of(sums.all, expected.all, size),
                   error_of(sums.randoms, expected.randoms, size),
                   error_of(sums.all_odd, expected.all_odd, size),
                   error_of(sums.randoms_odd, expected.randoms_odd, size)});
}

double largest_error(const Counts& counts, const PlainCells& expected, std::size_t region) {
  const std::size_t regions = counts.jackknife.size() / counts.cells.size();
  const auto pick = [&](const auto& whole, const auto& jackknife, std::size_t k) {
    return region == 0 ? whole.at(k) : jackknife.at(k * regions + region - 1);
  };
  std::vector<PlainSums> shells(counts.multipoles.size());
  std::size_t met = 0;
  double largest = 0;
  for (std::size_t cell = 0; cell < counts.cells.size(); ++cell) {
    CellKey key{};
    std::ranges::copy(counts.cells[cell].bins, key.begin());
    key[6] = counts.cells[cell].mu_bin;
    met += expected.count(key);
    const PlainSums own = expected.contains(key) ? expected.at(key) : PlainSums();
    largest =
        std::max(largest, error_of(pick(counts.sums, counts.jackknife, cell), own.sums, own.size));
    if (shells.empty()) continue;
    shells[key[0]].size += own.size;
    for (int l = 0; l < 2; ++l) shells[key[0]].multipoles[l] += own.multipoles[l];
  }
  for (std::size_t bin = 0; bin < shells.size(); ++bin) {
    const auto own = pick(counts.multipoles, counts.jackknife_multipoles, bin);
    for (int l = 0; l < 2; ++l)
      largest = std::max(largest, error_of(own[l], shells[bin].multipoles[l], shells[bin].size));
  }
  return met == expected.size() ? largest : infinity;
}

Catalogue without(const Catalogue& all, int region) {
  Catalogue rest;
  for (std::size_t k = 0; k < all.positions.size(); ++k) {
    if (region > 0 && all.regions[k] == region) continue;
    rest.positions.push_back(all.positions[k]);
    if (!all.weights.empty()) rest.weights.push_back(all.weights[k]);
  }
  return rest;
}

}  // namespace

std::vector<PlainCells> plain_count(Mode mode, const Inputs& inputs, const Settings& settings) {
  std::vector<PlainCells> counts;
  for (int region = 0; region <= settings.regions; ++region) {
    Inputs rest;
    rest.galaxies = without(inputs.galaxies, region);
    rest.randoms = without(inputs.randoms, region);
    counts.push_back(PlainCounter(mode, rest, settings).count());
  }
  return counts;
}

double largest_error(const Counts& counts, const std::vector<PlainCells>& expected) {
  double largest = 0;
  for (std::size_t region = 0; region < expected.size(); ++region)
    largest = std::max(largest, largest_error(counts, expected[region], region));
  return largest;
}

}  // namespace gramsci
