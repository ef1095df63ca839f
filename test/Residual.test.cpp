#include "support/Batch.hpp"
#include "support/Fields.hpp"
#include "support/Placement.hpp"

#include <cmath>
#include <limits>

namespace test::residual_tests {
namespace {

constexpr Index lines = 5;

/// This rank's rows of one array of a Batch.
template <class T, class Layout = Kokkos::LayoutLeft>
auto own_part(const Batch& batch, const Values& values) {
  const auto share = own_share(batch.rows);
  return field_of<Kokkos::View<T**, Layout>>(batch.lines, share.count, [&](Index line, Index row) {
    return narrowed<T>(values[batch.at(line, share.first + row)]);
  });
}

template <class Coef, class Value, class Layout>
void check_against_host(Scalars scalars) {
  for (const bool cyclic : {false, true}) {
    for (const Index rows : {1, 2, 3, 101}) {
      Batch batch = random_batch(lines, rows, scalars, cyclic);
      if (!cyclic) batch.a[0] = batch.c.back() = std::numeric_limits<double>::quiet_NaN();
      const tdma::Tridiagonal matrix{own_part<Coef>(batch, batch.a), own_part<Coef>(batch, batch.b),
                                     own_part<Coef>(batch, batch.c)};
      const auto rhs = own_part<Value>(batch, batch.d);
      const tdma::Plan plan(
          Exec(), MPI_COMM_WORLD, rhs,
          {.cyclic = cyclic,
           .transport = cyclic ? tdma::Transport::host : tdma::Transport::automatic});
      Values x = reference_solution(batch);
      CHECK(tdma::residual(plan, matrix, rhs, own_part<Value, Layout>(batch, x)) < 3);
      // An error in any row counts, also next to another rank.
      for (Index row = 0; row < rows; row += 25) {
        CAPTURE(cyclic, rows, row);
        x[batch.at(3, row)] += 0.01 * static_cast<double>(row + 1);
        for (Wide& value : x) value = scalars.rounded(value);
        const double measured =
            tdma::residual(plan, matrix, rhs, own_part<Value, Layout>(batch, x));
        CHECK(std::abs(measured / residual(batch, x) - 1) < 1e-10);
      }
    }
  }
}

TEST_CASE("residual agrees with a host's", "[ranks]") {
  check_against_host<double, double, Kokkos::LayoutRight>({});
}

TEST_CASE("residual agrees with a host's in single precision", "[ranks]") {
  if (!has_float) SKIP("needs every precision");
  using Complex = Kokkos::complex<float>;
  check_against_host<float, Complex, Kokkos::LayoutLeft>({.single = true, .complex_field = true});
  check_against_host<Complex, Complex, Kokkos::LayoutRight>({true, true, true});
}

struct Quarter {
  KOKKOS_FUNCTION double operator()(Index /*line*/, Index /*row*/) const { return 0.25; }
};

TEST_CASE("residual takes every form of matrix", "[ranks]") {
  const Field rhs = filled(lines, 40, 1);
  const Field x = filled(lines, 40, 0);
  const Kokkos::View<double*> upper("upper", 40);
  const Kokkos::View<double*> lambda("lambda", lines);
  const Kokkos::View<bool*> singular("singular", lines);
  Kokkos::deep_copy(upper, 0.5);
  Kokkos::deep_copy(lambda, 2);
  Kokkos::deep_copy(Kokkos::subview(singular, 2), true);
  const tdma::Tridiagonal matrix{Quarter(), tdma::shifted(1, lambda), upper};
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  tdma::solve(plan, tdma::pinned(tdma::Tridiagonal{0.25, 3, 0.5}, singular), rhs, x);
  const Kokkos::View<const double**> solution = x;
  CHECK(tdma::residual(plan, tdma::pinned(matrix, singular), rhs, solution) < 3);
  CHECK(tdma::residual(plan, matrix, rhs, solution) > 1e10);
}

TEST_CASE("residual judges a pinned line at any scale", "[ranks]") {
  const Kokkos::View<bool*> singular("singular", lines);
  Kokkos::deep_copy(singular, true);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, filled(lines, 8, 0), {.cyclic = true});
  const Field ramp = field_of(lines, 8, [](Index, Index row) { return static_cast<double>(row); });
  for (const double scale : {1e-20, 1e20}) {
    const auto matrix = tdma::pinned(tdma::Tridiagonal{scale, -2 * scale, scale}, singular);
    const Field zero = filled(lines, 8, 0);
    CHECK(tdma::residual(plan, matrix, zero, zero) == 0);
    CHECK(tdma::residual(plan, matrix, zero, ramp) > 1e14);                 // only the pin holds
    CHECK(tdma::residual(plan, matrix, zero, filled(lines, 8, 1)) > 1e14);  // all but the pin
  }
}

TEST_CASE("residual at the ends of the range", "[ranks]") {
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, filled(lines, 8, 0), {.cyclic = true});
  const auto of = [&](double scale, double rhs, double x) {
    return tdma::residual(plan, tdma::Tridiagonal{scale, 2 * scale, scale},
                          filled(lines, 8, is_last_rank() ? rhs : 4 * scale * x),
                          filled(lines, 8, x));
  };
  CHECK(of(1, 0, 0) == 0);
  CHECK(of(0x1p960, 0x1p1002, 0x1p40) == 0);
  CHECK(of(1e290, 1e-40, 0) < 1);  // the solution underflows
  CHECK(std::isinf(of(1, std::nan(""), 1)));
  CHECK(std::isinf(of(1, 4, std::numeric_limits<double>::infinity())));

  const Field none = filled(0, 8, 0);
  CHECK(tdma::residual(tdma::Plan(Exec(), MPI_COMM_WORLD, none), tdma::Tridiagonal{1, 4, 1}, none,
                       none) == 0);
}

TEST_CASE("residual refuses on every rank what is wrong on one", "[ranks]") {
  const Field x = filled(lines, 8, 0);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  const Field rhs = filled(lines, is_last_rank() ? 7 : 8, 0);
  CHECK(error_of([&] { return tdma::residual(plan, tdma::Tridiagonal{1, 4, 1}, rhs, x); }) ==
        "residual: rhs.extent(1) is 7 but the plan expects 8 " + last_rank_text());
}

}  // namespace
}  // namespace test::residual_tests
