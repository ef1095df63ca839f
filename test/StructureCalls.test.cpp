// The interface of pentadiagonal and block-tridiagonal lines: forms, errors and memory.

#include "support/Fields.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace test::structure_calls {
namespace {

using Components = Kokkos::View<double***>;
using Blocks = Kokkos::View<double****>;

constexpr tdma::Options with_five{.structure = tdma::Structure::pentadiagonal};
constexpr tdma::Options with_blocks{.structure = tdma::Structure::block};

struct MultipleOfIdentity {
  KOKKOS_FUNCTION double operator()(int /*line*/, int /*row*/, int p, int q) const {
    return p == q ? multiple : 0;
  }
  double multiple;
};

double largest_difference(const Components& x, double expected) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  double largest = 0;
  for (std::size_t k = 0; k < host.size(); ++k)
    largest = worse(largest, std::abs(host.data()[k] - expected));
  return largest;
}

}  // namespace

TEST_CASE("A Pentadiagonal takes numbers, rows and shifts, and pins zero shifts",
          "[ranks][structures]") {
  const Index rows = own_share(40).count;
  const Kokkos::View<double*> of_rows("rows", rows);
  Kokkos::deep_copy(of_rows, -4);
  const Kokkos::View<double*> lambda("lambda", 3);
  Kokkos::deep_copy(Kokkos::subview(lambda, std::pair(1, 3)), 2);
  const Field x = field_of(3, rows, [](Index line, Index) { return line == 0 ? 0 : 6; });
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x,
                        {.cyclic = true, .structure = tdma::Structure::pentadiagonal});
  const tdma::Pentadiagonal matrix{1, of_rows, tdma::shifted(6.0, lambda), -4.0F, 1};
  tdma::solve(plan, tdma::pinned(matrix, tdma::ZeroShift()), x);
  CHECK(tdma::check(plan).ok());
  CHECK(distance(x, [](Index line, Index) { return line == 0 ? 0 : 3; }) < 1e-14);
}

TEST_CASE("Factors of five diagonals are a snapshot that serves every layout, and refactor renews",
          "[ranks][structures]") {
  const Index rows = own_share(23).count;
  const auto scale = [](Index line, Index) { return static_cast<double>(line + 1); };
  const Field diagonal = field_of(6, rows, scale);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, diagonal, with_five);
  const tdma::Pentadiagonal matrix{0, 0, diagonal, 0, 0};
  auto factors = tdma::factor(plan, matrix);
  Kokkos::deep_copy(diagonal, 4);
  const auto left = field_of<Kokkos::View<double**, Kokkos::LayoutLeft>>(6, rows, scale);
  const auto right = field_of<Kokkos::View<double**, Kokkos::LayoutRight>>(6, rows, scale);
  tdma::solve(plan, factors, left);
  tdma::solve(plan, factors, right);
  CHECK(distance(left, [](Index, Index) { return 1; }) < 1e-15);
  CHECK(distance(right, [](Index, Index) { return 1; }) < 1e-15);
  tdma::refactor(plan, matrix, factors);
  tdma::solve(plan, factors, left);
  CHECK(distance(left, [](Index, Index) { return 0.25; }) < 1e-15);
  CHECK(tdma::check(plan).ok());
}

TEST_CASE("A matrix or factors of another structure are refused", "[ranks][structures]") {
  const Field x = filled(3, 8, 1);
  const tdma::Plan three(Exec(), MPI_COMM_WORLD, x);
  const tdma::Plan five(Exec(), MPI_COMM_WORLD, x, with_five);
  const tdma::Tridiagonal narrow{1, 4, 1};
  const tdma::Pentadiagonal wide{1, 1, 8, 1, 1};
  const auto mismatch =
      ContainsSubstring("structure is pentadiagonal but the matrix's is tridiagonal");
  CHECK_THAT(error_of([&] { tdma::solve(five, narrow, x); }), mismatch);
  CHECK_THAT(error_of([&] { return tdma::factor(five, narrow); }), mismatch);
  CHECK_THAT(error_of([&] { return tdma::residual(five, narrow, x, x); }), mismatch);
  CHECK_THAT(error_of([&] { return tdma::condition(five, narrow); }), mismatch);
  CHECK_THAT(error_of([&] { tdma::solve(three, wide, x); }),
             ContainsSubstring("matrix's is pentadiagonal"));
  CHECK_THAT(error_of([&] { tdma::solve(three, tdma::factor(five, wide), x); }),
             ContainsSubstring("are for open pentadiagonal lines"));
  CHECK_THAT(error_of([&] { tdma::solve(five, tdma::factor(three, narrow), x); }),
             ContainsSubstring("factors are of another plan"));
  CHECK(distance(x, 1.0) == 0);
}

