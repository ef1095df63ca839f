#include <PascalTDMA/detail/kernels/cpu/HostKernels.hpp>

namespace PascalTDMA::detail {

int host_vector_bytes() {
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

}  // namespace PascalTDMA::detail
