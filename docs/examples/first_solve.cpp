#include <PascalTDMA.hpp>
namespace tdma = PascalTDMA;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  const Kokkos::View<double**> x("x", 4096, 512);  // 4096 lines; this rank has 512 rows of each
  Kokkos::deep_copy(x, 1.0);                       // the right-hand side
  const tdma::Plan plan(Kokkos::DefaultExecutionSpace(), MPI_COMM_WORLD, x);
  tdma::solve(plan, tdma::Tridiagonal{1, -2, 1}, x);  // diagonals: numbers, Views or callables
  const bool ok = tdma::check(plan).ok();
  MPI_Finalize();
  return ok ? 0 : 1;
}
