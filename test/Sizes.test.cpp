// Sizes on both sides of every kernel's limits.

#include "support/Trial.hpp"

#include <catch2/catch_test_macros.hpp>

#include <initializer_list>
#include <vector>

namespace test::sizes_tests {
namespace {

void check_all_kernels(Index lines, Index rows, bool exchanges = false) {
  for (const bool single : {false, true}) {
    for (const bool cyclic : {false, true}) {
      const Batch batch = random_batch(lines, rows, {.single = single}, cyclic);
      for (Trial trial : all_kernel_trials(batch)) {
        trial.tuning.fewest_ranks = exchanges ? 1 : 2;
        check_against_lapack(trial, batch);
      }
    }
  }
}

void around(std::initializer_list<Index> limits, const auto& check) {
  for (const Index limit : limits) {
    for (const Index size : {limit - 1, limit, limit + 1}) check(size);
  }
}

TEST_CASE("Every short length", "[serial]") {
  for (Index rows = 1; rows <= 41; ++rows) check_all_kernels(19, rows);
}

TEST_CASE("Lengths around the limits of a team and a tile", "[serial]") {
  around({64, 128, 256, 512, 1024, 2048, 4096}, [](Index rows) {
    check_all_kernels(17, rows);
    check_all_kernels(33, rows, true);
  });
  around({4608, 8192}, [](Index rows) { check_all_kernels(9, rows); });
  around({65536}, [](Index rows) { check_all_kernels(1, rows); });
}

TEST_CASE("Line counts around the widths of a team and a tile", "[serial]") {
  around({2, 8, 16, 32, 64, 256, 512, 1024, 2048}, [](Index lines) {
    check_all_kernels(lines, 3);
    check_all_kernels(lines, 37);
  });
}

TEST_CASE("Few long lines", "[serial]") {
  around({1024, 4096, 8192}, [](Index rows) {
    check_all_kernels(1, rows);
    check_all_kernels(3, rows);
    check_all_kernels(4, rows, true);
  });
  check_all_kernels(1, 300007);
}

/// `order` is that of the field from which the plan is made, if x has another.
void check_shared_rows(Batch batch, bool shifted, const std::vector<int>& order = {}) {
  for (Index line = 0; shifted && line < batch.lines; ++line) {
    batch.shifts.emplace_back(static_cast<double>(line) / 128);
    batch.pinned.push_back(line % 5 == 0);
  }
  for (Trial trial : all_kernel_trials(batch)) {
    trial.broadcast.fill(1);
    trial.matrix_order = order;
    trial.tuning.shared_lines = trial.tuning.shared_cells = trial.tuning.shared_cells_on_host = 1;
    apply_broadcast(trial, batch);
    check_against_lapack(trial, batch);
  }
}

TEST_CASE("Rows that all lines share, around the limits of a run and a team", "[serial]") {
  around({32, 512, 1024, 1536, 4608}, [](Index rows) {
    for (const bool shifted : {false, true}) {
      check_shared_rows(
          random_batch(19, rows, {.single = rows % 3 == 0, .complex_field = rows % 2 == 0},
                       rows % 4 < 2),
          shifted);
    }
  });
}

TEST_CASE("Shifted lines whose lengths make a GPU's threads take shorter runs", "[serial]") {
  for (const Index rows : {75, 137, 200, 301, 400, 450, 602}) {
    Batch batch = random_batch(70, rows, {.complex_field = rows == 200}, rows % 3 == 0);
    batch.pins_last = rows % 2 == 1;
    check_shared_rows(batch, true);
  }
}

TEST_CASE("The factors of shared rows serve a field in another layout than the plan's",
          "[serial]") {
  check_shared_rows(random_batch(35, 150), false, {0, 1});
  check_shared_rows(random_batch(35, 150), false, {1, 0});
}

TEST_CASE("Enough lines for teams of full width on a GPU", "[serial]") {
  for (const Index rows : {70, 520}) {
    const Batch batch = random_batch(4500, rows);
    for (const Trial& trial : all_kernel_trials(batch)) check_solves(trial, batch);
  }
}

TEST_CASE("Each rank's rows around the limits of a chunk", "[ranks][long]") {
  const Index ranks = rank_count();
  for (const Index local_rows : {4, 8, 128, 512, 2048}) {
    // Some ranks get one row more than the limit.
    const Batch batch =
        random_batch(35, local_rows * ranks + ranks / 2, {.single = local_rows == 8});
    for (const Trial& trial : all_kernel_trials(batch)) check_against_lapack(trial, batch);
  }
}

}  // namespace
}  // namespace test::sizes_tests
