#include "Estimates.hpp"

#include "Checks.hpp"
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
      triangles_(Mode::triangles, is_analytic_ ? settings_.bins : 1) {
  const auto wants = [&](Mode mode) { return std::ranges::count(flags.modes, mode) > 0; };
  const bool has_four = vertices_of(flags.modes.back()) == 4;
  settings_.multipoles = has_four && (settings_.mu_bins > 1 || is_periodic(settings_));
  const auto add = [&](Mode mode) { counts_[mode] = count(mode, settings_); };
  // The largest first, so that a device without the memory says so at once.
  if (has_four) add(flags.modes.back());
  if (wants(Mode::triangles) || (has_four && is_analytic_)) add(Mode::triangles);
  if (wants(Mode::equilateral) && counts_.contains(Mode::triangles)) {
    counts_[Mode::equilateral] = equilateral_part(counts_[Mode::triangles], settings_.regions);
  } else if (wants(Mode::equilateral)) {
    add(Mode::equilateral);
  }
  if (wants(Mode::pairs) || has_four || is_analytic_) add(Mode::pairs);
  if (is_analytic_) set_analytic_randoms(inputs.galaxies);
  if (counts_.contains(Mode::pairs)) estimate_pairs();
}

const Counts& Estimates::counts_of(Mode mode) const {
  return counts_.at(counts_.contains(mode) ? mode : Mode::parity);
}

Sums Estimates::sums_of(const Counts& counts, std::size_t cell, int region) const {
  return region == 0 ? counts.sums[cell] : counts.jackknife[cell * settings_.regions + region - 1];
}

void Estimates::set_analytic_randoms(const Catalogue& galaxies) {
  const std::array<double, 5> all_tuples = symmetric_sums(galaxies);
  for (auto& [mode, counts] : counts_) {
    const std::vector<double> probabilities = uniform_probabilities(Exec(), mode, settings_);
    for (std::size_t cell = 0; cell < probabilities.size(); ++cell)
      counts.sums[cell].randoms = all_tuples[vertices_of(mode)] * probabilities[cell];
  }
}

void Estimates::estimate_pairs() {
  const Counts& pairs = counts_.at(Mode::pairs);
  monopoles_.resize(settings_.regions + 1);
  multipoles_.resize(settings_.bins);
  for (int bin = 0; bin < settings_.bins; ++bin) {
    midpoints_.push_back((radial_edge(settings_, bin) + radial_edge(settings_, bin + 1)) / 2);
    for (int region = 0; region <= settings_.regions; ++region) {
      Sums shell;
      for (int mu = 0; mu < settings_.mu_bins; ++mu) {
        const Sums own = sums_of(pairs, std::size_t{1} * bin * settings_.mu_bins + mu, region);
        shell.all += own.all;
        shell.randoms += own.randoms;
      }
      monopoles_[region].push_back(
          ratio(shell.all - (is_analytic_ ? shell.randoms : 0), shell.randoms));
      if (region > 0 || !settings_.multipoles) continue;
      multipoles_[bin] = {5 * ratio(pairs.multipoles[bin][0], shell.randoms),
                          9 * ratio(pairs.multipoles[bin][1], shell.randoms)};
    }
  }
}

/// What N / R holds beside the estimate, if no random points have cancelled it.
double Estimates::lower_orders(Mode mode, const Cell& cell) const {
  double sum = 1;
  for (int edge = 0; edge < edges_of(mode) && mode != Mode::pairs; ++edge)
    sum += monopoles_[0][cell.bins[edge]];
  if (vertices_of(mode) < 4) return sum;
  constexpr std::array<std::array<int, 3>, 4> faces{{{0, 1, 3}, {0, 2, 4}, {1, 2, 5}, {3, 4, 5}}};
  for (const auto& [a, b, c] : faces)
    sum +=
        of(Mode::triangles, triangles_.find({cell.bins[a], cell.bins[b], cell.bins[c]}), 0).value;
  return sum;
}

/// Edge e is opposite to edge 5 - e, and the other four give the cosine between the two.
double Estimates::disconnected(const Cell& cell, int region) const {
  const auto length = [&](int edge) { return midpoints_[cell.bins[edge]]; };
  const auto squares = [&](int edge) {
    return length(edge) * length(edge) + length(5 - edge) * length(5 - edge);
  };
  double sum = 0;
  for (int edge = 0; edge < 3; ++edge) {
    const int a = cell.bins[edge];
    const int b = cell.bins[5 - edge];
    const double cosine =
        (squares((edge + 1) % 3) - squares((edge + 2) % 3)) / (2 * length(edge) * length(5 - edge));
    const double square = std::min(cosine * cosine, 1.0);
    sum += monopoles_[region][a] * monopoles_[region][b] +
           multipoles_[a][0] * multipoles_[b][0] * (3 * square - 1) / 2 / 5 +
           multipoles_[a][1] * multipoles_[b][1] * ((35 * square - 30) * square + 3) / 8 / 9;
  }
  return sum;
}

Estimate Estimates::of(Mode mode, std::size_t cell, int region) const {
  const Counts& counts = counts_of(mode);
  const Sums sums = sums_of(counts, cell, region);
  Estimate estimate{sums, ratio(sums.all, sums.randoms), ratio(sums.all_odd, sums.randoms)};
  if (is_analytic_ && sums.randoms != 0) estimate.value -= lower_orders(mode, counts.cells[cell]);
  if (vertices_of(mode) == 4) estimate.disconnected = disconnected(counts.cells[cell], region);
  return estimate;
}

}  // namespace gramsci
