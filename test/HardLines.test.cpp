// Matrices that the library does not vouch for: each line must be accurate or reported.

#include "support/LapackTypes.hpp"
#include "support/Trial.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <string>

namespace test::hard_lines_tests {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Without pivoting, rounding errors may grow by the factor at which `check` objects.
constexpr double unreported_residual = 1000;

/// Across ranks, where solves are slow, a sample that changes from call to call.
std::vector<Trial> sample(std::vector<Trial> trials, int turn) {
  return rank_count() == 1 ? trials : std::vector{trials[turn % trials.size()]};
}

/// `check` only counts lines, so this makes the accurate ones harmless and solves again.
void check_accurate_or_reported(const Trial& trial, Batch batch) {
  CAPTURE(trial);
  const Values x = run(trial, batch).x;
  Index inaccurate = 0;
  for (Index line = 0; line < batch.lines; ++line) {
    if (residual(batch, x, line) > unreported_residual) {
      ++inaccurate;
      continue;
    }
    for (Index cell = batch.at(line, 0); cell < batch.at(line + 1, 0); ++cell) {
      batch.a[cell] = batch.c[cell] = 0;
      batch.b[cell] = 1;
    }
  }
  if (inaccurate == 0) return;
  CHECK_THAT(run(trial, batch).status.message(),
             ContainsSubstring("; " + std::to_string(inaccurate) + " of "));
}

void check_with_pivoting(const Batch& batch, bool singular, int turn) {
  for (const Trial& trial : sample(pivoting_trials(batch), turn)) {
    if (singular) {
      CHECK_THAT(run(trial, batch).status.message(),
                 ContainsSubstring("is singular") &&
                     ContainsSubstring("; " + std::to_string(batch.lines) + " of "));
    } else {
      check_solves(trial, batch);
    }
  }
}

TEST_CASE("LAPACK's types of tridiagonal matrix", "[ranks]") {
  int turn = 0;
  for (const bool definite : {false, true}) {
    for (int type = 1; type <= lapack_types; ++type) {
      for (const bool single : {false, true}) {
        CAPTURE(definite, type, single);
        const Batch batch = lapack_batch(type, definite, 20, 50, {.single = single});
        for (const Trial& trial : sample(all_kernel_trials(batch), ++turn)) {
          if (definite && type != 4 && !is_singular_type(type)) {
            check_solves(trial, batch);
          } else {
            check_accurate_or_reported(trial, batch);
          }
        }
        check_with_pivoting(batch, is_singular_type(type), turn);
      }
    }
  }
}

TEST_CASE("Random lines that are not dominant", "[ranks][long]") {
  int turn = 0;
  for (const double diagonal : {1.0, 1e-2, 1e-4}) {
    for (const Index rows : {7, 64, 300}) {
      for (const bool cyclic : {false, true}) {
        CAPTURE(diagonal, rows, cyclic);
        ++turn;
        const bool complex = turn % 5 == 0;
        Batch batch =
            random_batch(12000 / rows, rows, {turn % 3 == 0, complex, complex}, cyclic, turn);
        batch.b = random_batch(batch.lines, rows, batch.scalars, cyclic, 100 + turn).a;
        for (Wide& entry : batch.b) entry *= diagonal;
        batch.round();
        for (const Trial& trial : sample(all_kernel_trials(batch), turn)) {
          check_accurate_or_reported(trial, batch);
        }
        check_with_pivoting(batch, false, turn);
      }
    }
  }
}

}  // namespace
}  // namespace test::hard_lines_tests
