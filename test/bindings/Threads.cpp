// The threads of a Kokkos that the library starts, on ranks that share a node. It takes the count
// that the environment asks for, if any, and prints nothing unless it fails.

#include <omp.h>
#include <pascal_tdma.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string_view>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int callers_threads = omp_get_max_threads();
  const long expected =
      argc > 1 ? std::strtol(argv[1], nullptr, 10) : std::max(omp_get_num_procs() / ranks, 1);
  void* memory = nullptr;
  const bool started = pascal_tdma_allocate(&memory, 8) == PASCAL_TDMA_SUCCESS;
  const int threads = started ? Kokkos::OpenMP().concurrency() : 0;
  if (threads != expected) std::cout << threads << " threads in place of " << expected << '\n';
  if (omp_get_max_threads() != callers_threads) std::cout << "the caller's threads changed\n";
  if (std::string_view(pascal_tdma_version()) != PASCALTDMA_VERSION_STRING)
    std::cout << "the version is " << pascal_tdma_version() << '\n';
  MPI_Finalize();
}
