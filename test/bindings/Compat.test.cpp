// 2.1's C++ interface, in a program that has started Kokkos itself.

#include "../support/Fields.hpp"
#include "../support/Stderr.hpp"

#include <pascal_tdma_cuda.hpp>

#include <catch2/matchers/catch_matchers.hpp>

#include <cmath>
#include <stdexcept>
#include <utility>

namespace test::compat_tests {
namespace {

using pascal_tdma::PascalTdmaPlan;
using Array = Kokkos::View<double**, Kokkos::LayoutLeft>;

constexpr int nsys = 13;

/// Systems that all differ, with their solution from the C++ interface.
struct Problem {
  explicit Problem(int rows)
      : nrow(rows), a(wave(1, 0)), b(wave(2, 4)), c(wave(3, 0)), d(wave(4, 0)), x(wave(4, 0)) {
    tdma::solve(tdma::Plan(Exec(), MPI_COMM_WORLD, x), tdma::Tridiagonal{a, b, c}, x);
    Kokkos::fence("test::solved");
  }

  Array wave(int speed, double centre) const {
    return field_of<Array>(nsys, nrow, [=](Index sys, Index row) {
      return centre + std::sin(static_cast<double>(speed * (5 * sys + row + own_rank())));
    });
  }

  void solve(PascalTdmaPlan& plan) const {
    pascal_tdma::solve(plan, a.data(), b.data(), c.data(), d.data(), nsys, nrow);
  }

  static bool equal(const Array& one, const Array& other) {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), other);
    return distance(one, [&](Index sys, Index row) { return host(sys, row); }) == 0;
  }

  int nrow;
  Array a, b, c, d, x;
};

PascalTdmaPlan created() {
  PascalTdmaPlan plan;
  plan.create(nsys, MPI_COMM_WORLD);
  return plan;
}

TEST_CASE("2.1: one plan serves any rows, also if they change on one rank only", "[ranks]") {
  for (const auto mode :
       {pascal_tdma::MpiBufferMode::DeviceDirect, pascal_tdma::MpiBufferMode::HostStaging}) {
    PascalTdmaPlan plan;
    plan.create(nsys, MPI_COMM_WORLD, 64, 0, mode);
    for (const int rows : {20, 20, 1, 20, 2, 3, 4, 5, 6, 7, 8, 9, 20}) {
      const Problem problem(is_last_rank() ? rows : 20);
      problem.solve(plan);
      CHECK(Problem::equal(problem.d, problem.x));
      CHECK(Problem::equal(problem.c, problem.wave(3, 0)));
    }
    CHECK_NOTHROW(pascal_tdma::check(plan));
  }
}

TEST_CASE("2.1: a plan that has met NaN with several splits says so once", "[ranks]") {
  const std::string text = stderr_of([] {
    PascalTdmaPlan plan = created();
    for (const int rows : {20, 21, 20}) {
      const Problem problem(rows);
      Kokkos::deep_copy(problem.d, NAN);
      problem.solve(plan);
    }
  });
  CHECK(std::ranges::count(text, '\n') == (own_rank() == 0 ? 1 : 0));
}

TEST_CASE("2.1: a wrong argument on one rank throws on all, and leaves d", "[ranks]") {
  PascalTdmaPlan plan = created();
  for (int solves = 0; solves < 2; ++solves) {
    const Problem problem(9);
    const auto check_refused = [&](const char* reason, const double* c, int count, int rows) {
      const auto attempt = [&] {
        if (is_last_rank()) {
          pascal_tdma::solve(plan, problem.a.data(), problem.b.data(), c, problem.d.data(), count,
                             rows);
        } else {
          problem.solve(plan);
        }
      };
      CHECK_THROWS_AS(attempt(), std::invalid_argument);
      CHECK_THROWS_WITH(attempt(),
                        ContainsSubstring(reason) && ContainsSubstring(last_rank_text()));
      CHECK(Problem::equal(problem.d, problem.wave(4, 0)));
    };
    check_refused("nsys is 12 but the plan's is 13", problem.c.data(), 12, 9);
    check_refused("nrow is 0", problem.c.data(), nsys, 0);
    check_refused("c has cells but its data is null", nullptr, nsys, 9);
    check_refused("d overlaps c", problem.d.data(), nsys, 9);
    problem.solve(plan);
    CHECK(Problem::equal(problem.d, problem.x));
  }
  CHECK_NOTHROW(pascal_tdma::check(plan));

  CHECK_THROWS_AS(plan.create(is_last_rank() ? 0 : nsys, MPI_COMM_WORLD), std::invalid_argument);
  CHECK_THROWS_WITH(plan.create(nsys, MPI_COMM_NULL), ContainsSubstring("MPI_COMM_NULL"));
  if (rank_count() > 1) {
    const auto mode = static_cast<pascal_tdma::MpiBufferMode>(own_rank() % 2);
    CHECK_THROWS_AS(plan.create(nsys, MPI_COMM_WORLD, 1, 1, mode), std::invalid_argument);
    CHECK_THROWS_WITH(plan.create(nsys + own_rank(), MPI_COMM_WORLD),
                      ContainsSubstring("disagree"));
  }
}

