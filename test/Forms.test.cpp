// The forms of diagonal and of field that a caller can pass, through the public interface alone.

#include "support/Fields.hpp"

#include <complex>

namespace test::forms_tests {
namespace {

constexpr Index lines = 19;
constexpr Index rows = 45;

/// Entries of a matrix, in terms of the line and the global row.
struct Entries {
  double base;
  double per_line;
  double per_row;
  Index first_row = 0;

  KOKKOS_FUNCTION double operator()(Index line, Index row) const {
    return base + per_line * static_cast<double>(line) +
           per_row * static_cast<double>(first_row + row);
  }

  Entries on_this_rank() const { return {base, per_line, per_row, own_share(rows).first}; }
};

double exact(Index line, Index row) { return std::cos(static_cast<double>(3 * line + row)); }

/// Solves with `matrix`, whose entries are a, b and c, and with its factors. Compares with the
/// exact solution.
template <class View = Field, class Matrix>
void check_exact(const Matrix& matrix, Entries a, Entries b, Entries c, bool cyclic = false,
                 Index line_count = lines, Index length = rows) {
  const Index first = own_share(length).first;
  const auto at = [&](Index line, Index row) {
    return cyclic || (row >= 0 && row < length) ? exact(line, (row + length) % length) : 0;
  };
  const auto rhs = [&](Index line, Index local_row) {
    const Index row = first + local_row;
    return a(line, row) * at(line, row - 1) + b(line, row) * at(line, row) +
           c(line, row) * at(line, row + 1);
  };
  const Index count = own_share(length).count;
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, View("shape", line_count, count),
                        {.cyclic = cyclic});
  const auto check_with = [&](const auto& given) {
    const auto x = field_of<View>(line_count, count, rhs);
    tdma::solve(plan, given, x);
    CHECK(tdma::check(plan).ok());
    CHECK(distance(x, [&](Index line, Index row) { return exact(line, first + row); }) < 1e-14);
  };
  check_with(matrix);
  check_with(tdma::factor(plan, matrix));
}

using Left = Kokkos::View<double**, Kokkos::LayoutLeft>;
using Right = Kokkos::View<double**, Kokkos::LayoutRight>;

TEST_CASE("Numbers of any type; a cyclic plan after an open one", "[ranks]") {
  for (const bool cyclic : {false, true}) {
    check_exact(tdma::Tridiagonal{1, 4.5F, -2L}, {1, 0, 0}, {4.5, 0, 0}, {-2, 0, 0}, cyclic);
  }
}

TEST_CASE("A View of rows, a const View and a shifted number, together", "[ranks]") {
  const Entries a{-1, 0, 0.01};
  const Entries b{4, 0.5, 0};
  const Entries c{1, -0.1, 0.02};
  const Index count = own_share(rows).count;
  const auto lower = Kokkos::subview(field_of<Left>(2, count, a.on_this_rank()), 1, Kokkos::ALL);
  const auto lambda =
      Kokkos::subview(field_of<Right>(lines, 2, Entries{0, 0.5, 0}), Kokkos::ALL, 1);
  const Right::const_type upper = field_of<Right>(lines, count, c.on_this_rank());
  const tdma::Tridiagonal matrix{lower, tdma::shifted(4, lambda), upper};
  check_exact<Left>(matrix, a, b, c);
  check_exact<Right>(matrix, a, b, c, true);
}

TEST_CASE("Callables, one of them shifted by a number", "[ranks]") {
  const Entries a{-1, 0.05, 0.01};
  const Entries b{4, 0.5, 0.1};
  const tdma::Tridiagonal matrix{a.on_this_rank(), tdma::shifted(b.on_this_rank(), 2), 1};
  check_exact<Left>(matrix, a, {6, 0.5, 0.1}, {1, 0, 0}, true);
  check_exact<Right>(matrix, a, {6, 0.5, 0.1}, {1, 0, 0});
}

/// Counts the calls outside this rank's rows `begin` to `end`.
struct GuardedEntries {
  Entries entries;
  Index begin, end;
  Kokkos::View<int> strays;

