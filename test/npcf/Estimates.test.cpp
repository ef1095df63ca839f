// Mocks whose correlation functions are known, in a periodic box without random points.

#include "Estimates.hpp"
#include "Count.hpp"
#include "Geometry.hpp"
#include "Support.hpp"
#include "UniformPoints.hpp"

#include <cmath>
#include <numeric>
#include <random>

namespace test::estimates {
namespace {

constexpr double side = 100;

/// Independent groups, each a shape at a random place. It is turned at random, or only about z.
Inputs groups(const std::vector<Vector>& shape, int count, bool keeps_z, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(0, side);
  std::normal_distribution<double> normal;
  const auto unit = [](const Vector& v) { return v / std::sqrt(dot(v, v)); };
  const auto any = [&] { return Vector{normal(engine), normal(engine), normal(engine)}; };
  Inputs inputs;
  for (int k = 0; k < count; ++k) {
    const Vector centre{uniform(engine), uniform(engine), uniform(engine)};
    const Vector z = keeps_z ? Vector{0, 0, 1} : unit(any());
    const Vector x = unit(cross(z, any()));
    const Vector y = cross(z, x);
    for (const Vector& own : shape) {
      inputs.galaxies.positions.push_back({centre.x + dot(own, {x.x, y.x, z.x}),
                                           centre.y + dot(own, {x.y, y.y, z.y}),
                                           centre.z + dot(own, {x.z, y.z, z.z})});
    }
  }
  return inputs;
}

Estimates estimates_of(Mode mode, const Inputs& inputs, Settings settings) {
  Flags flags;
  flags.modes = {mode};
  settings.box = {side, side, side};
  flags.settings = settings;
  return {flags, inputs, [&](Mode own, const Settings& bins) {
            return count_on(Exec(), Communicator(std::nullopt), own, inputs.galaxies, {}, bins);
          }};
}

/// The largest mean of a cell's estimate over some mocks, in units of its error.
template <class Mock, class Wanted>
double largest_bias(Mode mode, const Settings& settings, const Mock& mock, const Wanted& wanted) {
  constexpr int mocks = 16;
  std::map<std::size_t, std::array<double, 2>> moments;
  for (unsigned seed = 0; seed < mocks; ++seed) {
    const Estimates estimates = estimates_of(mode, mock(seed), settings);
    for (std::size_t cell = 0; cell < estimates.cells(mode).size(); ++cell) {
      const Estimate own = estimates.of(mode, cell, 0);
      if (own.sums.randoms == 0 || !wanted(estimates.cells(mode)[cell])) continue;
      moments[cell] = {moments[cell][0] + own.value / mocks,
                       moments[cell][1] + own.value * own.value / mocks};
    }
  }
  REQUIRE(moments.size() >= 3);
  double largest = 0;
  for (const auto& [cell, own] : moments)
    largest =
        worse(largest, std::abs(own[0]) / std::sqrt((own[1] - own[0] * own[0]) / (mocks - 1)));
  return largest;
}

constexpr double sigmas = 4.5;

}  // namespace

TEST_CASE("Independent pairs have their own xi, in the mu of their axis") {
  constexpr int count = 4000;
  const Estimates estimates =
      estimates_of(Mode::pairs, groups({{0, 0, 0}, {0.3, 0, 0.4}}, count, true, 1),
                   {.rmax = 1, .bins = 1, .mu_bins = 4});
  // Half of the pairs, beside those that chance puts into a quarter of the ball.
  const double xi = 0.5 / (2 * count - 1) / (pi / 3 / std::pow(side, 3));
  for (int mu = 0; mu < 4; ++mu)
    CHECK(std::abs(estimates.of(Mode::pairs, mu, 0).value - (mu % 3 == 0 ? xi : 0)) < 0.02 * xi);
}

TEST_CASE("Independent pairs have no three-point signal", "[long]") {
  const auto all = [](const Cell& /*cell*/) { return true; };
  const auto isotropic = [](unsigned seed) {
    return groups({{0, 0, 0}, {0, 0, 1.1}}, 4000, false, seed);
  };
  CHECK(largest_bias(Mode::triangles, {.rmax = 9, .bins = 3}, isotropic, all) < sigmas);
  const auto wide = [](unsigned seed) {
    return groups({{0, 0, 0}, {0, 0, 4.6}}, 2000, false, seed);
  };
  CHECK(largest_bias(Mode::triangles, {.rmin = 2, .rmax = 7, .bins = 3, .logarithmic = true}, wide,
                     all) < sigmas);
  // Smeared along z as in redshift space, since slices cannot resolve a single value of mu.
  const auto stretched = [](unsigned seed) {
    Inputs inputs = groups({{0, 0, 0}, {1, 0, 2}}, 4000, true, seed);
    std::mt19937 engine(seed + 100);
    for (auto& x : inputs.galaxies.positions) x[2] += std::normal_distribution(0.0, 0.3)(engine);
    return inputs;
  };
  CHECK(largest_bias(Mode::triangles, {.rmax = 9, .bins = 3, .mu_bins = 3}, stretched, all) <
        sigmas);
}

TEST_CASE("Uniform pairs fill any number of thin slices") {
  const std::vector<double> slices =
      uniform_probabilities(Exec(), Mode::pairs, {.rmax = 1, .bins = 600, .box = {4, 4, 4}});
  CHECK(std::abs(std::reduce(slices.begin(), slices.end()) - pi / 48) < 1e-14);
}

TEST_CASE("Independent triangles have no four-point signal", "[long]") {
  const auto mock = [](unsigned seed) {
    return groups({{0, 0, 0}, {0, 0, 1.3}, {0, 2.1, 0.4}}, 3000, false, seed);
  };
  // Two opposite edges in the first bin have the signal of two pairs.
  const auto is_connected = [](const Cell& cell) {
    for (int edge = 0; edge < 3; ++edge) {
      if (cell.bins[edge] + cell.bins[5 - edge] == 0) return false;
    }
    return true;
  };
  CHECK(largest_bias(Mode::tetrahedra, {.rmax = 8, .bins = 2}, mock, is_connected) < sigmas);
}

}  // namespace test::estimates
