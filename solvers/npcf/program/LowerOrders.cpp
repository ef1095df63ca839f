#include "LowerOrders.hpp"

#include "BallVolumes.hpp"
#include "CellTable.hpp"
#include "RadialBins.hpp"

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <algorithm>
#include <cmath>

namespace gramsci {

using namespace PascalTDMA::npcf;
using namespace PascalTDMA::npcf::detail;

namespace {

constexpr int mu_slices = 510;

double excess(const Sums& sums) { return sums.randoms > 0 ? sums.all / sums.randoms - 1 : 0; }

double mean_radius(const Shell& shell) {
  return pi * (std::pow(shell.outer, 4) - std::pow(shell.inner, 4)) / shell_volume(shell);
}

/// That two balls share, whose centres are r apart.
double lens_volume(double r, double a, double b) {
  if (r >= a + b) return 0;
  if (r <= std::abs(a - b)) return shell_volume({0, std::min(a, b)});
  return pi * (a + b - r) * (a + b - r) * (r * r + 2 * r * (a + b) - 3 * (a - b) * (a - b)) /
         (12 * r);
}

/// The part of the triangles on a pair in a slice of mu whose orientation is below `limit`. Their
/// normals lie on a circle, so the orientation is sqrt(1 - mu^2) |cos phi| with phi uniform.
double share_below(double limit, int slice) {
  constexpr int samples = 16;
  double sum = 0;
  for (int k = 0; k < samples; ++k) {
    const double mu = 2 * (slice + (k + 0.5) / samples) / mu_slices - 1;
    sum += std::asin(std::min(1.0, limit / std::sqrt(1 - mu * mu)));
  }
  return sum * 2 / pi / samples;
}

std::vector<double> as_orientation_holds(const Counts& pairs, int orientation, int orientations) {
  std::vector<double> xi(pairs.sums.size() / mu_slices);
  double total = 0;
  for (int mu = 0; mu < mu_slices; ++mu) {
    const double share = share_below((orientation + 1.0) / orientations, mu) -
                         share_below(1.0 * orientation / orientations, mu);
    total += share;
    for (std::size_t k = 0; k < xi.size(); ++k)
      xi[k] += share * excess(pairs.sums[k * mu_slices + mu]);
  }
  for (double& own : xi) own /= total;
  return xi;
}

/// The mean sides of the triangles in three shells, or none if the samples find no triangle.
std::optional<std::array<double, 3>> mean_sides(const std::array<Shell, 3>& shells) {
  constexpr int samples = 6;
  std::array<double, 3> sums{};
  double total = 0;
  for (int k = 0; k < samples * samples; ++k) {
    const auto sample = [](const Shell& shell, int own) {
      return std::lerp(shell.inner, shell.outer, (own + 0.5) / samples);
    };
    const double a = sample(shells[0], k / samples);
    const double b = sample(shells[1], k % samples);
    const Shell c{std::max(shells[2].inner, std::abs(a - b)), std::min(shells[2].outer, a + b)};
    const double weight = a * b * std::max(c.outer * c.outer - c.inner * c.inner, 0.0);
    sums = {sums[0] + weight * a, sums[1] + weight * b, sums[2] + weight * (c.inner + c.outer) / 2};
    total += weight;
  }
  if (total == 0) return std::nullopt;
  return std::array{sums[0] / total, sums[1] / total, sums[2] / total};
}

/// Calls visit(bins, volume) for the bins of a fourth point's edges to a triangle's three corners.
template <class Visit>
void for_each_apex(const ThreeCentres& corners, const std::vector<double>& radii,
                   const Visit& visit) {
  const auto count = static_cast<int>(radii.size());
  const std::array steps{count * count, count, 1};
  const auto digit = [&](int k, int axis) { return k / steps[axis] % count; };
  std::vector<double> volumes(Index{count} * count * count);
  for (int k = 0; k < std::ssize(volumes); ++k)
    volumes[k] =
        corners.shared_volume({radii[digit(k, 0)], radii[digit(k, 1)], radii[digit(k, 2)]});
  // From balls to shells, for one corner after another.
  for (int axis = 0; axis < 3; ++axis) {
    for (auto k = static_cast<int>(volumes.size()) - 1; k >= 0; --k)
      volumes[k] = digit(k, axis) > 0 ? volumes[k] - volumes[k - steps[axis]] : 0;
  }
  for (int k = 0; k < std::ssize(volumes); ++k) {
    const std::array bins{digit(k, 0) - 1, digit(k, 1) - 1, digit(k, 2) - 1};
    // Less is rounding.
    if (volumes[k] > 1e-13 * std::pow(radii[std::ranges::max(bins) + 1], 3))
      visit(bins, volumes[k]);
  }
}

}  // namespace

LowerOrders::LowerOrders(const Settings& settings, Count count)
    : settings_(settings),
      count_(std::move(count)),
      parts_(std::max(36 / settings.bins, 3)),
      slices_(parts_ * std::max(512 / (parts_ * settings.bins), 4)) {
  Settings thin = settings;
  thin.bins *= slices_;
  thin.mu_bins = settings.mu_bins > 1 ? mu_slices : 1;
  thin.multipoles = false;
  for (int edge = 0; edge <= thin.bins; ++edge)
    edges_.push_back(radial_edge(thin, edge) / settings.rmax);
  const Counts pairs = count_(Mode::pairs, thin);
  xi_.resize(thin.bins);
  for (std::size_t k = 0; k < pairs.sums.size(); ++k)
    xi_[k / thin.mu_bins] += excess(pairs.sums[k]) / thin.mu_bins;
  for (int own = 0; own < settings.mu_bins; ++own)
    oriented_xi_.push_back(thin.mu_bins > 1 ? as_orientation_holds(pairs, own, settings.mu_bins)
                                            : xi_);
}

/// Over the triangles of a cell, of their side in the shell `own`. A bin has `parts` shells.
double LowerOrders::mean_xi(const std::vector<double>& xi, int parts, int own, int first,
                            int second) const {
  const Index step = slices_ / parts;
  const Shell a{edges_[first * step], edges_[first * step + step]};
  const Shell b{edges_[second * step], edges_[second * step + step]};
  double sum = 0;
  double total = 0;
  for (Index k = own * step; k < own * step + step; ++k) {
    const Shell slice{std::max({edges_[k], a.inner - b.outer, b.inner - a.outer}),
                      std::min(edges_[k + 1], a.outer + b.outer)};
    if (slice.inner >= slice.outer) continue;
    const double r = (slice.inner + slice.outer) / 2;
    const double third_points = lens_volume(r, a.outer, b.outer) -
                                lens_volume(r, a.outer, b.inner) -
                                lens_volume(r, a.inner, b.outer) + lens_volume(r, a.inner, b.inner);
    const double weight = shell_volume(slice) * std::max(third_points, 0.0);
    sum += weight * xi[k];
    total += weight;
  }
  return total > 0 ? sum / total : 0;
}

double LowerOrders::sum_of_xi(const std::vector<double>& xi, int parts, const Cell& cell) const {
  double sum = 0;
  for (int side = 0; side < 3; ++side)
    sum +=
        mean_xi(xi, parts, cell.bins[side], cell.bins[(side + 1) % 3], cell.bins[(side + 2) % 3]);
  return sum;
}

std::vector<double> LowerOrders::of_triangles(const Counts& counts) const {
  std::vector<double> sums;
  sums.reserve(counts.cells.size());
  for (const Cell& cell : counts.cells)
    sums.push_back(sum_of_xi(oriented_xi_[cell.mu_bin], 1, cell));
  return sums;
}

/// Shares each slice between the two nearest parts of its bin, which interpolates their shares of a
/// cell to the slice's own radius.
std::vector<double> LowerOrders::xi_at_centres() const {
  const Index step = slices_ / parts_;
  const auto part = [&](Index k) { return Shell{edges_[k * step], edges_[k * step + step]}; };
  std::vector<double> xi(Index{settings_.bins} * parts_);
  for (Index k = 0; k < std::ssize(xi_); ++k) {
    const Shell slice{edges_[k], edges_[k + 1]};
    const Index below =
        k / slices_ * parts_ + std::clamp<Index>((k % slices_ - step / 2) / step, 0, parts_ - 2);
    const double from = mean_radius(part(below));
    const double upper = (mean_radius(slice) - from) / (mean_radius(part(below + 1)) - from);
    const double pairs = xi_[k] * shell_volume(slice);
    xi[below] += (1 - upper) * pairs / shell_volume(part(below));
    xi[below + 1] += upper * pairs / shell_volume(part(below + 1));
  }
  return xi;
}

std::vector<double> LowerOrders::of_tetrahedra() const {
  Settings thin = settings_;
  thin.bins *= parts_;
  thin.mu_bins = 1;
  const Counts triangles = count_(Mode::triangles, thin);
  const std::vector<double> xi = xi_at_centres();
  const CellTable table(Mode::tetrahedra, settings_.bins);
  const Index step = slices_ / parts_;
  std::vector<double> radii;
  for (Index edge = 0; edge <= settings_.bins; ++edge) radii.push_back(edges_[edge * slices_]);

  std::vector<double> sums(table.cells.size());
  std::vector<double> totals(table.cells.size());
  const auto add_face = [&](Index k) {
    const Cell& face = triangles.cells[k];
    std::array<Shell, 3> shells{};
    // Each edge belongs to two faces.
    double value = excess(triangles.sums[k]) - sum_of_xi(xi_, parts_, face);
    for (int side = 0; side < 3; ++side) {
      shells[side] = {edges_[face.bins[side] * step], edges_[face.bins[side] * step + step]};
      value += xi[face.bins[side]] / 2;
    }
    const auto sides = mean_sides(shells);
    if (!sides) return;
    const auto bin = [&](int side) { return face.bins[side] / parts_; };
    for_each_apex({(*sides)[0], (*sides)[1], (*sides)[2]}, radii,
                  [&](const std::array<int, 3>& apex, double volume) {
                    const int cell =
                        table.find({bin(0), bin(1), apex[0], bin(2), apex[1], apex[2]});
                    Kokkos::atomic_add(&sums[cell], triangles.sums[k].randoms * volume * value);
                    Kokkos::atomic_add(&totals[cell], triangles.sums[k].randoms * volume);
                  });
  };
  PascalTDMA::detail::for_each_index("PascalTDMA::npcf::share out triangles",
                                     Kokkos::DefaultHostExecutionSpace(),
                                     std::ssize(triangles.cells), add_face);
  for (std::size_t cell = 0; cell < sums.size(); ++cell)
    sums[cell] = totals[cell] > 0 ? 4 * sums[cell] / totals[cell] : 0;
  return sums;
}

}  // namespace gramsci
