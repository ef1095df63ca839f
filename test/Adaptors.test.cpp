// Computed right-hand sides, ragged lines, transposes and pins, as a user calls them. The random
// problems of Properties.test.cpp cover their combinations with layouts and kernels.

#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace test::adaptors_tests {
namespace {

constexpr Index lines = 21;
constexpr Index rows = 9;

Index first_row() { return rows * own_rank(); }
int all_rows() { return static_cast<int>(rows) * rank_count(); }

/// Cell (line, row of the whole line) is value(line, that row).
template <class Function>
Field whole_field(const Function& value) {
  return field_of(lines, rows,
                  [&](Index line, Index row) { return value(line, first_row() + row); });
}

Field wavy(double centre, double phase) {
  return whole_field([=](Index line, Index row) {
    return centre + std::sin(phase * static_cast<double>(1 + 3 * line + 7 * row));
  });
}

template <class T, class Function>
Kokkos::View<T*> per_line(const Function& value) {
  const Kokkos::View<T*> values("per line", lines);
  const auto host = Kokkos::create_mirror_view(values);
  for (Index line = 0; line < lines; ++line) host(line) = static_cast<T>(value(line));
  Kokkos::deep_copy(values, host);
  return values;
}

auto on_host(const Field& field) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
}

double dot(const Field& one, const Field& other) {
  const auto u = on_host(one);
  const auto v = on_host(other);
  double sum = 0;
  for (Index cell = 0; cell < lines * rows; ++cell)
    sum += u(cell / rows, cell % rows) * v(cell / rows, cell % rows);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

std::vector<tdma::Options> every_path() {
  std::vector<tdma::Options> options{{}, {.cyclic = true, .exchange = tdma::Exchange::tree}};
  options.push_back({.pivoting = tdma::Pivoting::partial});
  options.push_back({.cyclic = true, .pivoting = tdma::Pivoting::partial});
  return options;
}

struct Reader {
  Field cells;
  KOKKOS_FUNCTION double operator()(int line, int row) const { return cells(line, row); }
};

TEST_CASE("A transpose satisfies the dot-product identity", "[ranks]") {
  const Field u = wavy(0, 1);
  const Field v = wavy(0.5, 2);
  const tdma::Tridiagonal stored{wavy(1, 3), wavy(6, 4), wavy(-1, 5)};
  const auto marks = per_line<bool>([](Index line) { return line % 2; });
  const auto ends = per_line<int>([](Index line) { return 1 + 5 * line % all_rows(); });
  for (const tdma::Options& options : every_path()) {
    const tdma::Plan plan(Exec(), MPI_COMM_WORLD, u, options);
    const auto check_identity = [&](const auto& matrix) {
      const Field forward = filled(lines, rows, 0);
      const Field adjoint = filled(lines, rows, 0);
      tdma::solve(plan, matrix, u, forward);
      tdma::solve(plan, tdma::transposed(matrix), v, adjoint);
      CHECK(std::abs(dot(forward, v) - dot(u, adjoint)) < 1e-12);
      CHECK(tdma::residual(plan, tdma::transposed(matrix), v, adjoint) < 30);
      CHECK(tdma::residual(plan, matrix, v, adjoint) > 1e10);
      tdma::solve(plan, tdma::factor(plan, tdma::transposed(matrix)), v, adjoint);
      CHECK(std::abs(dot(forward, v) - dot(u, adjoint)) < 1e-12);
    };
    CAPTURE(options.cyclic, options.pivoting);
    check_identity(stored);
    check_identity(tdma::Tridiagonal{1, 4, -2});
    check_identity(tdma::ragged(tdma::pinned(stored, marks, tdma::Pin::last_row), 1, ends));
    check_identity(tdma::Tridiagonal{Reader{stored.lower}, stored.diagonal, Reader{stored.upper}});
    const Field twice = filled(lines, rows, 0);
    tdma::solve(plan, tdma::transposed(tdma::transposed(stored)), u, twice);
    CHECK(tdma::residual(plan, stored, u, twice) < 30);
    CHECK(tdma::check(plan).ok());
  }
}

/// Counts the calls outside the rows that it may be called for.
struct Guarded {
  Kokkos::View<int> strays;
  Kokkos::View<short*> begin;
  Kokkos::View<std::size_t*> end;
  Index first;
  int skips_first, skips_last;
  double value;

  KOKKOS_FUNCTION double operator()(int line, int row) const {
    const bool is_inside = first + row >= begin(line) + skips_first &&
                           first + row < static_cast<Index>(end(line)) - skips_last;
    if (!is_inside || row < 0 || row >= rows) Kokkos::atomic_inc(&strays());
    return value;
  }
};

TEST_CASE("Cells outside a ragged line keep their bits, and are never computed", "[ranks]") {
  const auto begin_of = [](Index line) { return line * 2 % all_rows(); };
  const auto end_of = [&](Index line) {
    return std::min<Index>(begin_of(line) + line % 13, all_rows());
  };
  const auto is_wet = [&](Index line, Index row) {
    return row >= begin_of(line) && row < end_of(line);
  };
  const auto dry = [](Index line, Index row) {
    return std::bit_cast<double>(0x7ff4000000000001U +
                                 static_cast<std::uint64_t>(1000 * line + row));
  };
  const auto begin = per_line<short>(begin_of);
  const auto end = per_line<std::size_t>(end_of);
  const Kokkos::View<int> strays("strays");
  const auto guarded = [&](int skips_first, int skips_last, double value) {
    return Guarded{strays, begin, end, first_row(), skips_first, skips_last, value};
  };
  // x = 3 solves it.
  const auto matrix = tdma::ragged(
      tdma::Diffusion{guarded(0, 0, 2), guarded(1, 0, 5), guarded(0, 1, 7)}, begin, end);
  for (const bool factored : {false, true}) {
    const Field x =
        whole_field([&](Index line, Index row) { return is_wet(line, row) ? 1 : dry(line, row); });
    const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.cyclic = true});
    if (factored) {
      tdma::solve(plan, tdma::factor(plan, matrix), guarded(0, 0, 6), tdma::into(x, 2, -3));
    } else {
      tdma::solve(plan, matrix, guarded(0, 0, 6), tdma::into(x, 2, -3));
    }
    CHECK(tdma::check(plan).ok());
    CHECK(tdma::residual(plan, matrix, guarded(0, 0, 6), x) < 30);
    CHECK(std::abs(tdma::condition(plan, matrix).estimate - 11) < 2.5);
    const auto host = on_host(x);
    int wrong = 0;
    for (Index cell = 0; cell < lines * rows; ++cell) {
      const Index line = cell / rows;
      const Index row = first_row() + cell % rows;
      const double value = host(line, cell % rows);
      const bool keeps_bits =
          std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(dry(line, row));
      const bool is_right = is_wet(line, row) ? std::abs(value - 3) < 1e-14 : keeps_bits;
      if (!is_right) ++wrong;
    }
    CHECK(wrong == 0);
  }
  CHECK(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), strays)() == 0);
}

