// The wall-normal step of a channel flow's pressure solver. After FFTs in x and z, each mode solves
//
//   p'' - (kx^2 + kz^2) p = f,   p' = 0 at the walls y = -1 and y = 1,
//
// in finite volumes on a stretched grid. The matrix is three real 1-D arrays and a shift per mode.
// The zero mode is singular, and is pinned.

#include <PascalTDMA.hpp>

#include <cmath>
#include <cstdio>

namespace tdma = PascalTDMA;

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Complex = Kokkos::complex<double>;

constexpr int modes_x = 17;
constexpr int modes_z = 32;
constexpr double pi = Kokkos::numbers::pi;

/// Cells are numbered from this rank's first.
struct Grid {
  int cells;
  int first;

  KOKKOS_FUNCTION double face(int j) const {
    return Kokkos::tanh(2.0 * (2.0 * (first + j) / cells - 1)) / Kokkos::tanh(2.0);
  }
  KOKKOS_FUNCTION double centre(int j) const { return (face(j) + face(j + 1)) / 2; }
  KOKKOS_FUNCTION double width(int j) const { return face(j + 1) - face(j); }

  /// The flux through a face per difference in p. There is none through a wall.
  KOKKOS_FUNCTION double conductance(int j) const {
    return first + j == 0 || first + j == cells ? 0 : 1 / (centre(j) - centre(j - 1));
  }
};

/// The exact solution is this times cos(pi y).
KOKKOS_INLINE_FUNCTION Complex amplitude(int i, int k) {
  return {Kokkos::cos(1.0 + i), Kokkos::sin(2.0 + k)};
}

double largest_error(int cells, int rank, int ranks) {
  const Grid grid{cells, cells * rank / ranks};
  const int rows = cells * (rank + 1) / ranks - grid.first;

  const Kokkos::View<double*> lower("lower", rows);
  const Kokkos::View<double*> diagonal("diagonal", rows);
  const Kokkos::View<double*> upper("upper", rows);
  Kokkos::parallel_for(
      "matrix", rows, KOKKOS_LAMBDA(int j) {
        lower(j) = grid.conductance(j) / grid.width(j);
        upper(j) = grid.conductance(j + 1) / grid.width(j);
        diagonal(j) = -lower(j) - upper(j);
      });
  const Kokkos::View<double**> lambda("lambda", modes_x, modes_z);
  const Kokkos::View<bool**> singular("singular", modes_x, modes_z);
  Kokkos::parallel_for(
      "modes", Kokkos::MDRangePolicy({0, 0}, {modes_x, modes_z}), KOKKOS_LAMBDA(int i, int k) {
        const int kz = k <= modes_z / 2 ? k : k - modes_z;
        lambda(i, k) = -(i * i + kz * kz);
        singular(i, k) = i == 0 && k == 0;
      });

  const Kokkos::View<Complex***> p("p", modes_x, rows, modes_z);
  const Kokkos::MDRangePolicy all_cells({0, 0, 0}, {modes_x, rows, modes_z});
  Kokkos::parallel_for(
      "right-hand side", all_cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const double outflow =
            pi * (Kokkos::sin(pi * grid.face(j)) - Kokkos::sin(pi * grid.face(j + 1)));
        p(i, j, k) = amplitude(i, k) *
                     (outflow / grid.width(j) + lambda(i, k) * Kokkos::cos(pi * grid.centre(j)));
      });

  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, p, {.axis = 1});
  const tdma::Tridiagonal matrix{lower, tdma::shifted(diagonal, lambda), upper};
  tdma::solve(plan, tdma::pinned(matrix, singular), p);

  double error = 0;
  Kokkos::parallel_reduce(
      "error", all_cells,
      KOKKOS_LAMBDA(int i, int j, int k, double& largest) {
        // A pinned mode is zero in the channel's first cell.
        const double level = singular(i, k) ? Kokkos::cos(pi * grid.centre(-grid.first)) : 0;
        const Complex exact = amplitude(i, k) * (Kokkos::cos(pi * grid.centre(j)) - level);
        largest = Kokkos::max(largest, Kokkos::abs(p(i, j, k) - exact));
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
  double coarser = largest_error(64, rank, ranks);
  for (const int cells : {128, 256, 512}) {
    const double error = largest_error(cells, rank, ranks);
    const double order = std::log2(coarser / error);
    if (rank == 0) std::printf("%3d cells: error %.2e, order %.2f\n", cells, error, order);
    ok = ok && std::abs(order - 2) < 0.05;
    coarser = error;
  }
  MPI_Finalize();
  return ok ? 0 : 1;
}
