#include "PlainCount.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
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
  const double lengths = std::sqrt(inner(a, a)) * std::sqrt(inner(b, b));
  return lengths == 0 ? 0 : inner(a, b) / lengths;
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

  std::map<CellKey, PlainSums> count() {
    std::vector<int> all(points_.size());
    std::iota(all.begin(), all.end(), 0);
    extend(all);
    return cells_;
  }

 private:
  struct Vertex {
    Triple x;
    double weight;
    int region;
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
      points_.push_back(
          {x, sign * weights[k] / sum, catalogue.regions.empty() ? 0 : catalogue.regions[k]});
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

  double mu(int a, int b) const {
    if (is_periodic(settings_)) return from_to(b, a)[2] / std::sqrt(square(a, b));
    return cos_between(from_to(b, a), added(points_[a].x, points_[b].x));
  }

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

  /// The least bins under any numbering of the vertices, and the sign of that numbering.
  std::pair<CellKey, int> least_bins() const {
    const int count = vertices_of(mode_);
    std::array<std::array<int, 4>, 4> bins{};
    for (int p = 0; p < count; ++p) {
      for (int q = 0; q < p; ++q) bins[p][q] = bins[q][p] = bin(tuple_[q], tuple_[p]);
    }
    CellKey least{settings_.bins};
    std::array<bool, 4> reached{};  // by no change, a transposition, an even and an odd numbering
    std::array order{0, 1, 2, 3};
    do {
      CellKey key{};
      int edge = 0;
      int inversions = 0;
      int moved = 0;
      for (int p = 0; p < count; ++p) {
        moved += static_cast<int>(order[p] != p);
        for (int q = p + 1; q < count; ++q) {
          key[edge++] = bins[order[p]][order[q]];
          inversions += static_cast<int>(order[p] > order[q]);
        }
      }
      if (key < least) reached = {};
      least = std::min(least, key);
      if (key == least) reached[moved < 3 ? moved / 2 : 2 + inversions % 2] = true;
    } while (std::next_permutation(order.begin(), order.begin() + count));
    const bool is_achiral = (reached[0] || reached[2]) && (reached[1] || reached[3]);
    const int sign = (std::ranges::find(reached, true) - reached.begin()) % 2 == 0 ? 1 : -1;
    return {least, is_achiral && settings_.invariant ? 0 : sign};
  }

  Triple direction(int to) const {
    Triple v = from_to(tuple_[0], to);
    for (double& part : v) part /= std::sqrt(square(tuple_[0], to));
    if (settings_.exact_parity || settings_.invariant) return v;
    constexpr double half_turn = std::numbers::pi;
    const auto centre = [](double angle, double range, int count) {
      return (floor_within(angle / (range / count), count) + 0.5) * (range / count);
    };
    const double theta =
        centre(std::acos(std::clamp(v[2], -1.0, 1.0)), half_turn, settings_.theta_pixels);
    const double phi =
        centre(std::atan2(v[1], v[0]) + half_turn, 2 * half_turn, settings_.phi_pixels) - half_turn;
    return {std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
  }

  int orientation() const {
    const int count = settings_.mu_bins;
    if (settings_.invariant) {
      const Triple normal = outer(from_to(tuple_[0], tuple_[1]), from_to(tuple_[0], tuple_[2]));
      const Triple sight =
          added(added(points_[tuple_[0]].x, points_[tuple_[1]].x), points_[tuple_[2]].x);
      return floor_within(std::abs(cos_between(normal, sight)) * count, count);
    }
    const double p = (2.0 * bin_of_mu(mu(tuple_[0], tuple_[1])) + 1) / count - 1;
    const double q = (2.0 * bin_of_mu(mu(tuple_[0], tuple_[2])) + 1) / count - 1;
    return floor_within(1.1547 * count * std::sqrt(std::max(0.0, 0.75 - p * p - q * q + p * q)),
                        count);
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
      key[6] = bin_of_mu(mu(tuple_[0], tuple_[1]) * (half == 1 && settings_.invariant ? -1 : 1));
      add(key, 0.5, 0);
    }
  }

  void add(const CellKey& key, double weight, double sign) {
    for (const int point : tuple_) weight *= points_[point].weight;
    const double of_randoms = tuple_[0] < first_random_ ? 0 : weight * std::pow(-1, tuple_.size());
    PlainSums& cell = cells_[key];
    cell.without.resize(settings_.regions + 1);
    cell.size += std::abs(weight);
    for (int region = 0; region <= settings_.regions; ++region) {
      const auto is_in = [&](int point) { return points_[point].region == region; };
      if (region > 0 && std::ranges::any_of(tuple_, is_in)) continue;
      Sums& sums = cell.without[region];
      sums = {sums.all + weight, sums.randoms + of_randoms, sums.all_odd + sign * weight,
              sums.randoms_odd + sign * of_randoms};
    }
    if (mode_ != Mode::pairs) return;
    const double cosine = mu(tuple_[0], tuple_[1]);
    cell.multipoles[0] += weight * (1.5 * std::pow(cosine, 2) - 0.5);
    cell.multipoles[1] += weight * (35 * std::pow(cosine, 4) - 30 * std::pow(cosine, 2) + 3) / 8;
  }

  Mode mode_;
  const Settings& settings_;
  Index first_random_;
  std::vector<Vertex> points_;
  std::vector<int> tuple_;
  std::map<CellKey, PlainSums> cells_;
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

}  // namespace

std::map<CellKey, PlainSums> plain_count(Mode mode, const Inputs& inputs,
                                         const Settings& settings) {
  return PlainCounter(mode, inputs, settings).count();
}

double largest_error(const Counts& counts, const std::map<CellKey, PlainSums>& expected) {
  const std::size_t regions = counts.jackknife.size() / counts.cells.size();
  const PlainSums empty{std::vector<Sums>(regions + 1)};
  std::vector<PlainSums> shells(counts.multipoles.size());
  std::size_t met = 0;
  double largest = 0;
  for (std::size_t cell = 0; cell < counts.cells.size(); ++cell) {
    CellKey key{};
    std::ranges::copy(counts.cells[cell].bins, key.begin());
    key[6] = counts.cells[cell].mu_bin;
    met += expected.count(key);
    const PlainSums& own = expected.contains(key) ? expected.at(key) : empty;
    largest = std::max(largest, error_of(counts.sums[cell], own.without[0], own.size));
    for (std::size_t k = 0; k < regions; ++k)
      largest = std::max(
          largest, error_of(counts.jackknife[cell * regions + k], own.without[k + 1], own.size));
    if (shells.empty()) continue;
    shells[key[0]].size += own.size;
    for (int l = 0; l < 2; ++l) shells[key[0]].multipoles[l] += own.multipoles[l];
  }
  for (std::size_t k = 0; k < 2 * shells.size(); ++k) {
    const PlainSums& shell = shells[k / 2];
    largest = std::max(
        largest, error_of(counts.multipoles[k / 2][k % 2], shell.multipoles[k % 2], shell.size));
  }
  return met == expected.size() ? largest : infinity;
}

}  // namespace gramsci
