// Wrong arguments, on the last rank only. A hang would end in CTest's time-out.

#include "support/Fields.hpp"

#ifdef __linux__
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <array>
#include <fstream>
#include <memory>
#include <utility>

namespace test::errors_tests {
namespace {

constexpr Index lines = 6;
constexpr Index rows = 8;

template <class View>
std::string plan_error(const View& x, const tdma::Options& options = {},
                       MPI_Comm comm = MPI_COMM_WORLD) {
  return error_of([&] { const tdma::Plan plan(Exec(), comm, x, options); });
}

/// wrong(plan, x) is the call of the last rank, while the others solve as usual.
void check_refused(const std::string& message, const auto& wrong) {
  const Field x = filled(lines, rows, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.cyclic = true});
  const tdma::Tridiagonal matrix{1, 4, 1};
  const std::string full_message = "solve: " + message + " " + last_rank_text();
  CHECK_THAT(
      refusal_of(plan, [&] { is_last_rank() ? wrong(plan, x) : tdma::solve(plan, matrix, x); }),
      ContainsSubstring(full_message));
  CHECK(distance(x, 6) == 0);

  tdma::solve(plan, matrix, x);
  CHECK(tdma::check(plan).ok());
  CHECK(distance(x, 1) < 1e-15);
}

TEST_CASE("solve refuses wrong extents and loses nothing", "[ranks]") {
  const Field short_field = filled(lines, rows - 1, 1);
  const Field narrow_field = filled(lines - 1, rows, 1);
  const tdma::Tridiagonal matrix{1, 4, 1};
  check_refused("x.extent(1) is 7 but the plan expects 8",
                [&](auto& plan, auto&) { tdma::solve(plan, matrix, short_field); });
  check_refused("rhs.extent(0) is 5 but the plan expects 6",
                [&](auto& plan, auto& x) { tdma::solve(plan, matrix, narrow_field, x); });
  check_refused("upper.extent(1) is 7 but the plan expects 8", [&](auto& plan, auto& x) {
    tdma::solve(plan, tdma::Tridiagonal{1, 4, short_field}, x);
  });
  check_refused("lower.extent(0) is 5 but the plan expects 6 or 1", [&](auto& plan, auto& x) {
    tdma::solve(plan, tdma::Tridiagonal{narrow_field, 4, 1}, x);
  });
  const Kokkos::View<double*> five("five", 5);
  check_refused("diagonal.extent(0) is 5 but the plan expects 8",
                [&](auto& plan, auto& x) { tdma::solve(plan, tdma::Tridiagonal{1, five, 1}, x); });
  check_refused("lambda.extent(0) is 5 but the plan expects 6 or 1", [&](auto& plan, auto& x) {
    tdma::solve(plan, tdma::Tridiagonal{1, tdma::shifted(4, five), 1}, x);
  });
  check_refused("x has rank 1 but the plan, made for a field of rank 2, expects 2",
                [&](auto& plan, auto&) { tdma::solve(plan, matrix, five); });
}

TEST_CASE("solve refuses an x that overlaps an input", "[ranks]") {
  const tdma::Tridiagonal matrix{1, 4, 1};
  const Field wide = filled(lines, rows + 1, 6);
  const auto from_row = [&](Index first) {
    return Kokkos::subview(wide, Kokkos::ALL, std::pair(first, first + rows));
  };
  check_refused("x overlaps rhs in part but must be the same cells, or share none with it",
                [&](auto& plan, auto&) { tdma::solve(plan, matrix, from_row(0), from_row(1)); });
  CHECK(distance(wide, 6) == 0);
  check_refused("x overlaps diagonal but must share no cell with it",
                [&](auto& plan, auto& x) { tdma::solve(plan, tdma::Tridiagonal{1, x, 1}, x); });
  check_refused("x overlaps lambda but must share no cell with it", [&](auto& plan, auto& x) {
    const auto diagonal = tdma::shifted(4, Kokkos::subview(x, Kokkos::ALL, 3));
    tdma::solve(plan, tdma::Tridiagonal{1, diagonal, 1}, from_row(0), tdma::into(x, 2));
  });
}

TEST_CASE("Components of one array do not overlap, though they interleave", "[ranks]") {
  const Kokkos::View<double***, Kokkos::LayoutRight> all("all", lines, rows, 3);
  const auto part = [&](int which) {
    return Kokkos::subview(all, Kokkos::ALL, Kokkos::ALL, which);
  };
  Kokkos::deep_copy(all, 2);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, part(1), {.cyclic = true});
  tdma::solve(plan, tdma::Tridiagonal{0.5, part(0), 1}, part(2), part(1));
  CHECK(tdma::residual(plan, tdma::Tridiagonal{0.5, 2, 1}, part(2), part(1)) < 3);
}

