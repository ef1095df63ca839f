#include <PascalTDMA/detail/group/DefaultThreads.hpp>

#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_OPENMP

#include <PascalTDMA/detail/group/Mpi.hpp>

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace PascalTDMA::detail {
namespace {

/// Where no launcher tells, all ranks might be here.
long ranks_on_node() {
  for (const char* name :
       std::array{"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE",
                  "PMI_LOCAL_SIZE", "PALS_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"}) {
    if (const char* const text = std::getenv(name))
      return std::max(std::strtol(text, nullptr, 10), 1L);
  }
  int ranks = 1;
#ifdef PASCALTDMA_HAS_MPI
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started != 0 && has_ended == 0) MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
  return ranks;
}

/// A rank may be bound to some of them.
int cores_of_launcher() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(getppid(), sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
#endif
  return 0;
}

}  // namespace

std::optional<int> default_threads() {
  if (std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("KOKKOS_NUM_THREADS") != nullptr)
    return std::nullopt;
  const long share = std::max(omp_get_num_procs(), cores_of_launcher()) / ranks_on_node();
  return static_cast<int>(std::clamp<long>(share, 1, omp_get_max_threads()));
}

}  // namespace PascalTDMA::detail

#else

std::optional<int> PascalTDMA::detail::default_threads() { return std::nullopt; }

#endif
