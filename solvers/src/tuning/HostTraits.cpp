#include <PascalTDMA/detail/runtime/Text.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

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

/// Of the sweeps that the library has and this CPU can run, the narrowest first.
std::vector<int> usable_vector_bytes() {
  std::vector<int> usable;
#ifdef PASCALTDMA_DETAIL_SWEEPS_16
  usable.push_back(16);
#endif
#ifdef PASCALTDMA_DETAIL_SWEEPS_32
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) usable.push_back(32);
#endif
#ifdef PASCALTDMA_DETAIL_SWEEPS_64
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl"))
    usable.push_back(64);
#endif
  return usable;
}

}  // namespace

DeviceTraits host_traits(int concurrency, int most_bytes) {
  std::vector<int> usable = usable_vector_bytes();
  if (usable.empty()) {
    fail(
        "this CPU lacks the instructions of the one on which PascalTDMA was built; build it here, ",
        "or with -DPascalTDMA_X86_SWEEPS=\"AVX2;AVX512\"");
  }
  while (usable.size() > 1 && usable.back() > most_bytes) usable.pop_back();
  return {
      .concurrency = concurrency, .vector_bytes = usable.back(), .level_2_bytes = level_2_bytes()};
}

}  // namespace PascalTDMA::detail
