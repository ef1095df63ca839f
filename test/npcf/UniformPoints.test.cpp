#include "UniformPoints.hpp"

#include "CellTable.hpp"
#include "Support.hpp"

#include <catch2/catch_approx.hpp>

#include <cmath>
#include <numbers>
#include <numeric>

namespace test::uniform_points {

using std::numbers::pi;

// With rmin = 0, the cells together are the complete star diagram of hard spheres. The fourth
// virial coefficient has it in closed form.
TEST_CASE("The probabilities of all cells add up to the integrals of hard spheres", "[long]") {
  constexpr double side = 7;
  const double ball = 4 * pi / 3 / std::pow(side, 3);
  const double b4 = 2707.0 / 4480 + 219 * std::numbers::sqrt2 / (2240 * pi) -
                    4131 * std::acos(1.0 / 3) / (4480 * pi);
  // B4 / B2^3 = -(3 ring - 6 ring with a diagonal + star) / 8, in units of B2^3 = (ball / 2)^3.
  const double star = -8 * b4 - 3 * 272.0 / 105 + 6 * 6347.0 / 3360;
  for (const int bins : std::array{1, 2, 3}) {
    const auto total = [&](Mode mode) {
      const std::vector<double> cells =
          uniform_probabilities(Exec(), mode, {.rmax = 1, .bins = bins, .box = {side, side, side}});
      return std::accumulate(cells.begin(), cells.end(), 0.0);
    };
    CHECK(total(Mode::pairs) / ball == Catch::Approx(1).epsilon(1e-13));
    CHECK(total(Mode::triangles) / std::pow(ball, 2) == Catch::Approx(15.0 / 32).epsilon(1e-13));
    CHECK(total(Mode::tetrahedra) / std::pow(ball / 2, 3) == Catch::Approx(star).epsilon(1e-5));
  }
}

// The volumes come from another method: 3.2e8 points of shifted lattices over five edges, with the
// angle about the first edge integrated exactly. Their standard errors are 1.1e-5 and 4e-6.
TEST_CASE("Thin cells of tetrahedra have the volumes of an independent integral", "[long]") {
  const std::vector<double> cells = uniform_probabilities(
      Exec(), Mode::tetrahedra, {.rmin = 2, .rmax = 18, .bins = 2, .box = {80, 80, 80}});
  const CellTable table(Mode::tetrahedra, 2);
  const auto volume = [&](const std::array<int, 6>& bins) {
    return cells.at(table.find(bins)) * std::pow(80, 9);
  };
  CHECK(volume({0, 0, 1, 1, 0, 0}) == Catch::Approx(3 * 7.285648e8).epsilon(3e-5));
  CHECK(volume({0, 0, 0, 1, 1, 1}) == Catch::Approx(4 * 9.836240e9).epsilon(3e-5));
}

TEST_CASE("The probability of a cell of tetrahedra is that of its halves", "[long]") {
  const auto cells = [](int bins) {
    return uniform_probabilities(Exec(), Mode::tetrahedra,
                                 {.rmin = 2, .rmax = 18, .bins = bins, .box = {80, 80, 80}});
  };
  const CellTable coarse(Mode::tetrahedra, 2);
  const CellTable fine(Mode::tetrahedra, 4);
  const std::vector<double> halves = cells(4);
  std::vector<double> sums(coarse.cells.size());
  for (std::size_t k = 0; k < halves.size(); ++k) {
    std::array<int, 6> bins{};
    for (int edge = 0; edge < 6; ++edge) bins[edge] = fine.cells[k].bins[edge] / 2;
    sums.at(coarse.find(bins)) += halves[k];
  }
  const std::vector<double> wholes = cells(2);
  for (std::size_t k = 0; k < sums.size(); ++k)
    CHECK(wholes[k] == Catch::Approx(sums[k]).epsilon(2e-5));
}

}  // namespace test::uniform_points
