// Tests use CHECK, never REQUIRE: a rank that left a test early would strand the others.

#include <mpi.h>
#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>

#include <cstdlib>
#include <string>

int main(int argc, char** argv) {
  // Kokkos first: Open MPI 5 turns its GPU transport on only if it finds a CUDA context.
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  // NCCL lets ranks share a GPU only if it takes them for different hosts, which talk by sockets.
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  setenv("NCCL_HOSTID", std::to_string(rank).c_str(), 0);
  setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  setenv("NCCL_IB_DISABLE", "1", 0);
  Catch::Session session;
  int verdict = session.applyCommandLine(argc, argv);
  // Every rank must run the tests in the same order.
  session.configData().runOrder = Catch::TestRunOrder::Declared;
  if (verdict == 0) verdict = session.run();
  MPI_Allreduce(MPI_IN_PLACE, &verdict, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  return verdict;
}
