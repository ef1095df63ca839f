// Lele's tenth-order compact derivative of periodic lines, whose rows are spread over the ranks:
//
//   f'(i) + (f'(i-1) + f'(i+1)) / 2 + (f'(i-2) + f'(i+2)) / 20
//     = 17/12 (f(i+1) - f(i-1)) / 2h + 101/150 (f(i+2) - f(i-2)) / 4h
//       + 1/100 (f(i+3) - f(i-3)) / 6h

#include <PascalTDMA.hpp>

#include <cmath>
#include <cstdio>

namespace tdma = PascalTDMA;

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

/// The largest error in the derivative of sin(3 x + phase), on `points` points.
double largest_error(int points, int rank, int ranks) {
  constexpr int lines = 100;
  const int first = points * rank / ranks;
  const int rows = points * (rank + 1) / ranks - first;
  const double h = 2 * Kokkos::numbers::pi / points;
  const auto angle = KOKKOS_LAMBDA(int line, int row) {
    return 3 * (first + row) * h + 0.1 * line;
  };
  const auto differences = KOKKOS_LAMBDA(int line, int row) {
    const auto across = [&](int k) {
      return Kokkos::sin(angle(line, row + k)) - Kokkos::sin(angle(line, row - k));
    };
    return (17.0 / 24 * across(1) + 101.0 / 600 * across(2) + 1.0 / 600 * across(3)) / h;
  };

  const Kokkos::View<double**> derivative("derivative", lines, rows);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, derivative,
                        {.cyclic = true, .structure = tdma::Structure::pentadiagonal});
  tdma::solve(plan, tdma::Pentadiagonal{0.05, 0.5, 1, 0.5, 0.05}, differences, derivative);

  double error = 0;
  Kokkos::parallel_reduce(
      "error", Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>>({0, 0}, {lines, rows}),
      KOKKOS_LAMBDA(int line, int row, double& largest) {
        largest = Kokkos::max(
            largest, Kokkos::abs(derivative(line, row) - 3 * Kokkos::cos(angle(line, row))));
      },
      Kokkos::Max<double>(error));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return tdma::check(plan).ok() ? error : NAN;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  bool ok = true;
  int coarser = 22;
  for (const int points : {27, 34, 42}) {
    const double error = largest_error(points, rank, ranks);
    const double order =
        std::log(largest_error(coarser, rank, ranks) / error) / std::log(1.0 * points / coarser);
    if (rank == 0) std::printf("%2d points: error %.2e, order %.2f\n", points, error, order);
    ok = ok && std::abs(order - 10) < 0.5;
    coarser = points;
  }
  MPI_Finalize();
  return ok ? 0 : 1;
}
