// What is special to factors. The other files check their answers, through Trial::factored.

#include "support/Events.hpp"
#include "support/Fields.hpp"

#include <algorithm>
#include <utility>

namespace test::factors_tests {
namespace {

constexpr Index lines = 40;
constexpr Index rows = 48;
const tdma::Options cyclic{.cyclic = true};

/// Solves a cyclic matrix whose rows all sum to `row_sum`, and returns the error.
template <class Plan, class Matrix>
double error_with(const Plan& plan, const Matrix& matrix, double row_sum) {
  const auto by_line = [](Index line, Index) { return static_cast<double>(line + 1) / lines; };
  const Field x =
      field_of(lines, rows, [&](Index line, Index row) { return row_sum * by_line(line, row); });
  tdma::solve(plan, matrix, x);
  CHECK(tdma::check(plan).ok());
  return distance(x, by_line);
}

TEST_CASE("Factors are a snapshot, and refactor renews it in place", "[ranks]") {
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, filled(lines, rows, 0), cyclic);
  const Field b = filled(lines, rows, 4);
  const tdma::Tridiagonal matrix{1, b, 2};
  auto factors = tdma::factor(plan, matrix);
  static_assert(std::same_as<decltype(factors), tdma::Factors<double, Exec>>);
  Kokkos::deep_copy(b, 9);
  CHECK(error_with(plan, factors, 7) < 1e-15);
  CHECK(error_with(plan, factors, 7) < 1e-15);

  const std::size_t bytes = factors.bytes();
  tdma::refactor(plan, matrix, factors);
  CHECK(factors.bytes() == bytes);
  CHECK(error_with(plan, factors, 12) < 1e-15);

  tdma::refactor(plan, tdma::Tridiagonal{1, 3, 1}, factors);
  CHECK(bytes >= lines * rows * sizeof(double));
  CHECK(factors.bytes() < 24 * rows * sizeof(double));
  CHECK(error_with(plan, factors, 5) < 1e-15);
}

TEST_CASE("Factors store each array only along the dimensions in which it varies", "[ranks]") {
  using Cube = Kokkos::View<double***>;
  const Cube x("x", 320, rows, 32);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.axis = 1});
  const auto words_with = [&](const auto& diagonal) {
    return static_cast<Index>(tdma::factor(plan, tdma::Tridiagonal{1, diagonal, 1}).bytes()) / 8;
  };
  // Across ranks, four words for each distinct line and rank.
  const Index couplings = rank_count() > 1 ? 4 * rank_count() : 0;
  CHECK(words_with(Cube("b", 1, rows, 32)) == 32 * (rows + couplings));
  CHECK(words_with(tdma::shifted(4, Kokkos::View<double**>("lambda", 320, 1))) ==
        320 * (1 + couplings));
  CHECK(words_with(x) >= static_cast<Index>(x.size()));
  CHECK(words_with(x) < Index{320} * 32 * (rows + 5));
  // One matrix for all lines takes five words a row, in whole runs of 32, and 14 for rotations.
  CHECK(words_with(4) < Index{5} * 64 + 14 * rows + 32 + couplings);
}

TEST_CASE("A solve factors a matrix that many lines share, and reports as ever", "[ranks]") {
  for (const auto exchange : {tdma::Exchange::alltoallv, tdma::Exchange::neighbour}) {
    // Each rank decides for itself.
    const Index least_cells = own_rank() % 2 == 0 ? 1 : Index{1} << 40;
    const Field x = filled(lines, 200, 6);
    const auto plan = tdma::detail::PlanAccess::tuned({.fewest_ranks = 1,
                                                       .shared_lines = 1,
                                                       .shared_cells = least_cells,
                                                       .shared_cells_on_host = least_cells},
                                                      Exec(), MPI_COMM_WORLD, x,
                                                      {.cyclic = true, .exchange = exchange});
    const Events seen = events_of([&] { tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x); });
    CHECK(std::ranges::count(seen.kernels, "PascalTDMA::factor rows") ==
          (least_cells == 1 ? 1 : 0));
    CHECK_THAT(before_spoiling(seen.kernels).back(),
               ContainsSubstring(least_cells == 1 ? "substitute" : "eliminate"));
    CHECK(tdma::check(plan).ok());
    CHECK(distance(x, 1) < 1e-15);

    // Far from both windows, one row outweighs its diagonal.
    const Field c = field_of(
        1, 200, [](Index, Index row) { return row == 100 && own_rank() == 0 ? 1e5 : 1.0; });
    const tdma::Tridiagonal lopsided{1, 4, c};
    const Field rhs = filled(lines, 200, 1);
    tdma::solve(plan, lopsided, rhs, x);
    CHECK(tdma::residual(plan, lopsided, rhs, x) < 30);
    CHECK(tdma::check(plan).lines().pivoted == lines);
    const auto factors = tdma::factor(plan, lopsided);
    CHECK(tdma::check(plan).ok());
    tdma::solve(plan, factors, rhs, x);
    CHECK(tdma::residual(plan, lopsided, rhs, x) < 30);
    CHECK(tdma::check(plan).lines().pivoted == lines);
  }
}