TEST_CASE("A computed right-hand side gives the bits of a stored one", "[ranks]") {
  const Field rhs = wavy(0, 1);
  for (const tdma::Options& options : every_path()) {
    const tdma::detail::Tuning with_table{
        .shared_lines = 2, .shared_cells = 8, .shared_cells_on_host = 8};
    const auto plan =
        tdma::detail::PlanAccess::tuned(with_table, Exec(), MPI_COMM_WORLD, rhs, options);
    const auto compare = [&](const auto& matrix) {
      const Field stored = filled(lines, rows, 0);
      const Field computed = filled(lines, rows, std::nan(""));
      tdma::solve(plan, matrix, rhs, stored);
      tdma::solve(plan, matrix, Reader{rhs}, computed);
      CHECK(distance(computed, on_host(stored)) == 0);
    };
    const tdma::Tridiagonal compact{1.0 / 3, 1, 1.0 / 3};
    compare(compact);
    compare(tdma::factor(plan, compact));
    CHECK(tdma::check(plan).ok());
  }
}

TEST_CASE("Lines whose shift is zero are pinned without marks, in either row", "[ranks]") {
  const auto shifts = per_line<double>(
      [](Index line) { return line % 5 == 0 ? -0.0 : -1e-300 - static_cast<double>(line % 2); });
  const auto marks = per_line<bool>([](Index line) { return line % 5 == 0; });
  const tdma::Tridiagonal matrix{1, tdma::shifted(-2.5, shifts), 1};
  const Field rhs = wavy(1, 1);
  for (const tdma::Options& options : every_path()) {
    const tdma::detail::Tuning with_table{.shared_lines = 2, .shared_cells = 8};
    const auto plan =
        tdma::detail::PlanAccess::tuned(with_table, Exec(), MPI_COMM_WORLD, rhs, options);
    for (const tdma::Pin pin : {tdma::Pin::first_row, tdma::Pin::last_row}) {
      CAPTURE(options.cyclic, options.pivoting, pin);
      const Field x = filled(lines, rows, 0);
      tdma::solve(plan, tdma::pinned(matrix, tdma::ZeroShift(), pin), rhs, x);
      CHECK(tdma::residual(plan, tdma::pinned(matrix, marks, pin), rhs, x) < 30);
      tdma::solve(plan, tdma::factor(plan, tdma::pinned(matrix, tdma::ZeroShift(), pin)), rhs, x);
      CHECK(tdma::residual(plan, tdma::pinned(matrix, marks, pin), rhs, x) < 30);
      const Index row = (pin == tdma::Pin::first_row ? 0 : all_rows() - 1) - first_row();
      if (row >= 0 && row < rows) CHECK(on_host(x)(5, row) == 0);
    }
  }
}