  KOKKOS_FUNCTION double operator()(Index line, Index row) const {
    if (row < begin || row >= end) Kokkos::atomic_inc(&strays());
    return entries(line, row);
  }
};

TEST_CASE("Three callables are not called for the entries that an open line ignores", "[ranks]") {
  const Entries a{-1, 0.05, 1e-4};
  const Entries b{4, 0.5, 2e-4};
  const Entries c{0.5, 0.03, -3e-4};
  const Kokkos::View<int> strays("strays");
  // A CPU cuts the longest into chunks, which then fill its lanes.
  for (const Index length : {1, 2, 3, 45, 5000}) {
    const Index first = own_share(length).first;
    const Index count = own_share(length).count;
    const auto guarded = [&](Entries entries, Index begin, Index end) {
      entries.first_row = first;
      return GuardedEntries{entries, std::max<Index>(begin - first, 0),
                            std::min(end - first, count), strays};
    };
    const tdma::Tridiagonal matrix{guarded(a, 1, length), guarded(b, 0, length),
                                   guarded(c, 0, length - 1)};
    check_exact<Left>(matrix, a, b, c, false, length > rows ? 3 : lines, length);
    check_exact<Right>(matrix, a, b, c, false, length > rows ? 3 : lines, length);
  }
  CHECK(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), strays)() == 0);
}

/// Tells the indices of a field of rank 3 apart.
struct CellDiagonal {
  KOKKOS_FUNCTION double operator()(int i, int j, int k) const { return 4 + i + 10 * j + 100 * k; }
};

template <class Layout>
void check_callable_of_rank_3(int axis) {
  const Kokkos::View<double***, Layout> x("x", 5, 20, 3);
  const auto host = Kokkos::create_mirror_view(x);
  const auto for_each_cell = [&](const auto& visit) {
    for (int cell = 0; cell < 300; ++cell) visit(cell % 5, cell / 5 % 20, cell / 100);
  };
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.axis = axis, .cyclic = true});
  const auto check_with = [&](const auto& given) {
    for_each_cell([&](int i, int j, int k) { host(i, j, k) = CellDiagonal()(i, j, k) + 2; });
    Kokkos::deep_copy(x, host);
    tdma::solve(plan, given, x);
    Kokkos::deep_copy(host, x);
    int wrong = 0;
    for_each_cell(
        [&](int i, int j, int k) { wrong += std::abs(host(i, j, k) - 1) < 1e-14 ? 0 : 1; });
    CHECK(wrong == 0);
  };
  const tdma::Tridiagonal matrix{1, CellDiagonal(), 1};
  check_with(matrix);
  check_with(tdma::factor(plan, matrix));
}

TEST_CASE("A callable gets x's own indices, on any axis", "[ranks]") {
  for (const int axis : {0, 1, 2}) {
    check_callable_of_rank_3<Kokkos::LayoutLeft>(axis);
    check_callable_of_rank_3<Kokkos::LayoutRight>(axis);
  }
}

TEST_CASE("A plan serves other Views, in other layouts", "[ranks]") {
  const Index count = own_share(rows).count;
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, Left("shape", lines, count), {.cyclic = true});
  const auto by_line = [](Index line, Index) { return static_cast<double>(line); };
  const auto x = field_of<Right>(lines, count, by_line);
  tdma::solve(plan, tdma::Tridiagonal{0.125, 0.75, 0.125}, x);
  CHECK(tdma::check(plan).ok());
  CHECK(distance(x, by_line) < 1e-14);
}

TEST_CASE("A complex shift of a real matrix, into a complex multiple", "[ranks]") {
  using Complex = Kokkos::complex<double>;
  const auto u =
      field_of<Kokkos::View<Complex**>>(lines, 5, [](Index, Index) { return Complex(6, 2); });
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, u, {.cyclic = true});
  const tdma::Tridiagonal matrix{1, tdma::shifted(4, std::complex(0.0, 2.0)), 1};
  tdma::solve(plan, matrix, u, tdma::into(u, Complex(0, 3), 1));
  CHECK(tdma::check(plan).ok());
  CHECK(distance(u, [](Index, Index) { return Complex(6, 5); }) < 1e-14);
}

}  // namespace
}  // namespace test::forms_tests