TEST_CASE("Factors remember their failure", "[ranks]") {
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, filled(lines, rows, 0),
                        {.pivoting = tdma::Pivoting::none});
  const Field b = field_of(lines, rows, [](Index line, Index) { return line == 7 ? 1e-8 : 4.0; });
  const auto factors = tdma::factor(plan, tdma::Tridiagonal{1, b, 1});
  const auto names_the_line = Catch::Matchers::Matches(
      R"(line 7, x\(7, :\), is unreliable without pivoting.*; 1 of 40 lines is bad\. Use Pivoting::automatic)");
  CHECK_THAT(tdma::check(plan).message(), names_the_line);
  CHECK(tdma::check(plan).ok());
  for (int solves = 0; solves < 2; ++solves) {
    tdma::solve(plan, factors, filled(lines, rows, 1));
    CHECK_THAT(tdma::check(plan).message(), names_the_line);
  }
}

TEST_CASE("Factors serve a plan like their own, and no other", "[ranks]") {
  const Field x = filled(lines, rows, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, cyclic);
  const tdma::Tridiagonal matrix{1, 4, 1};
  auto factors = tdma::factor(tdma::Plan(Exec(), MPI_COMM_WORLD, x, cyclic), matrix);
  CHECK(error_with(plan, factors, 6) < 1e-15);

  const tdma::Plan open(Exec(), MPI_COMM_WORLD, x);
  const auto tells_both = Catch::Matchers::Matches(
      ".*are for cyclic lines along axis 1 of 40 x 48 .*is for open lines.*");
  CHECK_THAT(error_of([&] { tdma::solve(open, factors, x); }), tells_both);
  CHECK_THAT(tdma::check(open).message(), tells_both);
  CHECK_THAT(error_of([&] { tdma::refactor(open, matrix, factors); }), tells_both);
  CHECK(distance(x, 6) == 0);

  const tdma::Plan extended(Exec(), MPI_COMM_WORLD, x,
                            {.cyclic = true, .precision = tdma::Precision::extended});
  CHECK_THAT(error_of([&] { tdma::solve(extended, factors, x); }),
             ContainsSubstring("in extended precision"));

  const auto taken = std::exchange(factors, {});
  CHECK_THAT(error_of([&] { tdma::solve(plan, factors, x); }), ContainsSubstring("are empty"));
  CHECK(!tdma::check(plan).ok());
  tdma::refactor(plan, matrix, factors);
  CHECK(error_with(plan, factors, 6) < 1e-15);
  CHECK(error_with(plan, taken, 6) < 1e-15);
}

TEST_CASE("Ranks that pass factors of different calls are refused", "[ranks]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  std::vector<tdma::Options> choices{cyclic};
  choices.push_back({.cyclic = true, .pivoting = tdma::Pivoting::partial});
  for (const tdma::Options& options : choices) {
    const Field x = filled(lines, rows, 6);
    const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, options);
    const auto one = tdma::factor(plan, tdma::Tridiagonal{1, 4, 1});
    const auto other = tdma::factor(plan, tdma::Tridiagonal{1, 7, 1});
    CHECK_THAT(disagreement_of(plan, [&] { tdma::solve(plan, is_last_rank() ? one : other, x); }),
               ContainsSubstring("different calls of factor"));
    CHECK(distance(x, 6) == 0);
    CHECK(error_with(plan, other, 9) < 1e-15);
  }
}

TEST_CASE("factor refuses on every rank what is wrong on one, and loses nothing", "[ranks]") {
  const Field x = filled(lines, rows, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, cyclic);
  auto factors = tdma::factor(plan, tdma::Tridiagonal{1, 4, 1});
  const auto error_for = [&](const auto& diagonal) {
    return error_of([&] { tdma::refactor(plan, tdma::Tridiagonal{1, diagonal, 1}, factors); });
  };
  CHECK(error_for(filled(lines, is_last_rank() ? rows - 1 : rows, 5)) ==
        "refactor: diagonal.extent(1) is 47 but the plan expects 48 " + last_rank_text());
  CHECK_THAT(is_last_rank() ? error_for(Kokkos::View<double***>("b", 1, 1, 1)) : error_for(5),
             ContainsSubstring("a field of rank 2 but the matrix has a View or a callable"));
  if (rank_count() > 1) {
    CHECK_THAT(error_for(filled(is_last_rank() ? lines : 1, rows, 5)),
               ContainsSubstring("shared by all lines on some but varies with index 0 on others"));
    CHECK_THAT(disagreement_of(plan,
                               [&] {
                                 is_last_rank() ? tdma::solve(plan, factors, x)
                                                : tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x);
                               }),
               ContainsSubstring("factored on some ranks but not on others"));
  }
  CHECK(error_with(plan, factors, 6) < 1e-15);
}

}  // namespace
}  // namespace test::factors_tests
