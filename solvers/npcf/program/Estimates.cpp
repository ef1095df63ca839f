#include "Estimates.hpp"

#include "Checks.hpp"
#include "LowerOrders.hpp"
#include "RadialBins.hpp"
#include "UniformPoints.hpp"

#include <algorithm>

namespace gramsci {
namespace {

double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }

/// Item k is the sum over all sets of k points of the product of their weights.
std::array<double, 5> symmetric_sums(const Catalogue& galaxies) {
  const double total = sum_of_weights(galaxies, "the galaxies");
  std::array<double, 5> sums{1};
  for (std::size_t point = 0; point < galaxies.positions.size(); ++point) {
    const double weight = (galaxies.weights.empty() ? 1 : galaxies.weights[point]) / total;
    for (int k = 4; k > 0; --k) sums[k] += weight * sums[k - 1];
  }
  return sums;
}

/// Uniform points have a uniform mu, and a uniform orientation.
void set_uniform_randoms(Counts& counts, Mode mode, const Settings& settings, double all_tuples) {
  const std::vector<double> probabilities = uniform_probabilities(Exec(), mode, settings);
  const int mu_bins = mu_bins_of(mode, settings);
  for (std::size_t cell = 0; cell < counts.sums.size(); ++cell)
    counts.sums[cell].randoms = all_tuples * probabilities[cell / mu_bins] / mu_bins;
}

template <class T>
const T& without(int region, int regions, const std::vector<T>& whole,
                 const std::vector<T>& jackknife, std::size_t k) {
  return region == 0 ? whole[k] : jackknife[k * regions + region - 1];
}

Counts equilateral_part(const Counts& triangles, int regions) {
  Counts part;
  for (Index k = 0; k < std::ssize(triangles.cells); ++k) {
    if (triangles.cells[k].bins[0] != triangles.cells[k].bins[2]) continue;
    part.cells.push_back(triangles.cells[k]);
    part.sums.push_back(triangles.sums[k]);
    const auto first = triangles.jackknife.begin() + k * regions;
    part.jackknife.insert(part.jackknife.end(), first, first + regions);
  }
  return part;
}

}  // namespace

Estimates::Estimates(const Flags& flags, const Inputs& inputs, const Count& count)
    : settings_(flags.settings),
      is_analytic_(has_analytic_randoms(flags)),
      has_randoms_(is_analytic_ || !flags.randoms.empty()) {
  const auto wants = [&](Mode mode) { return std::ranges::count(flags.modes, mode) > 0; };
  const bool has_four = vertices_of(flags.modes.back()) == 4;
  settings_.multipoles = has_four && (settings_.mu_bins > 1 || is_periodic(settings_));
  const std::array<double, 5> all_tuples = symmetric_sums(inputs.galaxies);
  const Count count_with_randoms = [&](Mode mode, const Settings& settings) {
    Counts counts = count(mode, settings);
    if (is_analytic_) set_uniform_randoms(counts, mode, settings, all_tuples[vertices_of(mode)]);
    return counts;
  };
  const auto add = [&](Mode mode) { counts_[mode] = count_with_randoms(mode, settings_); };
  // The largest first, so that a device without the memory says so at once.
  if (has_four) add(flags.modes.back());
  if (wants(Mode::triangles)) add(Mode::triangles);
  if (wants(Mode::equilateral) && counts_.contains(Mode::triangles)) {
    counts_[Mode::equilateral] = equilateral_part(counts_[Mode::triangles], settings_.regions);
  } else if (wants(Mode::equilateral)) {
    add(Mode::equilateral);
  }
  if (wants(Mode::pairs) || has_four) add(Mode::pairs);
  if (has_four) estimate_pairs();
  if (is_analytic_ && flags.modes.back() != Mode::pairs) find_lower_orders(count_with_randoms);
}

void Estimates::find_lower_orders(const Count& count) {
  const LowerOrders lower(settings_, count);
  for (const auto& [mode, counts] : counts_) {
    if (vertices_of(mode) == 3) lower_orders_[mode] = lower.of_triangles(counts);
    if (vertices_of(mode) == 4) lower_orders_[mode] = lower.of_tetrahedra();
  }
}

void Estimates::estimate_pairs() {
  const Counts& pairs = counts_.at(Mode::pairs);
  const int regions = settings_.regions;
  multipoles_.resize(regions + 1);
  for (int bin = 0; bin < settings_.bins; ++bin) {
    midpoints_.push_back((radial_edge(settings_, bin) + radial_edge(settings_, bin + 1)) / 2);
    for (int region = 0; region <= regions; ++region) {
      Sums shell;
      for (int mu = 0; mu < settings_.mu_bins; ++mu) {
        const Sums& own =
            without(region, regions, pairs.sums, pairs.jackknife, bin * settings_.mu_bins + mu);
        shell.all += own.all;
        shell.randoms += own.randoms;
      }
      const auto higher = settings_.multipoles ? without(region, regions, pairs.multipoles,
                                                         pairs.jackknife_multipoles, bin)
                                               : std::array<double, 2>{};
      multipoles_[region].push_back(
          {ratio(shell.all - (is_analytic_ ? shell.randoms : 0), shell.randoms),
           5 * ratio(higher[0], shell.randoms), 9 * ratio(higher[1], shell.randoms)});
    }
  }
}

/// Edge e is opposite to edge 5 - e, and the other four give the cosine between the two.
double Estimates::disconnected(const Cell& cell, int region) const {
  const auto length = [&](int edge) { return midpoints_[cell.bins[edge]]; };
  const auto squares = [&](int edge) {
    return length(edge) * length(edge) + length(5 - edge) * length(5 - edge);
  };
  double sum = 0;
  for (int edge = 0; edge < 3; ++edge) {
    const std::array<double, 3>& a = multipoles_[region][cell.bins[edge]];
    const std::array<double, 3>& b = multipoles_[region][cell.bins[5 - edge]];
    const double cosine =
        (squares((edge + 1) % 3) - squares((edge + 2) % 3)) / (2 * length(edge) * length(5 - edge));
    const double square = std::min(cosine * cosine, 1.0);
    sum += a[0] * b[0] + a[1] * b[1] * (3 * square - 1) / 2 / 5 +
           a[2] * b[2] * ((35 * square - 30) * square + 3) / 8 / 9;
  }
  return sum;
}

Estimate Estimates::of(Mode mode, std::size_t cell, int region) const {
  const Counts& counts = counts_of(mode);
  const Sums& sums = without(region, settings_.regions, counts.sums, counts.jackknife, cell);
  if (!has_randoms_) return {sums, no_estimate, no_estimate, no_estimate, no_estimate};
  if (sums.randoms == 0) return {sums};
  Estimate estimate{sums, sums.all / sums.randoms, sums.all_odd / sums.randoms};
  if (is_analytic_)
    estimate.value -= mode == Mode::pairs ? 1 : 1 + lower_orders_.at(counted(mode))[cell];
  if (vertices_of(mode) == 4) estimate.disconnected = disconnected(counts.cells[cell], region);
  estimate.connected = estimate.value - estimate.disconnected;
  return estimate;
}

}  // namespace gramsci
