// Tests use CHECK, never REQUIRE: a rank that left a test early would strand the others.

#include "support/SharedGpu.hpp"

#include <mpi.h>
#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>

#include <cstdlib>
#include <string>

int main(int argc, char** argv) {
  // Kokkos first: Open MPI 5 turns its GPU transport on only if it finds a CUDA context.
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  test::let_ranks_share_a_gpu();
  Catch::Session session;
  int verdict = session.applyCommandLine(argc, argv);
  // Every rank must run the tests in the same order.
  session.configData().runOrder = Catch::TestRunOrder::Declared;
  if (verdict == 0) verdict = session.run();
  MPI_Allreduce(MPI_IN_PLACE, &verdict, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  return verdict;
}
