// Compiles as it is. Each WRONG_... macro makes one mistake, whose message CTest looks for.

#include <PascalTDMA.hpp>

namespace tdma = PascalTDMA;

// NOLINTNEXTLINE(misc-use-internal-linkage): never called, but it must be compiled
void solve_with_types() {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double**> x("x", 4, 4);
  const tdma::Plan plan(exec, x);
  const tdma::Tridiagonal matrix{1, 4, 1};
  tdma::solve(plan, matrix, x);
#ifdef WRONG_SCALAR
  const tdma::Plan wrong(exec, Kokkos::View<int**>());
#elif defined(WRONG_RANK)
  const tdma::Plan wrong(exec, Kokkos::View<double*****>());
#elif defined(WRONG_FIELD)
  tdma::solve(plan, matrix, Kokkos::View<float**>());
#elif defined(WRONG_CONST)
  tdma::solve(plan, matrix, Kokkos::View<const double**>());
#elif defined(WRONG_COMPLEX)
  tdma::solve(plan, tdma::Tridiagonal{1, Kokkos::complex<double>(4), 1}, x);
#elif defined(WRONG_DIAGONAL)
  tdma::solve(plan, tdma::Tridiagonal{1, [](int) { return 4.0; }, 1}, x);
#elif defined(WRONG_RESIDUAL)
  static_cast<void>(tdma::residual(plan, tdma::factor(plan, matrix), x, x));
#elif defined(WRONG_SPACE)
  tdma::solve(plan, matrix, Kokkos::View<double**, Kokkos::HostSpace>());
#endif
}
