#include "support/Trial.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>

namespace test::extended_tests {
namespace {

std::vector<Trial> extended_trials(const Batch& batch) {
  std::vector<Trial> trials = all_kernel_trials(batch);

  for (Trial& trial : trials) trial.precision = PascalTDMA::Precision::extended;
  return trials;
}

void check_accurate(const Batch& batch, unsigned broadcast = 0) {
  const Values expected = reference_solution(batch);
  CHECK(relative_error(batch, run(plain_trial(batch, false, kernel_families().back()), batch).x,
                       expected) > 1e-5);
  for (Trial trial : extended_trials(batch)) {
    trial.broadcast.fill(broadcast);
    trial.tuning.shared_lines = trial.tuning.shared_cells = trial.tuning.shared_cells_on_host = 1;
    CAPTURE(trial);
    CHECK(relative_error(batch, check_solves(trial, batch).x, expected) < 3e-7);
  }
}

TEST_CASE("Extended precision solves 1,-2,1 on 8192 rows to a float's last digits",
          "[ranks][long]") {
  Batch batch = random_batch(rank_count() == 1 ? 17 : 3, 8192, {.single = true});
  batch.set_matrix(1, -2, 1);
  check_accurate(batch);
  check_accurate(batch, 1);
}

TEST_CASE("Extended precision keeps a shift that a float's diagonal would lose", "[ranks]") {
  for (const bool complex : {false, true}) {
    Batch batch = random_batch(9, 700, {true, true, complex}, true);
    batch.set_matrix(1, -2, 1);
    for (Index line = 0; line < batch.lines; ++line) {
      batch.shifts.emplace_back(-1e-6 * static_cast<double>(line + 1), complex ? 1e-7 : 0);
    }
    batch.pinned.assign(batch.lines, false);
    batch.round();
    check_accurate(batch);
  }
}

TEST_CASE("Extended precision reports a result that only a double can hold", "[ranks]") {
  Batch batch = random_batch(20, 40, {.single = true});
  batch.set_matrix(0, 1, 0);
  batch.b[batch.at(7, 21)] = 1e-10;
  batch.d[batch.at(7, 21)] = 1e30;
  for (const Trial& trial : extended_trials(batch)) {
    CAPTURE(trial);
    CHECK_THAT(run(trial, batch).status.message(),
               Catch::Matchers::Matches(R"(line 7, .*not finite.*1 of 20 lines is bad.*)"));
  }
}

TEST_CASE("Extended precision changes no bit in double", "[ranks]") {
  const Batch batch = random_batch(20, 100);
  CHECK(run(extended_trials(batch).front(), batch).x ==
        run(all_kernel_trials(batch).front(), batch).x);
}

}  // namespace
}  // namespace test::extended_tests
