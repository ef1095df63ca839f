// Solves 64 x 64 lines of 2048 rows of 1,-2,1, spread over the ranks, and compares with the exact
// solution: a parabola of another height on each line.

#include <PascalTDMA.hpp>

#include <cstdio>
#include <limits>

namespace tdma = PascalTDMA;

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int side = 64;
constexpr int rows = 2048;

KOKKOS_INLINE_FUNCTION double curvature(int i, int j) { return 1.0 + i + side * j; }

bool solve_and_compare(int rank, int ranks) {
  const int first_row = rows * rank / ranks;
  const int own_rows = rows * (rank + 1) / ranks - first_row;
  const Exec exec;
  const Kokkos::View<double***> x("x", side, side, own_rows);
  const Kokkos::MDRangePolicy cells(exec, {0, 0, 0}, {side, side, own_rows});
  const tdma::Plan plan(exec, MPI_COMM_WORLD, x);

  // The second solve is timed; the first loads the kernels and connects the ranks.
  double seconds = 0;
  for (int run = 0; run < 2; ++run) {
    Kokkos::parallel_for(
        "right-hand side", cells,
        KOKKOS_LAMBDA(int i, int j, int k) { x(i, j, k) = -2 * curvature(i, j); });
    exec.fence("right-hand side set");
    MPI_Barrier(MPI_COMM_WORLD);
    const Kokkos::Timer timer;
    tdma::solve(plan, tdma::Tridiagonal{1, -2, 1}, x);
    exec.fence("solved");
    seconds = timer.seconds();
  }
  const tdma::Status status = tdma::check(plan);

  double error = 0;
  Kokkos::parallel_reduce(
      "error", cells,
      KOKKOS_LAMBDA(int i, int j, int k, double& largest) {
        const double exact = curvature(i, j) * (first_row + k + 1) * (rows - first_row - k);
        largest = Kokkos::max(largest, Kokkos::abs(x(i, j, k) / exact - 1));
      },
      Kokkos::Max<double>(error));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);

  if (rank == 0) {
    std::printf("problem    %d x %d lines of %d rows of 1,-2,1 on %d ranks\n", side, side, rows,
                ranks);
    std::printf("back end   %s\n", Exec::name());
    std::printf("transport  %s\n", plan.transport() == tdma::Transport::host
                                       ? "host (staged through host memory)"
                                       : "device (MPI uses the back end's memory directly)");
    std::printf("time       %.3f ms\n", 1e3 * seconds);
    std::printf("error      %.2e (largest, relative to the exact solution)\n", error);
    if (!status.ok()) std::printf("check      %s\n", status.message().c_str());
  }
  // The matrix's condition number is about 0.4 rows^2.
  return status.ok() && error < 0.4 * rows * rows * std::numeric_limits<double>::epsilon();
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool ok = solve_and_compare(rank, ranks);
  MPI_Finalize();
  return ok ? 0 : 1;
}