TEST_CASE("2.1: check names a system that broke down, even many splits ago", "[ranks]") {
  PascalTdmaPlan plan = created();
  const Problem problem(9);
  Kokkos::deep_copy(Kokkos::subview(problem.d, 5, 2), std::nan(""));
  problem.solve(plan);
  for (int rows = 10; rows < 30; ++rows) Problem(rows).solve(plan);
  CHECK_THROWS_WITH(pascal_tdma::check(plan), ContainsSubstring("line 5, x(5, :), broke down"));
  CHECK_NOTHROW(pascal_tdma::check(plan));
}

TEST_CASE("2.1: a plan's members, moves and destroy", "[ranks]") {
  PascalTdmaPlan first = created();
  PascalTdmaPlan plan(std::move(first));
  CHECK(!first.created);  // NOLINT(bugprone-use-after-move): its state is defined
  CHECK((plan.created && plan.nsys == nsys && plan.rank == own_rank()));
  CHECK(plan.nprocs == rank_count());
  CHECK(plan.local_first_sys == own_share(nsys).first);
  CHECK(plan.local_nsys == own_share(nsys).count);
  const Problem problem(5);
  problem.solve(plan);
  CHECK(Problem::equal(problem.d, problem.x));
  plan.destroy();
  plan.destroy();
  CHECK((!plan.created && plan.comm == MPI_COMM_NULL));
  CHECK_THROWS_AS(problem.solve(plan), std::runtime_error);
}

TEST_CASE("2.1: solve_profiled fills the phases that ran", "[ranks]") {
  PascalTdmaPlan plan = created();
  const Problem p(40);
  pascal_tdma::SolveTimings timings{.pack_forward = 1, .update_compute = 1e9};
  pascal_tdma::solve_profiled(plan, p.a.data(), p.b.data(), p.c.data(), p.d.data(), nsys, p.nrow,
                              &timings);
  CHECK(Problem::equal(p.d, p.x));
  CHECK(timings.local_compute > 0);
  for (const double seconds : {timings.mpi_forward, timings.reduced_compute, timings.mpi_backward,
                               timings.update_compute}) {
    CHECK((seconds > 0) == (rank_count() > 1));
  }
  CHECK(timings.packing() == 0);
  CHECK(timings.computation() + timings.communication() <= timings.total);
}

TEST_CASE("2.1: partition_1d, index2 and the CUDA check") {
  const auto share = [](int start, int end, int ranks, int rank) {
    std::pair<int, int> range;
    pascal_tdma::partition_1d(start, end, ranks, rank, range.first, range.second);
    return range;
  };
  CHECK(share(1, 10, 3, 0) == std::pair(1, 4));
  CHECK(share(1, 10, 3, 2) == std::pair(8, 10));
  CHECK(share(0, 1, 4, 3) == std::pair(2, 1));
  CHECK_THROWS_AS(share(0, 9, 0, 0), std::invalid_argument);
  CHECK(pascal_tdma::index2(3, 70000, 70000) == 4900000003U);
  CHECK_NOTHROW(PASCAL_TDMA_CUDA_CHECK(0));
  CHECK_THROWS_AS(PASCAL_TDMA_CUDA_CHECK(2), pascal_tdma::CudaError);
}

}  // namespace
}  // namespace test::compat_tests