TEST_CASE("Plan refuses an axis out of range on every rank", "[ranks]") {
  for (const int axis : {2, -3}) {
    CHECK(plan_error(filled(lines, rows, 0), {.axis = is_last_rank() ? axis : 1}) ==
          "Plan: axis is " + std::to_string(axis) +
              " but x has rank 2, so it must be from -2 to 1 " + last_rank_text());
  }
}

TEST_CASE("Plan refuses ranks that disagree", "[ranks]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  const bool odd_one = is_last_rank();
  const Field x = filled(rows, rows, 0);
  CHECK(plan_error(filled(odd_one ? 5 : 6, rows, 0)) ==
        "Plan: ranks disagree: x.extent(0), which counts lines, is 5 here but 6 on rank 0 " +
            last_rank_text());
  CHECK_THAT(plan_error(x, {.axis = odd_one ? 0 : -1}), ContainsSubstring("axis is 0 here but 1"));
  CHECK_THAT(plan_error(x, {.cyclic = odd_one}),
             ContainsSubstring("cyclic is true here but false"));
  CHECK_THAT(plan_error(x, {.pivoting = odd_one ? tdma::Pivoting::partial : tdma::Pivoting::none}),
             ContainsSubstring("pivoting is partial here but none"));
  CHECK_THAT(
      plan_error(x, {.transport = odd_one ? tdma::Transport::host : tdma::Transport::device}),
      ContainsSubstring("is host here but device"));
  CHECK_THAT(odd_one ? plan_error(Kokkos::View<float**>("x", rows, rows)) : plan_error(x),
             ContainsSubstring("the scalar type is float here but double"));
  CHECK_THAT(odd_one ? plan_error(Kokkos::View<double*>("x", rows)) : plan_error(x),
             ContainsSubstring("the rank of x is 1 here but 2"));
  CHECK(plan_error(x, {.axis = odd_one ? 1 : -1}) == "no error");
}

TEST_CASE("solve refuses a matrix that is complex on some ranks only", "[ranks]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  using Complex = Kokkos::complex<double>;
  const Kokkos::View<Complex**> x("x", lines, rows);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  const std::string message = disagreement_of(plan, [&] {
    if (is_last_rank()) {
      tdma::solve(plan, tdma::Tridiagonal{Complex(1), Complex(4), Complex(1)}, x);
    } else {
      tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x);
    }
  });
  CHECK_THAT(message, ContainsSubstring("complex on some ranks"));
}

TEST_CASE("A workspace that one rank cannot get is reported on all, with its size", "[ranks]") {
  // A plan reads only the extents. No address space has room for this one's workspace.
  const Kokkos::View<double**, Kokkos::MemoryUnmanaged> huge(
      static_cast<double*>(nullptr), 1024, is_last_rank() ? Index{1} << 46 : rows);
  CHECK_THAT(
      plan_error(huge),
      Catch::Matchers::Matches(R"(Plan: it needs \d{16,} bytes in all, and could not get .*)") &&
          ContainsSubstring(last_rank_text()));
}

