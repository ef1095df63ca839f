#include "Support.hpp"

#include <catch2/catch_approx.hpp>

#include <cmath>
#include <random>

namespace test::counts {
namespace {

template <class Change>
Inputs changed(Inputs inputs, const Change& change) {
  change(inputs.galaxies);
  change(inputs.randoms);
  return inputs;
}

/// A mirror changes the sign of the odd sums.
void check_same(const Counts& counts, const Counts& expected, double odd_sign) {
  double largest = 0;
  double error = 0;
  const std::size_t cells = expected.sums.size();
  for (std::size_t k = 0; k < cells + expected.jackknife.size(); ++k) {
    const Sums& own = k < cells ? counts.sums.at(k) : counts.jackknife.at(k - cells);
    const Sums& other = k < cells ? expected.sums[k] : expected.jackknife[k - cells];
    largest = std::max(largest, other.randoms);
    for (const double difference :
         {own.all - other.all, own.randoms - other.randoms, own.all_odd - odd_sign * other.all_odd,
          own.randoms_odd - odd_sign * other.randoms_odd})
      error = worse(error, std::abs(difference));
  }
  CHECK(error < rounding * largest);
}

}  // namespace

TEST_CASE("Every mode gives the plain count, on any number of ranks", "[ranks][long]") {
  const Inputs inputs = labelled_sample(130, 200, 5);
  for (const Settings& settings : varied_settings()) {
    for (const Mode mode : all_modes) {
      CAPTURE(name_of(mode), settings.rmax, settings.bins);
      const auto expected = plain_count(mode, inputs, settings);
      const Counts counts =
          count(Exec(), MPI_COMM_WORLD, mode, inputs.galaxies, inputs.randoms, settings);
      CHECK(!expected.back().empty());
      CHECK(largest_error(counts, expected) < rounding);
    }
  }
}

TEST_CASE("The comparison with the plain count sees one missing point") {
  Inputs inputs = make_sample(100, 0, 20, 2);
  const Settings settings{.rmax = 12, .bins = 2};
  const auto expected = plain_count(Mode::triangles, inputs, settings);
  inputs.galaxies.positions[7] = {1e3, 0, 0};
  CHECK(largest_error(count_alone(Mode::triangles, inputs, settings), expected) > 1e-3);
}

TEST_CASE("The corners of a cube give the counts that geometry gives") {
  const Kokkos::View<float* [3], Kokkos::HostSpace> corners("corners", 8);
  for (int k = 0; k < 24; ++k) corners(k / 3, k % 3) = static_cast<float>((k / 3 >> k % 3) & 1);
  const Inputs cube{catalogue(Kokkos::create_mirror_view_and_copy(Exec(), corners)), {}};
  // Bins 0, 1 and 2 hold the edges, the faces' diagonals and the cube's.
  const Settings settings{.rmin = 0.8, .rmax = 2, .bins = 3};
  const auto tuples = [&](Mode mode, std::array<std::uint8_t, 6> bins) {
    const Counts counts = count_alone(mode, cube, settings);
    const auto cell = std::ranges::find(counts.cells, bins, &Cell::bins) - counts.cells.begin();
    return counts.sums.at(cell).all * std::pow(8, vertices_of(mode));
  };
  CHECK(tuples(Mode::pairs, {0}) == 12);
  CHECK(tuples(Mode::pairs, {1}) == 12);
  CHECK(tuples(Mode::pairs, {2}) == 4);
  CHECK(tuples(Mode::triangles, {0, 0, 1}) == 24);
  CHECK(tuples(Mode::triangles, {0, 1, 2}) == 24);
  CHECK(tuples(Mode::equilateral, {1, 1, 1}) == 8);
  CHECK(tuples(Mode::tetrahedra, {1, 1, 1, 1, 1, 1}) == 2);
  CHECK(tuples(Mode::parity, {0, 0, 0, 1, 1, 1}) == 8);
}

TEST_CASE("Pairs on the edges of bins, and points on top of each other, count as defined") {
  Inputs lattice;
  for (int k = 0; k < 150; ++k) {
    const std::array cell{k % 5, k / 5 % 5, k / 25 % 5};
    lattice.galaxies.positions.push_back({0.1 * cell[0], 0.1 * cell[1], 7 + 0.1 * cell[2]});
  }
  const Settings settings{.rmin = 0.1, .rmax = 0.3, .bins = 4};
  for (const Mode mode : all_modes) {
    CHECK(largest_error(count_alone(mode, lattice, settings),
                        plain_count(mode, lattice, settings)) < rounding);
  }
}

TEST_CASE("Counts do not depend on the order of the rows", "[long]") {
  const Inputs inputs = labelled_sample(200, 300, 3);
  const Inputs shuffled = changed(inputs, [](Catalogue& own) {
    std::ranges::shuffle(own.regions, std::mt19937(4));
    std::ranges::shuffle(own.positions, std::mt19937(4));
    std::ranges::shuffle(own.weights, std::mt19937(4));
  });
  for (const Settings& settings : varied_settings()) {
    for (const Mode mode : all_modes)
      check_same(count_alone(mode, shuffled, settings), count_alone(mode, inputs, settings), 1);
  }
}

TEST_CASE("A shift in a periodic box changes nothing, and a mirror only the odd sums' sign",
          "[long]") {
  const Inputs inputs = make_sample(200, 400, 50, 6);
  const Inputs shifted = changed(inputs, [](Catalogue& own) {
    for (auto& x : own.positions) x = {x[0] + 17.3, x[1] - 131, x[2] + 0.4};
  });
  const Inputs mirrored = changed(inputs, [](Catalogue& own) {
    for (auto& x : own.positions) x[1] = -x[1];
  });
  const Settings settings{.rmax = 12.5, .bins = 3, .box = {50, 50, 50}};
  for (const Mode mode : all_modes) {
    const Counts counts = count_alone(mode, inputs, settings);
    check_same(count_alone(mode, shifted, settings), counts, 1);
    check_same(count_alone(mode, mirrored, settings), counts, -1);
    CHECK(std::ranges::any_of(counts.sums, [](const Sums& sums) { return sums.all_odd != 0; }) ==
          (mode == Mode::parity));
  }
}

TEST_CASE("A dense clump has all its tuples counted", "[long]") {
  for (const auto& [mode, points] :
       std::array{std::pair(Mode::triangles, 700), std::pair(Mode::tetrahedra, 150)}) {
    Inputs clump = make_sample(points, 0, 1, 8);
    clump.galaxies.weights.clear();
    double expected = 1;
    for (int k = 0; k < vertices_of(mode); ++k) expected *= (points - k) / (k + 1.0) / points;
    double sum = 0;
    for (const Sums& sums : count_alone(mode, clump, {.rmax = 2, .bins = 4}).sums) sum += sums.all;
    CHECK(sum == Catch::Approx(expected).epsilon(1e-9));
  }
}

TEST_CASE("A cell that a region empties has no randoms left, exactly") {
  // Two clumps, so all pairs of the last bin join their regions.
  Inputs inputs = changed(make_sample(50, 3000, 1, 9), [](Catalogue& own) {
    for (std::size_t k = 0; k < own.positions.size(); ++k) {
      own.regions.push_back(k % 2 == 0 ? 1 : 2);
      own.positions[k][2] += 3 * own.regions[k];
    }
  });
  for (const double weight : {0.0, 0.7}) {
    if (weight > 0) std::ranges::fill(inputs.randoms.weights, weight);
    const Counts counts = count_alone(Mode::pairs, inputs, {.rmax = 4, .bins = 2, .regions = 2});
    CHECK(counts.sums[1].randoms > 0.1);
    for (int region = 0; region < 2; ++region) {
      CHECK(counts.jackknife[region].randoms > 0.4);
      CHECK(counts.jackknife[2 + region].randoms == 0);
    }
  }
}

TEST_CASE("Labels that would make the errors too small are refused", "[ranks]") {
  const Inputs good = labelled_sample(40, 60, 1);
  const auto run = [](const Inputs& inputs, int regions) {
    count(Exec(), MPI_COMM_WORLD, Mode::pairs, inputs.galaxies, inputs.randoms,
          {.rmax = 5, .bins = 2, .regions = regions});
  };
  CHECK_NOTHROW(run(good, 3));
  CHECK_THROWS_WITH(run(good, 2), ContainsSubstring("label 3 but there are 2 regions"));
  CHECK_THROWS_WITH(run(good, 4), ContainsSubstring("labels must start at 1"));
  Inputs wrong = changed(good, [](Catalogue& own) { std::ranges::replace(own.regions, 2, 1); });
  CHECK_THROWS_WITH(run(wrong, 3), ContainsSubstring("region 2 of 3 has no points"));
  wrong = good;
  std::ranges::replace(wrong.randoms.regions, 3, 0);
  CHECK_THROWS_WITH(run(wrong, 3), ContainsSubstring("the randoms have the jackknife label 0"));
  wrong.randoms.regions.assign(60, 2);
  CHECK_THROWS_WITH(run(wrong, 3), ContainsSubstring("no weight outside jackknife region 2"));
  wrong.randoms.regions.clear();
  CHECK_THROWS_WITH(run(wrong, 3), ContainsSubstring("the randoms have no jackknife labels"));
}

TEST_CASE("Many points that fill half of a box are refused, unless randoms say so too") {
  Inputs inputs = make_sample(400, 400, 50, 1);
  const Settings settings{.rmax = 5, .bins = 2, .box = {50, 100, 50}};
  CHECK_NOTHROW(count_alone(Mode::pairs, inputs, settings));
  inputs.randoms = {};
  CHECK_THROWS_WITH(count_alone(Mode::pairs, inputs, settings),
                    ContainsSubstring("in y, but the side of the box is 100"));
}

TEST_CASE("A wrong argument throws on every rank", "[ranks]") {
  const Inputs good = make_sample(20, 20, 30, 1);
  const auto run = [](Mode mode, const Inputs& inputs, const Settings& settings) {
    count(Exec(), MPI_COMM_WORLD, mode, inputs.galaxies, inputs.randoms, settings);
  };
  const Settings settings{.rmax = 5, .bins = 2};
  CHECK_THROWS_WITH(run(Mode::pairs, good, {.rmax = 5}), ContainsSubstring("bins is 0"));
  CHECK_THROWS_WITH(run(Mode::parity, good, {.rmax = 5, .bins = 127}), ContainsSubstring("bytes"));
  CHECK_THROWS_WITH(
      run(Mode::pairs, changed(good, [](Catalogue& own) { own.positions[3][1] = NAN; }), settings),
      ContainsSubstring("point 3"));
  CHECK_THROWS_WITH(
      run(Mode::pairs, changed(good, [](Catalogue& own) { own.weights.pop_back(); }), settings),
      ContainsSubstring("20 points have 19 weights"));
}

TEST_CASE("Ranks that disagree on the settings are refused", "[ranks]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  const Inputs good = labelled_sample(20, 20, 1);
  CHECK_THROWS_WITH(count(Exec(), MPI_COMM_WORLD, Mode::pairs, good.galaxies, good.randoms,
                          {.rmax = 5, .bins = is_last_rank() ? 3 : 2}),
                    ContainsSubstring("ranks disagree"));
}

}  // namespace test::counts
