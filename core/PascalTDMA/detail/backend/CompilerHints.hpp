#pragma once

// The compiler-specific lines of the kernels. Each has a portable twin that gives the same result.

#include <Kokkos_Macros.hpp>

#include <type_traits>

// Keeps a thread's rows in registers, which a run-time index would move to local memory.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PASCALTDMA_UNROLL _Pragma("unroll")
#else
#define PASCALTDMA_UNROLL
#endif

// The same on a CPU too, where a loop over lanes only vectorises once its inner loops are gone.
#if defined(__GNUC__) && !defined(__CUDACC__)
#define PASCALTDMA_UNROLL_EVERYWHERE _Pragma("GCC unroll 32")
#else
#define PASCALTDMA_UNROLL_EVERYWHERE PASCALTDMA_UNROLL
#endif

#ifdef _OPENMP
#define PASCALTDMA_SIMD _Pragma("omp simd")
#else
#define PASCALTDMA_SIMD
#endif

// GNU vector types, with __builtin_shufflevector.
#if defined(__GNUC__) && (defined(__clang__) || __GNUC__ >= 12) && !defined(__CUDACC__)
#define PASCALTDMA_HAS_VECTORS
#endif

namespace PascalTDMA::detail {

/// Calls body(0), ..., body(count - 1), which must be independent, as one vector loop. The body is
/// a function because GCC does not vectorise structs declared directly under `omp simd`.
template <class Body>
inline void for_each_lane(int count, const Body& body) {
  PASCALTDMA_SIMD
  for (int lane = 0; lane < count; ++lane) body(lane);
}

/// Asks for `count` values to be brought into the level-2 cache.
template <class T>
inline void prefetch([[maybe_unused]] const T* first, [[maybe_unused]] int count) {
#ifdef __GNUC__
  constexpr int per_cache_line = 64 / sizeof(T);
  for (int k = 0; k < count; k += per_cache_line) __builtin_prefetch(first + k, 0, 2);
  // Without a side effect, GCC drops calls to a function that only prefetches.
  __asm__ volatile("");
#endif
}

/// to(j)[i] = from(i)[j] for i and j below 4. Compilers do not find the shuffles themselves.
template <class T, class From, class To>
inline void transpose_4x4(const From& from, const To& to) {
#ifdef PASCALTDMA_HAS_VECTORS
  if constexpr (sizeof(T) <= sizeof(double)) {
    using Word = std::conditional_t<sizeof(T) == sizeof(double), double, float>;
    using Vector [[gnu::vector_size(4 * sizeof(T)), gnu::aligned(sizeof(T)), gnu::may_alias]] =
        Word;
    // Not memcpy, which GCC splits into halves that the next whole load must wait for.
    const Vector in_0 = *reinterpret_cast<const Vector*>(from(0));
    const Vector in_1 = *reinterpret_cast<const Vector*>(from(1));
    const Vector in_2 = *reinterpret_cast<const Vector*>(from(2));
    const Vector in_3 = *reinterpret_cast<const Vector*>(from(3));
    const Vector even_01 = __builtin_shufflevector(in_0, in_1, 0, 4, 2, 6);
    const Vector odd_01 = __builtin_shufflevector(in_0, in_1, 1, 5, 3, 7);
    const Vector even_23 = __builtin_shufflevector(in_2, in_3, 0, 4, 2, 6);
    const Vector odd_23 = __builtin_shufflevector(in_2, in_3, 1, 5, 3, 7);
    *reinterpret_cast<Vector*>(to(0)) = __builtin_shufflevector(even_01, even_23, 0, 1, 4, 5);
    *reinterpret_cast<Vector*>(to(1)) = __builtin_shufflevector(odd_01, odd_23, 0, 1, 4, 5);
    *reinterpret_cast<Vector*>(to(2)) = __builtin_shufflevector(even_01, even_23, 2, 3, 6, 7);
    *reinterpret_cast<Vector*>(to(3)) = __builtin_shufflevector(odd_01, odd_23, 2, 3, 6, 7);
    return;
  }
#endif
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) to(j)[i] = from(i)[j];
  }
}

// Flattened under AddressSanitizer, the kernels take several times as long to compile.
#if defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define PASCALTDMA_FLATTEN __attribute__((flatten))
#else
#define PASCALTDMA_FLATTEN
#endif

#if defined(__GNUC__) && defined(__x86_64__) && !defined(__AVX2__)

template <class Work>
__attribute__((target("avx2,fma"))) PASCALTDMA_FLATTEN void run_with_avx2(const Work& work) {
  work();
}

/// Runs `work` with AVX2 where the CPU has it, since packaged Kokkos builds name no architecture.
template <class Work>
void run_vectorised(const Work& work) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    run_with_avx2(work);
  } else {
    work();
  }
}

#else

template <class Work>
PASCALTDMA_FLATTEN void run_vectorised(const Work& work) {
  work();
}

#endif

}  // namespace PascalTDMA::detail
