#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace test::condition_tests {
namespace {

/// Each line's largest row sum of |inverse| |A|, from the columns of the inverse.
std::vector<double> exact_conditions(Batch batch) {
  std::vector<double> sizes(batch.d.size());
  batch.for_each_entry([&](Index line, Index row, int offset, int p, int /*q*/, Wide& entry) {
    if (!batch.ignores(line, row, offset)) sizes[batch.at(line, row, p)] += std::abs(entry);
  });
  const Index unknowns = batch.rows * batch.components();
  std::vector<double> sums(batch.d.size());
  for (Index column = 0; column < unknowns; ++column) {
    for (Index cell = 0; cell < std::ssize(sums); ++cell)
      batch.d[cell] = cell % unknowns == column ? sizes[cell] : 0;
    const Values x = reference_solution(batch);
    for (std::size_t cell = 0; cell < x.size(); ++cell) sums[cell] += std::abs(x[cell]);
  }
  std::vector<double> largest(batch.lines);
  for (Index cell = 0; cell < std::ssize(sums); ++cell)
    largest[cell / unknowns] = std::max(largest[cell / unknowns], sums[cell]);
  return largest;
}

TEST_CASE("condition is a close lower bound", "[ranks]") {
  constexpr std::array patterns{three_diagonals, five_diagonals, blocks_of(3)};
  for (int seed = 0; seed < (has_structures ? 48 : 24); ++seed) {
    const bool complex = seed % 3 == 0;
    Batch batch = random_batch(patterns.at(seed < 24 ? 0 : seed / 12 - 1), 1 + seed % 4,
                               3 + 2 * (seed % 24), {false, complex, complex}, seed % 2 == 0, seed);
    const bool is_hard = seed % 4 < 2;
    for (Wide& b : batch.b) b *= is_hard ? 0.15 : 1;
    Trial trial = plain_trial(batch, seed % 5 == 0);
    trial.measures = true;
    if (is_hard) trial.pivoting = tdma::Pivoting::partial;
    const tdma::Condition found = check_solves(trial, batch).condition;
    const std::vector<double> exact = exact_conditions(batch);
    CAPTURE(seed);
    CHECK(found.estimate <= exact.at(found.line) * (1 + 1e-8));
    CHECK(found.estimate >= std::ranges::max(exact) / 2);
  }
}

TEST_CASE("condition finds a singular line that check and residual pass", "[ranks]") {
  const Index rows = own_share(16).count;
  const Field x = filled(9, rows, 0);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.cyclic = true});
  const Field b = field_of(9, rows, [](Index line, Index) { return line == 6 ? 0.5 : 1.0; });
  const tdma::Condition worst = tdma::condition(plan, tdma::Tridiagonal{0.25, b, 0.25});
  CHECK(worst.estimate > 1e14);
  CHECK(worst.line == 6);
  CHECK(worst.where == "x(6, :)");

  const Kokkos::View<bool*> singular("singular", 9);
  Kokkos::deep_copy(Kokkos::subview(singular, 6), true);
  const double pinned =
      tdma::condition(plan, tdma::pinned(tdma::Tridiagonal{0.25, b, 0.25}, singular)).estimate;
  CHECK((pinned > 100 && pinned < 200));
}

struct RowScale {
  double factor;
  Index first;

  KOKKOS_FUNCTION double operator()(Index /*line*/, Index row) const {
    return factor * ((first + row) % 2 == 0 ? 1e-9 : 1e9);
  }
};

TEST_CASE("condition ignores the scales of rows, and leaves the plan's log alone", "[ranks]") {
  const auto [first, rows] = own_share(20);
  const Field x = filled(4, rows, 1);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.cyclic = true});
  const tdma::Tridiagonal scaled{RowScale{-1, first}, RowScale{4, first}, RowScale{-1, first}};
  CHECK(std::abs(tdma::condition(plan, scaled).estimate - 3) < 1e-12);

  CHECK(std::isinf(tdma::condition(plan, tdma::Tridiagonal{0, 0, 0}).estimate));
  CHECK(tdma::check(plan).ok());
  tdma::solve(plan, tdma::Tridiagonal{0, 0, 0}, x);
  CHECK(tdma::condition(plan, tdma::Tridiagonal{0, 2, 0}).estimate == 1);
  CHECK(!tdma::check(plan).ok());
}

TEST_CASE("condition of nothing, and of a wrong matrix on one rank", "[ranks]") {
  CHECK(tdma::condition(tdma::Plan(Exec(), MPI_COMM_WORLD, filled(0, 5, 0)),
                        tdma::Tridiagonal{1, 4, 1})
            .line == -1);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, filled(3, 5, 0));
  CHECK(error_of([&] {
          return tdma::condition(plan,
                                 tdma::Tridiagonal{1, filled(3, is_last_rank() ? 4 : 5, 4), 1});
        }) == "condition: diagonal.extent(1) is 4 but the plan expects 5 " + last_rank_text());
}

}  // namespace
}  // namespace test::condition_tests
