#include <PascalTDMA/detail/kernels/cpu/HostKernels.hpp>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace PascalTDMA::detail {
namespace {

Index level_2_bytes() {
#ifdef _SC_LEVEL2_CACHE_SIZE
  return sysconf(_SC_LEVEL2_CACHE_SIZE);
#else
  return 0;
#endif
}

int widest_vector_bytes() {
#ifdef PASCALTDMA_DETAIL_SWEEPS_64
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    return 64;
  }
#endif
#ifdef PASCALTDMA_DETAIL_SWEEPS_32
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 32;
#endif
  return 16;
}

}  // namespace

DeviceTraits host_traits(int concurrency) {
  return {.concurrency = concurrency,
          .vector_bytes = widest_vector_bytes(),
          .level_2_bytes = level_2_bytes()};
}

}  // namespace PascalTDMA::detail
