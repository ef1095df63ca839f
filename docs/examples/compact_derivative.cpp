// A sixth-order compact derivative of periodic lines, whose rows are spread over the ranks:
//
//   f'(i-1)/3 + f'(i) + f'(i+1)/3 = 14/9 (f(i+1) - f(i-1)) / 2h + 1/9 (f(i+2) - f(i-2)) / 4h
//
// All lines share the matrix, so it is factored once and takes a few words per row. The solve
// computes the right-hand side as it goes: one pass reads f and writes f'.

#include <PascalTDMA.hpp>

#include <cmath>
#include <cstdio>

namespace tdma = PascalTDMA;

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int lines = 100;

/// The largest error in the derivative of exp(sin(x + phase)), on `points` points.
double largest_error(int points, int rank, int ranks) {
  const int first = points * rank / ranks;
  const int rows = points * (rank + 1) / ranks - first;
  const double h = 2 * Kokkos::numbers::pi / points;
  const Kokkos::View<double**> derivative("derivative", lines, rows);
  const Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>> cells({0, 0}, {lines, rows});

  const Kokkos::View<double**> f("f with a halo of 2", lines, rows + 4);

  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, derivative, {.cyclic = true});
  const auto factors = tdma::factor(plan, tdma::Tridiagonal{1.0 / 3, 1, 1.0 / 3});

  double error = 0;
  for (int step = 0; step < 5; ++step) {
    const auto angle = KOKKOS_LAMBDA(int line, int row) {
      return (first + row) * h + 0.1 * line - step;
    };
    Kokkos::parallel_for(
        "f", Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>>({0, 0}, {lines, rows + 4}),
        KOKKOS_LAMBDA(int line, int j) {
          f(line, j) = Kokkos::exp(Kokkos::sin(angle(line, j - 2)));
        });
    const auto differences = KOKKOS_LAMBDA(int line, int row) {
      const int j = row + 2;
      return (7.0 / 9 * (f(line, j + 1) - f(line, j - 1)) +
              1.0 / 36 * (f(line, j + 2) - f(line, j - 2))) /
             h;
    };
    tdma::solve(plan, factors, differences, derivative);

    double step_error = 0;
    Kokkos::parallel_reduce(
        "error", cells,
        KOKKOS_LAMBDA(int line, int row, double& largest) {
          const double x = angle(line, row);
          const double exact = Kokkos::cos(x) * Kokkos::exp(Kokkos::sin(x));
          largest = Kokkos::max(largest, Kokkos::abs(derivative(line, row) - exact));
        },
        Kokkos::Max<double>(step_error));
    error = std::fmax(error, step_error);
  }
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
  double coarser = largest_error(32, rank, ranks);
  for (const int points : {64, 128, 256}) {
    const double error = largest_error(points, rank, ranks);
    const double order = std::log2(coarser / error);
    if (rank == 0) std::printf("%3d points: error %.2e, order %.2f\n", points, error, order);
    ok = ok && std::abs(order - 6) < 0.1;
    coarser = error;
  }
  MPI_Finalize();
  return ok ? 0 : 1;
}
