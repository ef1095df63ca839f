// Accuracy on the classes of matrix that the library vouches for.

#include "support/Trial.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace test::matrices_tests {
namespace {

/// Alone, every layout and also short chunks; across ranks, where solves are slow, a sample.
std::vector<Trial> trials_for(const Batch& batch) {
  std::vector<Trial> trials;
  for (const Tuning& tuning : kernel_families()) {
    trials.push_back(plain_trial(batch, tuning.emulate_teams, tuning));
    if (rank_count() > 1) continue;
    trials.push_back(plain_trial(batch, !tuning.emulate_teams, tuning));
    trials.push_back(plain_trial(batch, false, with_small_limits(tuning)));
  }
  const std::size_t unfactored = trials.size();
  for (std::size_t k = 0; k < unfactored; ++k) {
    trials.push_back(trials[k]);
    trials.back().factored = true;
  }
  return trials;
}

void check_accurate(const Batch& batch) {
  for (const Trial& trial : trials_for(batch)) check_solves(trial, batch);
}

void check_solution(const Batch& batch, const Values& expected, double tolerance) {
  for (const Trial& trial : trials_for(batch)) {
    CHECK(relative_error(batch, check_solves(trial, batch).x, expected) <= tolerance);
  }
}

void for_each_cell(Batch& batch, const auto& visit) {
  for (Index line = 0; line < batch.lines; ++line) {
    for (Index row = 0; row < batch.rows; ++row) visit(line, row, batch.at(line, row));
  }
  batch.round();
}

TEST_CASE("1,-2,1 against its exact solution", "[ranks]") {
  constexpr Index rows = 2048;
  Batch batch = random_batch(18, rows);
  batch.set_matrix(1, -2, 1);
  Values exact(batch.d.size());
  for_each_cell(batch, [&](Index line, Index row, Index cell) {
    batch.d[cell] = static_cast<double>(-2 * (line + 1));
    exact[cell] = static_cast<double>((line + 1) * (row + 1) * (rows - row));
  });
  // The condition number is 4 rows^2 / pi^2.
  check_solution(batch, exact, 0.4 * rows * rows * batch.scalars.epsilon());
}

TEST_CASE("Lines of two rows", "[ranks]") {
  for (const bool cyclic : {false, true}) {
    Batch batch = random_batch(512, 2, {}, cyclic);
    batch.set_matrix(1, 4, cyclic ? 2 : 1);
    std::ranges::fill(batch.d, cyclic ? 7 : 5);
    check_solution(batch, Values(batch.d.size(), 1), 2 * batch.scalars.epsilon());
  }
}

TEST_CASE("Lines of one row, out of place", "[ranks]") {
  Batch batch = random_batch(3, 1);
  std::ranges::fill(batch.b, 2);
  for (Trial trial : trials_for(batch)) {
    trial.target = Target::out_of_place;
    const Values x = check_solves(trial, batch).x;
    for (Index line = 0; line < 3; ++line) CHECK(x[line] == batch.d[line] / 2.0);
  }
}

TEST_CASE("Odd lengths in float", "[ranks]") {
  for (const Index rows : {5, 39, 177}) {
    const Batch batch = random_batch(20, rows, {.single = true});
    check_solution(batch, reference_solution(batch), 4 * batch.scalars.epsilon());
  }
}

TEST_CASE("An open line ignores its first lower and last upper entry", "[ranks]") {
  Batch batch = random_batch(20, 8);
  const Batch clean = batch;
  for (Index line = 0; line < batch.lines; ++line) {
    batch.a[batch.at(line, 0)] = batch.c[batch.at(line, 7)] =
        std::numeric_limits<double>::quiet_NaN();
  }
  for (const Trial& trial : trials_for(batch))
    CHECK(check_solves(trial, batch).x == run(trial, clean).x);
}

TEST_CASE("A compact scheme with closures that are not dominant", "[ranks]") {
  Batch batch = random_batch(20, 100);
  batch.set_matrix(1.0 / 3, 1, 1.0 / 3);
  for (Index line = 0; line < batch.lines; ++line) {
    batch.c[batch.at(line, 0)] = batch.a[batch.at(line, 99)] = 2;
  }
  check_accurate(batch);
}

TEST_CASE("The scale of a matrix does not matter", "[ranks]") {
  for (const double scale : {1e-290, 1e290}) {
    for (const bool complex : {false, true}) {
      Batch batch = random_batch(20, 300, {.complex_field = complex, .complex_matrix = complex});
      const Values expected = reference_solution(batch);
      for (Values* values : {&batch.a, &batch.b, &batch.c, &batch.d}) {
        for (Wide& value : *values) value *= scale;
      }
      check_solution(batch, expected, 30 * batch.scalars.epsilon());
    }
  }
}

TEST_CASE("Poisson's equation on a stretched grid", "[ranks]") {
  Batch batch = random_batch(20, 1500);
  const auto node = [](Index row) {
    return std::tanh(3.5 * (static_cast<double>(row + 1) / 750.5 - 1));
  };
  for_each_cell(batch, [&](Index, Index row, Index cell) {
    const double width = (node(row + 1) - node(row - 1)) / 2;
    batch.a[cell] = 1 / (width * (node(row) - node(row - 1)));
    batch.c[cell] = 1 / (width * (node(row + 1) - node(row)));
    batch.b[cell] = -batch.a[cell] - batch.c[cell];
  });
  check_accurate(batch);
}

TEST_CASE("Upwind flow that converges or diverges", "[ranks]") {
  Batch batch = random_batch(20, 1500);
  for_each_cell(batch, [&](Index line, Index row, Index cell) {
    const double speed = static_cast<double>((line - 10) * (750 - row)) / 150;
    batch.a[cell] = -1 - std::max(speed, 0.0);
    batch.c[cell] = -1 - std::max(-speed, 0.0);
    batch.b[cell] = 1e-6 - batch.a[cell] - batch.c[cell];
  });
  check_accurate(batch);
}

TEST_CASE("Barely dominant lines whose coupling reaches far", "[ranks][long]") {
  for (const bool cyclic : {false, true}) {
    Batch batch = random_batch(60, Index{2048} * rank_count(), {}, cyclic);
    for_each_cell(batch, [&](Index line, Index, Index cell) {
      batch.a[cell] = -0.1 * static_cast<double>(line % 3);
      batch.c[cell] = -1;
      batch.b[cell] = 1 + 2e-5 * static_cast<double>(line + 1) - batch.a[cell];
      batch.d[cell] = 1;
    });
    check_accurate(batch);
  }
}

TEST_CASE("Positive definite matrices that are not dominant", "[ranks]") {
  // L D L^T, with entries of L up to 1.5.
  Batch batch = random_batch(40, 700);
  const Batch draws = batch;
  for_each_cell(batch, [&](Index, Index row, Index cell) {
    const auto pivot = [&](Index at) { return std::abs(draws.b[at]); };
    const auto factor = [&](Index at) { return 1.5 * draws.c[at].real(); };
    batch.c[cell] = factor(cell) * pivot(cell);
    batch.a[cell] = row == 0 ? 0 : factor(cell - 1) * pivot(cell - 1);
    batch.b[cell] = pivot(cell) + (row == 0 ? 0 : factor(cell - 1) * batch.a[cell].real());
  });
  check_accurate(batch);
}

TEST_CASE("A pinned row ignores its right-hand side", "[ranks]") {
  for (const Index rows : {1, 16, 21}) {
    Batch batch = random_batch(20, rows);
    batch.pinned.assign(batch.lines, true);
    for (Index line = 0; line < batch.lines; ++line) batch.d[batch.at(line, 0)] = std::nan("");
    check_accurate(batch);
  }
}

TEST_CASE("One cyclic matrix of 5 rows, and thousands of right-hand sides", "[ranks]") {
  Batch batch = random_batch(3001, 5, {}, true);
  for (Trial trial : trials_for(batch)) {
    trial.broadcast = {1, 1, 1};
    apply_broadcast(trial, batch);
    check_against_lapack(trial, batch);
  }
}

TEST_CASE("Pinning makes singular Laplacians regular", "[ranks]") {
  for (const bool cyclic : {false, true}) {
    Batch batch = random_batch(20, 16, {.single = !cyclic}, cyclic);
    batch.set_matrix(1, -2, 1);
    for (Index line = 0; line < batch.lines; ++line) {
      if (!cyclic) batch.b[batch.at(line, 0)] = batch.b[batch.at(line, 15)] = -1;
      batch.shifts.emplace_back(static_cast<double>(-(line % 3)));
      batch.pinned.push_back(line % 3 == 0);
    }
    for (const Trial& trial : trials_for(batch)) {
      const Values x = check_solves(trial, batch).x;
      for (Index line = 0; line < batch.lines; line += 3) CHECK(x[batch.at(line, 0)] == 0.0);
    }
  }
}

TEST_CASE("Couplings that decay at different rows, or never, in tiles of any width", "[ranks]") {
  for (const Index rows : {32, 33, 34, 65, 230}) {
    Batch batch = random_batch(100, rows * rank_count(), {}, true);
    for_each_cell(batch, [&](Index line, Index, Index cell) {
      // Every 16 lines have their own rate, and some decay in one direction only.
      const std::array diagonals{9.0, 3.0, 2.001, 2.3, 1.02, 1.02, 9.0};
      batch.a[cell] = line / 16 == 4 ? -0.01 : -1;
      batch.c[cell] = line / 16 == 5 ? -0.01 : -1;
      batch.b[cell] = diagonals[line / 16];
    });
    const Values x = check_solves(plain_trial(batch, false), batch).x;
    CHECK(
        x ==
        check_solves(plain_trial(batch, false, {{.tile_bytes = 1, .streamed_rows = 1}}), batch).x);
    check_solves(plain_trial(batch, true), batch);
  }
}

TEST_CASE("The same inputs give the same bits", "[ranks]") {
  const Batch batch = random_batch(50, 700);
  for (const Trial& trial : trials_for(batch)) CHECK(run(trial, batch).x == run(trial, batch).x);
}

}  // namespace
}  // namespace test::matrices_tests
