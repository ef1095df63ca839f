#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <algorithm>
#include <limits>

namespace test::check_tests {
namespace {

constexpr Index lines = 21;
constexpr Index rows = 64;

const char* const after_breakdown = "If its entries are finite, use Pivoting::automatic";

/// Spoils lines 13 and 17, and checks that the report names the first and the others are right.
void check_reported(const std::string& cause, const std::string& advice, const auto& spoil) {
  const Batch healthy = random_batch(lines, rows);
  const Values expected = reference_solution(healthy);
  Batch batch = healthy;
  for (const Index line : {13, 17}) spoil(batch, batch.at(line, 0));
  for (const Trial& trial : trials_without_pivoting(batch)) {
    CAPTURE(trial);
    Outcome outcome = run(trial, batch);
    CHECK_THAT(outcome.status.message(),
               ContainsSubstring(trial.tuning.emulate_teams ? "line 13, x(13, :, 0, 0), "
                                                            : "line 13, x(13, :), ") &&
                   ContainsSubstring(cause) &&
                   Catch::Matchers::EndsWith("2 of 21 lines are bad. " + advice));
    for (const Index line : {13, 17}) {
      std::copy_n(&expected[batch.at(line, 0)], rows, &outcome.x[batch.at(line, 0)]);
    }
    CHECK(residual(healthy, outcome.x) < 30);
  }
}

TEST_CASE("Without pivoting, check reports a zero pivot", "[ranks]") {
  check_reported("broke down", after_breakdown,
                 [](Batch& batch, Index first) { std::fill_n(&batch.b[first], rows, 0); });
}

TEST_CASE("check reports an infinite pivot, though the result is finite", "[ranks]") {
  for (const Index row : {Index{5}, rows - 1}) {
    check_reported("broke down", after_breakdown, [=](Batch& batch, Index first) {
      batch.b[first + row] = std::numeric_limits<double>::infinity();
    });
  }
}

TEST_CASE("check names the rank that held a NaN", "[ranks]") {
  check_reported("not finite " + last_rank_text(), after_breakdown, [](Batch& batch, Index first) {
    batch.d[first + rows - 2] = std::numeric_limits<double>::quiet_NaN();
  });
}

TEST_CASE("Without pivoting, check reports a line that needs pivoting", "[ranks]") {
  check_reported("unreliable without pivoting", "Use Pivoting::automatic",
                 [](Batch& batch, Index first) {
                   std::fill_n(&batch.a[first], rows, 1);
                   std::fill_n(&batch.b[first], rows, 1e-8);
                   std::fill_n(&batch.c[first], rows, 1);
                 });
}

TEST_CASE("check gives the row of a fault", "[ranks][long]") {
  for (const Index length : {40, 5000}) {
    for (const Index row : {Index{0}, Index{22}, Index{23}, Index{31}, length - 1}) {
      for (const bool is_zero : {false, true}) {
        Batch batch = random_batch(9, length, {}, row == 22);
        const Index cell = batch.at(4, row);
        batch.a[cell] = batch.b[cell] = batch.c[cell] = is_zero ? 0 : 1;
        if (!is_zero) batch.d[cell] = std::numeric_limits<double>::quiet_NaN();
        std::vector<Trial> trials = trials_without_pivoting(batch);
        if (!is_zero) std::ranges::copy(all_kernel_trials(batch), std::back_inserter(trials));
        for (const Trial& trial : trials) {
          CAPTURE(trial, length, is_zero);
          CHECK_THAT(run(trial, batch).status.message(),
                     ContainsSubstring("first in row " + std::to_string(row) + "; 1 of 9"));
        }
      }
    }
  }
}

TEST_CASE("check gives a line's indices in any layout", "[ranks]") {
  Batch batch = random_batch(4 * Index{5}, rows);
  batch.d[batch.at(3 + 4 * 2, 0)] = std::numeric_limits<double>::infinity();
  // Ranks need not share a layout.
  const Trial trial{.line_extents = {4, 5},
                    .order = own_rank() % 2 == 0 ? std::vector{2, 1, 0} : std::vector{0, 1, 2}};
  CHECK_THAT(run(trial, batch).status.message(),
             ContainsSubstring("x(3, :, 2)") && ContainsSubstring("1 of 20 lines is bad"));
}

TEST_CASE("check covers all solves since the last check, and no more", "[ranks]") {
  const Field x = filled(lines, 6, 1);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  CHECK(tdma::check(plan).ok());
  tdma::solve(plan, tdma::Tridiagonal{0, 0, 0}, filled(lines, 6, 1));
  tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x);
  CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("21 of 21 lines are bad"));
  tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x);
  CHECK(tdma::check(plan).ok());
}

}  // namespace
}  // namespace test::check_tests