TEST_CASE("Wrong bounds are refused, or spoil their lines", "[ranks]") {
  const Field x = filled(lines, rows, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  const tdma::Diffusion matrix{2, 1, 1};
  const auto refusal = [&](const auto& begin, const auto& end) {
    std::string message = error_of([&] { tdma::solve(plan, tdma::ragged(matrix, begin, end), x); });
    CHECK_FALSE(tdma::check(plan).ok());
    return message;
  };
  CHECK_THAT(refusal(-1, 2), ContainsSubstring("begin is -1"));
  CHECK_THAT(refusal(0, all_rows() + 1),
             ContainsSubstring(tdma::detail::join("must be from 0 to ", all_rows())));
  CHECK_THAT(refusal(3, 2), ContainsSubstring("must not be above end"));
  CHECK_THAT(refusal(0, Kokkos::View<int*>("end", lines + 1)),
             ContainsSubstring("end.extent(0) is 22"));
  CHECK(distance(x, 6.0) == 0);

  const auto begin = per_line<std::int64_t>([](Index line) {
    if (line == 4) return std::numeric_limits<Index>::min();
    return Index{line == 9 ? 8 : 0};
  });
  const auto end = per_line<unsigned>([](Index line) {
    if (line == 9) return Index{7};
    return Index{line == 20 ? -1 : all_rows()};
  });
  tdma::solve(plan, tdma::ragged(matrix, begin, end), x);
  CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("line 4, x(4, :), has wrong bounds") &&
                                              ContainsSubstring("3 of 21 lines"));
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  for (Index cell = 0; cell < lines * rows; ++cell) {
    const Index line = cell / rows;
    const double own = host(line, cell % rows);
    CHECK((line == 4 || line == 9 || line == 20 ? std::isnan(own) : std::abs(own - 3) < 1e-14));
  }
  CHECK(std::isinf(
      tdma::residual(plan, tdma::ragged(matrix, begin, end), filled(lines, rows, 6), x)));
  CHECK(tdma::condition(plan, tdma::ragged(matrix, begin, end)).line == 4);
  const auto factors = tdma::factor(plan, tdma::ragged(matrix, begin, end));
  CHECK_FALSE(tdma::check(plan).ok());
  tdma::solve(plan, factors, x);
  CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("has wrong bounds"));
}

