#include "support/Batch.hpp"
#include "support/Fields.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace test::condition_tests {
namespace {

template <class T>
auto own_rows_of(const Batch& batch, const Values& values) {
  const auto [first, count] = own_share(batch.rows);
  return field_of<Kokkos::View<T**>>(batch.lines, count,
                                     [&, offset = first](Index line, Index row) {
                                       const Wide value = values[batch.at(line, offset + row)];
                                       if constexpr (tdma::detail::Complex<T>) {
                                         return T(value);
                                       } else {
                                         return value.real();
                                       }
                                     });
}

template <class T>
tdma::Condition estimate(const Batch& batch, tdma::Pivoting pivoting) {
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, own_rows_of<T>(batch, batch.d),
                        {.cyclic = batch.cyclic, .pivoting = pivoting});
  return tdma::condition(
      plan, tdma::Tridiagonal{own_rows_of<T>(batch, batch.a), own_rows_of<T>(batch, batch.b),
                              own_rows_of<T>(batch, batch.c)});
}

/// Each line's largest row sum of |inverse| |A|, from the columns of the inverse.
std::vector<double> exact_conditions(Batch batch) {
  std::vector<double> sums(batch.d.size());
  for (Index column = 0; column < batch.rows; ++column) {
    std::ranges::fill(batch.d, 0);
    for (Index line = 0; line < batch.lines; ++line) {
      const Index cell = batch.at(line, column);
      batch.d[cell] = std::abs(batch.b[cell]) +
                      (batch.cyclic || column > 0 ? std::abs(batch.a[cell]) : 0) +
                      (batch.cyclic || column + 1 < batch.rows ? std::abs(batch.c[cell]) : 0);
    }
    const Values x = reference_solution(batch);
    for (std::size_t cell = 0; cell < x.size(); ++cell) sums[cell] += std::abs(x[cell]);
  }
  std::vector<double> largest(batch.lines);
  for (Index cell = 0; cell < std::ssize(sums); ++cell)
    largest[cell / batch.rows] = std::max(largest[cell / batch.rows], sums[cell]);
  return largest;
}

TEST_CASE("condition is a close lower bound", "[ranks]") {
  const auto pivoting = tdma::detail::has_band_lu ? tdma::Pivoting::partial : tdma::Pivoting::none;
  for (int seed = 0; seed < 24; ++seed) {
    const bool complex = seed % 3 == 0;
    Batch batch =
        random_batch(1 + seed % 4, 3 + 2 * seed, {false, complex, complex}, seed % 2 == 0, seed);
    const bool is_hard = seed % 4 < 2;
    for (Wide& b : batch.b) b *= is_hard ? 0.15 : 1;
    const auto choice = is_hard ? pivoting : tdma::Pivoting::none;
    const tdma::Condition found = complex ? estimate<Kokkos::complex<double>>(batch, choice)
                                          : estimate<double>(batch, choice);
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
