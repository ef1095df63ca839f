// Linked with a BandLU.cpp that was compiled without Kokkos Kernels.

#include "support/Fields.hpp"

namespace test {
namespace {

TEST_CASE("Without Kokkos Kernels, pivoting is refused by the package's name") {
  const Field x = filled(3, 9, 6);
  CHECK_THAT(error_of([&] {
               return tdma::Plan(Exec(), MPI_COMM_WORLD, x, {.pivoting = tdma::Pivoting::partial});
             }),
             ContainsSubstring("needs the package KokkosKernels"));
}

}  // namespace
}  // namespace test
