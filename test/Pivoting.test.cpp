#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <algorithm>
#include <limits>

namespace test::pivoting_tests {
namespace {

const tdma::Options partial{.pivoting = tdma::Pivoting::partial};

TEST_CASE("Pivoting solves lines that check objects to without it", "[ranks]") {
  for (const bool cyclic : {false, true}) {
    for (const Scalars scalars :
         {Scalars{}, Scalars{true, true, false}, Scalars{false, true, true}}) {
      Batch tiny_diagonal = random_batch(37, 64, scalars, cyclic);
      tiny_diagonal.set_matrix(1, 1e-8, cyclic ? 0.5 : 1);
      Batch no_diagonal = random_batch(37, 64, scalars, cyclic);
      std::ranges::fill(no_diagonal.b, 0);
      for (const Batch& batch : {tiny_diagonal, no_diagonal}) {
        CHECK_THAT(
            run(plain_trial(batch, false), batch).status.message(),
            ContainsSubstring("37 of 37 lines are bad") && ContainsSubstring("Pivoting::partial"));
        for (const Trial& trial : pivoting_trials(batch)) check_solves(trial, batch);
      }
    }
  }
}

TEST_CASE("Pivoting on the shortest lines, and on none", "[ranks]") {
  for (const bool cyclic : {false, true}) {
    for (const Index rows : {0, 1, 2, 3, 4, 5}) {
      for (const Index lines : {0, 1, 33}) {
        const Batch batch = random_batch(lines, rows, {}, cyclic);
        check_against_lapack(pivoting_trials(batch)[(rows + lines) % 4], batch);
      }
    }
  }
}

TEST_CASE("Pivoting ignores what an open or a pinned line ignores", "[ranks]") {
  Batch batch = random_batch(20, 9);
  for (Index line = 0; line < batch.lines; ++line) {
    batch.pinned.push_back(line % 3 == 0);
    batch.a[batch.at(line, 0)] = batch.c[batch.at(line, 8)] = std::nan("");
    if (batch.pinned.back()) batch.b[batch.at(line, 0)] = batch.d[batch.at(line, 0)] = std::nan("");
  }
  for (const Trial& trial : pivoting_trials(batch)) check_against_lapack(trial, batch);
}

TEST_CASE("Pivoting keeps a pinned row at 0 at any scale", "[ranks]") {
  for (const bool cyclic : {false, true}) {
    Batch batch = random_batch(9, 64, {true, cyclic, cyclic}, cyclic);
    batch.pinned.assign(batch.lines, true);
    const Values expected = reference_solution(batch);
    for (Values* values : {&batch.a, &batch.b, &batch.c, &batch.d}) {
      for (Wide& value : *values) value *= 0x1p40;
    }
    for (const Trial& trial : pivoting_trials(batch)) {
      const Values x = check_solves(trial, batch).x;
      CHECK(relative_error(batch, x, expected) < 30 * batch.scalars.epsilon());
      for (Index line = 0; line < batch.lines; ++line) CHECK(x[batch.at(line, 0)] == 0.0);
    }
  }
}

/// Spoils line 5, and checks the report and the other lines.
void check_reported(const std::string& report, const auto& spoil) {
  const Batch healthy = random_batch(40, 30);
  const Values expected = reference_solution(healthy);
  Batch batch = healthy;
  spoil(batch, batch.at(5, batch.rows - 2));
  for (const Trial& trial : pivoting_trials(batch)) {
    CAPTURE(trial);
    Outcome outcome = run(trial, batch);
    CHECK_THAT(outcome.status.message(), ContainsSubstring("line 5, x(5, :), " + report) &&
                                             ContainsSubstring("1 of 40 lines is bad"));
    std::copy_n(&expected[batch.at(5, 0)], batch.rows, &outcome.x[batch.at(5, 0)]);
    CHECK(residual(healthy, outcome.x) < 30);
  }
}

TEST_CASE("With pivoting, check tells a singular line from one that is not finite", "[ranks]") {
  check_reported("is singular", [](Batch& batch, Index cell) {
    batch.a[cell] = batch.b[cell] = batch.c[cell] = 0;
  });
  for (const auto array : {&Batch::a, &Batch::b, &Batch::c, &Batch::d}) {
    for (const double value : {std::nan(""), std::numeric_limits<double>::infinity()}) {
      check_reported("broke down: an entry or the result was not finite " + last_rank_text(),
                     [&](Batch& batch, Index cell) { (batch.*array)[cell] = value; });
    }
  }
}

TEST_CASE("Pivoted factors are stored once per matrix, and remember their failure", "[ranks]") {
  const Field x = filled(640, 20, 0);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, partial);
  auto factors = tdma::factor(plan, tdma::Tridiagonal{1, filled(640, 20, 0), 1});
  CHECK(tdma::check(plan).ok());
  const std::size_t bytes = factors.bytes();

  tdma::refactor(plan, tdma::Tridiagonal{0, 0, 1}, factors);
  CHECK(factors.bytes() < bytes / 50);
  CHECK_THAT(tdma::check(plan).message(),
             ContainsSubstring("is singular") && ContainsSubstring("640 of 640"));
  // A right-hand side of 0 gives a finite result.
  tdma::solve(plan, factors, x);
  CHECK_THAT(tdma::check(plan).message(),
             ContainsSubstring("is singular") && ContainsSubstring("640 of 640"));

  const tdma::Plan other(Exec(), MPI_COMM_WORLD, x);
  CHECK_THAT(error_of([&] { tdma::solve(other, factors, x); }), ContainsSubstring("with pivoting"));
}

TEST_CASE("With pivoting, a wrong argument on one rank leaves x unchanged", "[ranks]") {
  const Field x = filled(6, 8, 2);
  const tdma::Plan plan(
      Exec(), MPI_COMM_WORLD, x,
      {.cyclic = true, .pivoting = partial.pivoting, .exchange = tdma::Exchange::tree});
  CHECK(plan.options().exchange == tdma::Exchange::alltoallv);
  const Field b = filled(6, is_last_rank() ? 7 : 8, 0);
  CHECK_THAT(refusal_of(plan, [&] { tdma::solve(plan, tdma::Tridiagonal{3, b, -1}, x); }),
             ContainsSubstring("diagonal.extent(1) is 7"));
  CHECK(distance(x, 2) == 0);
  // The forms of a matrix may differ between ranks.
  tdma::solve(plan, tdma::Tridiagonal{3, filled(is_last_rank() ? 6 : 1, 8, 0), -1}, x);
  CHECK(tdma::check(plan).ok());
  CHECK(distance(x, 1) < 1e-15);
}

TEST_CASE("Pivoting refuses sizes that 32 bits cannot count", "[ranks]") {
  const auto error_for = [](Index lines, Index rows) {
    const Kokkos::View<double**, Kokkos::MemoryUnmanaged> x(static_cast<double*>(nullptr), lines,
                                                            rows);
    return error_of([&] {
      return tdma::detail::PlanAccess::tuned({.fewest_ranks = 1}, Exec(), MPI_COMM_WORLD, x,
                                             partial);
    });
  };
  CHECK_THAT(error_for(1 << 20, 1 << 20),
             ContainsSubstring("MPI's counts allow at most 536870911"));
}

}  // namespace
}  // namespace test::pivoting_tests
