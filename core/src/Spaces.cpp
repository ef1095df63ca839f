#include <PascalTDMA/detail/runtime/Spaces.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace PascalTDMA::detail {

std::mutex& launch_mutex() {
  static std::mutex mutex;
  return mutex;
}

void survive_forks() {
#ifdef KOKKOS_ENABLE_OPENMP
  [[maybe_unused]] static const int once =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
}

}  // namespace PascalTDMA::detail
