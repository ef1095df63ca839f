// Banded and block-tridiagonal lines against LAPACK.

#include "support/Events.hpp"
#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <random>

namespace test::structures {
namespace {

/// On every kernel, with the matrix stored per cell and then once for all lines.
void check_five(const Values& entries, Index rows, bool cyclic, bool single) {
  for (const bool is_rough : {false, true}) {
    Batch batch = random_batch(five_diagonals, 3, rows, {single}, cyclic);
    batch.set_rows(entries);
    if (is_rough) batch.set_rough_solution();
    CAPTURE(entries[0].real(), is_rough);
    for (Trial trial : all_kernel_trials(batch)) {
      trial.broadcast.fill(trial.order[0] == 0 ? 1 : 0);
      trial.tuning.shared_lines = trial.tuning.shared_cells = 1;
      check_solves(trial, batch);
    }
  }
}

}  // namespace

TEST_CASE("Lines of 1 to 4 rows, where terms wrap and meet", "[ranks][structures]") {
  for (Index rows = 1; rows <= 4; ++rows) {
    for (const Pattern pattern : {five_diagonals, seven_diagonals, nine_diagonals, blocks_of(3)}) {
      for (const bool cyclic : {false, true}) {
        const Batch batch = random_batch(pattern, 5, rows, {}, cyclic);
        for (const Trial& trial : all_kernel_trials(batch)) check_against_lapack(trial, batch);
      }
    }
  }
}

TEST_CASE("A band that all lines share is solved at any length", "[ranks][structures]") {
  const Pattern pattern = GENERATE(five_diagonals, seven_diagonals, nine_diagonals);
  for (const Index rows : {33, 130, 2083}) {
    for (const bool cyclic : {false, true}) {
      Batch batch = random_batch(pattern, rows > 1000 ? 9 : 21, rows, {}, cyclic);
      for (Trial trial : all_kernel_trials(batch)) {
        trial.broadcast = {1, 1, 1};
        trial.tuning.shared_lines = trial.tuning.shared_cells = trial.tuning.shared_cells_on_host =
            1;
        apply_broadcast(trial, batch);
        CAPTURE(pattern, rows, cyclic, trial);
        CHECK(check_solves(trial, batch).status.lines().pivoted == 0);
      }
    }
  }
}

TEST_CASE("Factors of blocks that all lines share hold their elimination", "[ranks][structures]") {
  const auto [size, rows] =
      GENERATE(table<int, Index>({{2, 1}, {3, 2}, {4, 300}, {5, 37}, {11, 20}}));
  for (const bool cyclic : {false, true}) {
    Batch batch = random_batch(blocks_of(size), 37, rows, {.single = size == 5}, cyclic);
    // Its first two equations change places, so that chunk is left to the kernels that swap.
    for (int k = 0; k < 3 * size && size == 4; ++k)
      std::swap(batch.entry(0, 200, k / size - 1, 0, k % size),
                batch.entry(0, 200, k / size - 1, 1, k % size));
    for (Trial trial : all_kernel_trials(batch)) {
      if (!trial.factored) continue;
      trial.broadcast = {1, 1, 1};
      trial.target = static_cast<Target>(size % 4);
      apply_broadcast(trial, batch);
      CAPTURE(size, cyclic, trial);
      const Events seen = events_of([&] { check_against_lapack(trial, batch); });
      if (rows >= rank_count())
        CHECK(std::ranges::count(seen.kernels,
                                 "PascalTDMA::quick sweep: substitute shared blocks") > 0);
    }
  }
}

TEST_CASE("A Banded needs a plan for as many diagonals", "[ranks][structures]") {
  using enum tdma::Structure;
  const Field x = filled(3, 9, 70);
  const auto plan_for = [&](tdma::Structure structure, int diagonals) {
    return tdma::Plan(Exec(), MPI_COMM_WORLD, x,
                      {.cyclic = true, .structure = structure, .diagonals = diagonals});
  };
  for (const int wrong : {0, 1, 4, 11})
    CHECK_THROWS_WITH(plan_for(banded, wrong), ContainsSubstring("must be 3, 5, 7 or 9"));
  CHECK_THROWS_WITH(plan_for(tridiagonal, 7), ContainsSubstring("only for the structure banded"));
  const auto three = plan_for(banded, 3);
  const auto five = plan_for(banded, 5);
  CHECK_THROWS_WITH(tdma::solve(five, tdma::Banded{1, 5, 1}, x),
                    ContainsSubstring("for 5 diagonals but the matrix has 3"));
  CHECK(!tdma::check(five).ok());
  tdma::solve(three, tdma::Banded{1, 5, 1}, x);
  tdma::solve(five, tdma::Banded{1, -1, 8, 1, 1}, x);
  CHECK(distance(x, 1) < 1e-14);
}

TEST_CASE("Long lines of bands and blocks, and the largest blocks", "[structures][long]") {
  const auto [lines, rows, block] = GENERATE(table<Index, Index, int>({{1, 9217, 0},
                                                                       {20, 1025, 0},
                                                                       {40, 513, 0},
                                                                       {1100, 20, 0},
                                                                       {1, 5000, 2},
                                                                       {18, 700, 5},
                                                                       {2, 300, 6},
                                                                       {2, 3, 64}}));
  for (const bool cyclic : {false, true}) {
    const Batch batch =
        random_batch(block > 0 ? blocks_of(block) : five_diagonals, lines, rows, {}, cyclic);
    for (Trial trial : all_kernel_trials(batch)) {
      if (trial.factored) continue;

      trial.forms = cyclic ? Forms::callable : Forms::views;
      check_solves(trial, batch);
    }
  }
}

TEST_CASE("Compact schemes, filters and hyperdiffusion keep a small residual",
          "[ranks][long][structures]") {
  const bool cyclic = GENERATE(false, true);
  const Index rows = rank_count() == 1 ? 1537 : 301;
  for (const bool single : {false, true}) {
    check_five({1.0 / 20, 1.0 / 2, 1, 1.0 / 2, 1.0 / 20}, rows, cyclic, single);
    check_five({0.16688, 0.66624, 1, 0.66624, 0.16688}, rows, cyclic, single);
    check_five({1e3, -4e3, 1 + 6e3, -4e3, 1e3}, rows, cyclic, single);
  }
  check_five({1e8, -4e8, 1 + 6e8, -4e8, 1e8}, rows, cyclic, false);
  check_five({1.0 / 12, -4.0 / 3, 2.5 + 1e-9, -4.0 / 3, 1.0 / 12}, rows, cyclic, false);
  if (!cyclic) check_five({1, -4, 6, -4, 1}, rows, false, false);
}

TEST_CASE("check names the line of bands or blocks that is singular or not finite",
          "[ranks][long][structures]") {
  const Pattern pattern = GENERATE(five_diagonals, blocks_of(2), blocks_of(5), blocks_of(9));
  const double entry = GENERATE(0.0, NAN);
  Batch batch = random_batch(pattern, 21, 70);
  for (int offset = -batch.pattern.reach; offset <= batch.pattern.reach; ++offset) {
    for (int q = 0; q < batch.components(); ++q) batch.entry(17, 40, offset, 0, q) = entry;
  }
  for (const Trial& trial : all_kernel_trials(batch)) {
    CAPTURE(pattern, entry, trial);
    const Outcome outcome = run(trial, batch);
    CHECK_THAT(outcome.status.message(),
               ContainsSubstring("line 17") && ContainsSubstring("1 of 21 lines") &&
                   ContainsSubstring(entry == 0 ? "has no solution" : "broke down"));
    CHECK(std::isfinite(outcome.x[batch.at(16, 40, 0)].real()));
  }
}

TEST_CASE("Components in very different units raise no alarm", "[ranks][structures]") {
  const Pattern pattern = GENERATE(blocks_of(3), blocks_of(6));
  Batch batch = random_batch(pattern, 4, 90, {}, true);
  batch.for_each_entry(
      [](Index, Index, int, int, int q, Wide& entry) { entry *= q == 0 ? 0x1p30 : 1; });
  for (const Trial& trial : all_kernel_trials(batch)) check_against_lapack(trial, batch);
}

}  // namespace test::structures