#ifdef __linux__
TEST_CASE("Under a memory cap, Plan says what it needs, and smaller plans still work", "[ranks]") {
  if (!tdma::detail::runs_on_host<Exec>) SKIP("caps only the host's memory");
  const Kokkos::View<double**, Kokkos::MemoryUnmanaged> large(static_cast<double*>(nullptr),
                                                              1 << 21, rows);
  const auto make_plan = [&] {
    return tdma::detail::PlanAccess::tuned({.fewest_ranks = 1}, Exec(), MPI_COMM_WORLD, large);
  };
  auto needed = static_cast<Index>(make_plan().workspace_bytes());
  MPI_Bcast(&needed, 1, MPI_INT64_T, rank_count() - 1, MPI_COMM_WORLD);

  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit cap{pages * getpagesize() + needed / 3, before.rlim_max};
  if (is_last_rank()) setrlimit(RLIMIT_AS, &cap);
  CHECK_THAT(error_of(make_plan),
             ContainsSubstring("needs " + std::to_string(needed) + " bytes in all") &&
                 ContainsSubstring(last_rank_text()));
  CHECK(plan_error(filled(lines, rows, 0)) == "no error");
  setrlimit(RLIMIT_AS, &before);
}
#endif

/// As a callable that holds a large std::vector may.
struct FailsToCopy {
  bool fails;

  explicit FailsToCopy(bool will_fail) : fails(will_fail) {}
  KOKKOS_FUNCTION FailsToCopy(const FailsToCopy& other) : fails(other.fails) {
    KOKKOS_IF_ON_HOST((if (fails) throw std::bad_alloc();))
  }

  KOKKOS_FUNCTION double operator()(int /*line*/, int /*row*/) const { return 4; }
};

TEST_CASE("A rank that cannot copy its arguments strands no other", "[ranks]") {
  const Field x = filled(lines, rows, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  const tdma::Tridiagonal<int, FailsToCopy, int> matrix{1, FailsToCopy(is_last_rank()), 1};
  CHECK_THAT(refusal_of(plan, [&] { tdma::solve(plan, matrix, x); }),
             ContainsSubstring("bad_alloc"));
  CHECK(distance(x, 6) == 0);
}

TEST_CASE("Plan refuses an option that has no such value", "[ranks]") {
  const Field x = filled(lines, rows, 0);
  const int value = is_last_rank() ? 9 : 0;
  CHECK(plan_error(x, {.pivoting = static_cast<tdma::Pivoting>(value)}) ==
        "Plan: pivoting is not a value of Pivoting " + last_rank_text());
  CHECK(plan_error(x, {.precision = static_cast<tdma::Precision>(value)}) ==
        "Plan: precision is not a value of Precision " + last_rank_text());
}

TEST_CASE("Plan refuses unusable communicators", "[ranks]") {
  const Field x = filled(lines, rows, 0);
  CHECK_THAT(plan_error(x, {}, MPI_COMM_NULL), ContainsSubstring("MPI_COMM_NULL"));

  std::array<int, 2> grid{};
  const std::array<int, 2> periods{};
  MPI_Dims_create(rank_count(), 2, grid.data());
  MPI_Comm cartesian = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, grid.data(), periods.data(), 0, &cartesian);
  CHECK_THAT(plan_error(x, {}, cartesian),
             ContainsSubstring(grid[1] > 1 ? "MPI_Cart_sub" : "no error"));
  MPI_Comm_free(&cartesian);
}

TEST_CASE("Plan refuses an intercommunicator", "[ranks]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  const Field x = filled(lines, rows, 0);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - own_rank() % 2, 0, &between);
  CHECK_THAT(plan_error(x, {}, between), ContainsSubstring("comm is an intercommunicator"));
  MPI_Comm_free(&between);
  MPI_Comm_free(&half);
}

TEST_CASE("A moved plan works, and the one it left says so", "[ranks]") {
  const Field x = filled(lines, rows, 6);
  const auto plan = std::make_unique<tdma::Plan<double, Exec>>(Exec(), MPI_COMM_WORLD, x,
                                                               tdma::Options{.cyclic = true});
  const tdma::Tridiagonal matrix{1, 4, 1};
  const std::string message = "the plan has been moved from";
  const tdma::Plan moved = std::move(*plan);
  tdma::solve(moved, matrix, x);
  CHECK(tdma::check(moved).ok());
  CHECK(distance(x, 1) < 1e-15);
  CHECK(error_of([&] { return tdma::check(*plan); }) == "check: " + message);
  CHECK(error_of([&] { tdma::solve(*plan, matrix, x); }) == "solve: " + message);
  CHECK(error_of([&] { return plan->options(); }) == "options: " + message);
}

}  // namespace
}  // namespace test::errors_tests