TEST_CASE("Plans for blocks refuse what they cannot solve", "[ranks][structures]") {
  const auto error_with = [](const auto& x, tdma::Options options) {
    options.structure = tdma::Structure::block;
    return error_of([&] { return tdma::Plan(Exec(), MPI_COMM_WORLD, x, options); });
  };
  CHECK_THAT(error_with(Kokkos::View<double*>("x", 4), {}),
             ContainsSubstring("needs one more index"));
  CHECK_THAT(error_with(Components("x", 2, 4, 65), {}),
             ContainsSubstring("is 65 but must be from 1 to 64"));
  CHECK_THAT(error_with(Components("x", 2, 4, 0), {}),
             ContainsSubstring("is 0 but must be from 1 to 64"));
  CHECK_THAT(error_with(Components("x", 2, 4, 3), {.axis = 2}),
             ContainsSubstring("must be from -2 to 1"));
  CHECK_THAT(error_with(Components("x", 2, 4, 3), {.axis = 0, .components_first = true}),
             ContainsSubstring("must be from 1 to 2"));
  if (rank_count() > 1) {
    CHECK_THAT(error_with(Components("x", 2, 4, is_last_rank() ? 2 : 3), {}),
               ContainsSubstring("which counts components, is 2 here but 3"));
  }
}

TEST_CASE("Wrong blocks on one rank leave x unchanged on all", "[ranks][structures]") {
  const Blocks storage("storage", 2, 4, 3, 3);
  const Components x(storage.data(), 2, 4, 3);
  Kokkos::deep_copy(x, 1);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, with_blocks);
  const Blocks right("right", 1, 4, 3, 3);
  const auto [wrong, message] =
      GENERATE(table<int, std::string>({{0, "has blocks of 3 x 2 but x has 3 components"},
                                        {1, "has blocks of 1 x 3"},
                                        {2, "upper.extent(1) is 5"},
                                        {3, "x overlaps upper"}}));
  const std::array choices{Blocks("a", 2, 4, 3, 2), Blocks("b", 2, 4, 1, 3),
                           Blocks("c", 2, 5, 3, 3), storage};
  const tdma::BlockTridiagonal matrix{right, MultipleOfIdentity{2},
                                      is_last_rank() ? choices.at(wrong) : right};
  CHECK_THAT(refusal_of(plan, [&] { tdma::solve(plan, matrix, x); }), ContainsSubstring(message));
  CHECK(largest_difference(x, 1) == 0);
}

TEST_CASE("A plan for blocks stays smaller than the matrix, even with callables",
          "[ranks][long][structures]") {
  const int size = GENERATE(1, 2, 5, 8);
  const bool cyclic = GENERATE(false, true);
  const Components x("x", 300, 100, size);
  Kokkos::deep_copy(x, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x,
                        {.cyclic = cyclic, .structure = tdma::Structure::block});
  const double coupling = cyclic ? 1 : 0;
  tdma::solve(
      plan,
      tdma::BlockTridiagonal{MultipleOfIdentity{coupling}, MultipleOfIdentity{6 - 2 * coupling},
                             MultipleOfIdentity{coupling}},
      x);
  CHECK(tdma::check(plan).ok());
  CHECK(largest_difference(x, 1) < 1e-14);
  // A GPU's stable solver has many threads, however small the field is.
  const std::size_t for_pivoting = tdma::detail::runs_on_host<Exec> ? 0 : 4U << 20U;
  CHECK(plan.workspace_bytes() < 3 * x.size() * size * sizeof(double) + for_pivoting);
}

TEST_CASE("Ranks that differ in their pins or factors are all told", "[ranks][structures]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  const Field x = filled(3, 8, 1);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, with_five);
  const tdma::Pentadiagonal matrix{1, 1, tdma::shifted(8, 0), 1, 1};
  const tdma::Pin pin = is_last_rank() ? tdma::Pin::last_row : tdma::Pin::first_row;
  CHECK_THAT(disagreement_of(
                 plan, [&] { tdma::solve(plan, tdma::pinned(matrix, tdma::ZeroShift(), pin), x); }),
             ContainsSubstring("on some ranks"));
  const auto factors = tdma::factor(plan, matrix);
  CHECK_THAT(
      disagreement_of(
          plan,
          [&] { is_last_rank() ? tdma::solve(plan, factors, x) : tdma::solve(plan, matrix, x); }),
      ContainsSubstring("factored on some ranks"));
  CHECK(distance(x, 1.0) == 0);
}

}  // namespace test::structure_calls