TEST_CASE("Forms that make no sense are refused", "[ranks]") {
  const Field x = filled(lines, rows, 6);
  const tdma::Diffusion matrix{2, 1, 1};
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  CHECK_THAT(error_of([&] { tdma::solve(plan, tdma::transposed(matrix), x); }),
             ContainsSubstring("a Diffusion cannot be transposed"));
  CHECK(distance(x, 6.0) == 0);
}

TEST_CASE("A mark of 0xFF is true, as some Fortran compilers store it", "[ranks]") {
  const Kokkos::View<unsigned char*> bytes("bytes", lines);
  const Kokkos::View<bool*> singular(reinterpret_cast<bool*>(bytes.data()), lines);
  const auto solution_with = [&](unsigned char mark) {
    Kokkos::deep_copy(bytes, mark);
    const Field x = filled(lines, rows, 6);
    const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
    tdma::solve(plan, tdma::pinned(tdma::ragged(tdma::Tridiagonal{1, 4, 1}, 1, rows), singular), x);
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  };
  const auto expected = solution_with(1);
  CHECK(distance(solution_with(0xFF), [&](Index line, Index row) { return expected(line, row); }) ==
        0);
}

TEST_CASE("Ranks that disagree on a form get an error, and none waits", "[ranks]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  const Field x = filled(lines, rows, 6);
  const tdma::Tridiagonal matrix{1, 4, 1};
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  const auto check_refused = [&](const auto& usual, const auto& odd, const std::string& reason) {
    const auto each = [&](const auto& call) {
      CHECK_THAT(error_of([&] { is_last_rank() ? call(odd) : call(usual); }),
                 ContainsSubstring(reason));
    };
    CHECK_THAT(
        disagreement_of(
            plan,
            [&] { is_last_rank() ? tdma::solve(plan, odd, x) : tdma::solve(plan, usual, x); }),
        ContainsSubstring(reason));
    each([&](const auto& own) { static_cast<void>(tdma::factor(plan, own)); });
    each([&](const auto& own) { static_cast<void>(tdma::residual(plan, own, x, x)); });
    each([&](const auto& own) { static_cast<void>(tdma::condition(plan, own)); });
  };
  check_refused(matrix, tdma::transposed(matrix), "transposed on some ranks");
  check_refused(tdma::Diffusion{1, 1, 1}, matrix, "a Diffusion on some ranks");
  check_refused(matrix, tdma::ragged(matrix, 0, 5), "ragged on some ranks");
  check_refused(tdma::ragged(matrix, 0, 4), tdma::ragged(matrix, 0, 5),
                "end is 4 on some ranks but 5");

  // The others would wait for this rank's entries.
  const Field wrong = is_last_rank() ? filled(lines + 1, rows, 0) : x;
  CHECK_THAT(refusal_of(plan, [&] { tdma::solve(plan, tdma::transposed(matrix), wrong); }),
             ContainsSubstring("x.extent(0)"));
  CHECK(distance(x, 6.0) == 0);

  const auto end = per_line<int>([](Index line) { return line == 7 && is_last_rank() ? 3 : 4; });
  check_refused(tdma::ragged(matrix, 0, end), tdma::ragged(matrix, 0, end),
                "the bounds differ between ranks");
  CHECK(distance(x, 6.0) == 0);
  CHECK(tdma::check(plan).ok());
}

}  // namespace
}  // namespace test::adaptors_tests
