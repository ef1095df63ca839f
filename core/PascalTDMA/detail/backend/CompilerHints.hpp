#pragma once

// The compiler-specific lines of the kernels. Each has a portable twin that gives the same result.

#include <Kokkos_Macros.hpp>

// Keeps a thread's rows in registers, which a run-time index would move to local memory.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PASCALTDMA_UNROLL _Pragma("unroll")
#define PASCALTDMA_DO_NOT_UNROLL _Pragma("unroll 1")
#else
#define PASCALTDMA_UNROLL
#define PASCALTDMA_DO_NOT_UNROLL
#endif

// The same for the loops over a Block, which a CPU unrolls too, by at most `count`.
#define PASCALTDMA_PRAGMA(text) _Pragma(#text)
#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__HIPCC__) && \
    !defined(SYCL_LANGUAGE_VERSION)
#define PASCALTDMA_UNROLL_BY(count) PASCALTDMA_PRAGMA(GCC unroll count)
#else
#define PASCALTDMA_UNROLL_BY(count) PASCALTDMA_UNROLL
#endif

#ifdef _OPENMP
#define PASCALTDMA_SIMD _Pragma("omp simd")
#else
#define PASCALTDMA_SIMD
#endif

// The same in a function that a GPU's compiler sees too.
#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
#define PASCALTDMA_HOST_SIMD
#else
#define PASCALTDMA_HOST_SIMD PASCALTDMA_SIMD
#endif

#ifdef __GNUC__
#define PASCALTDMA_INLINE inline __attribute__((always_inline))
#define PASCALTDMA_NOINLINE __attribute__((noinline))
#define PASCALTDMA_COLD __attribute__((cold, noinline))
#define PASCALTDMA_FLATTEN __attribute__((flatten))
#else
#define PASCALTDMA_INLINE inline
#define PASCALTDMA_NOINLINE
#define PASCALTDMA_COLD
#define PASCALTDMA_FLATTEN
#endif

// For what a GPU must inline to keep its rows in registers, but a CPU may call: that compiles
// faster.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PASCALTDMA_DEVICE_INLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define PASCALTDMA_DEVICE_INLINE KOKKOS_FUNCTION PASCALTDMA_NOINLINE
#endif

// For a path that few lines take. A GPU would spill its rows around a call.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PASCALTDMA_RARE KOKKOS_FORCEINLINE_FUNCTION
#else
#define PASCALTDMA_RARE KOKKOS_FUNCTION PASCALTDMA_COLD
#endif

// For a user's callable, whose file may be compiled for any x86-64. Without FMA, so that a cell
// rounds alike in a vector and outside.
#if defined(__GNUC__) && defined(__x86_64__) && !defined(__AVX2__)
#define PASCALTDMA_WITH_AVX2 __attribute__((target("avx2")))
#define PASCALTDMA_HAS_AVX2() __builtin_cpu_supports("avx2")
#else
#define PASCALTDMA_WITH_AVX2
#define PASCALTDMA_HAS_AVX2() true
#endif

namespace PascalTDMA::detail {

/// Asks a CPU to bring a cache line into its level-2 cache. Any address will do.
PASCALTDMA_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, 2);
#endif
}

}  // namespace PascalTDMA::detail
