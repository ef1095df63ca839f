#pragma once

// Every line of the GPU kernels that is specific to Cuda. Each has a portable twin. The gains are
// in points of the floor's share, on an H100.

#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace PascalTDMA::detail {

/// Whether teams start in the order of their ranks, and so may wait for a few later ones.
template <class Exec>
inline constexpr bool starts_teams_in_order = false;
#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr bool starts_teams_in_order<Kokkos::Cuda> = true;
#endif

/// Marks the cell as the first to leave the cache: 5 points at 512 rows, and 8 with factors.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_once(T& cell, const T& value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_floating_point_v<T>) {
    __stcs(&cell, value);
    return;
  }
#endif
  cell = value;
}

/// Calls take(k, cells[k]) for each k below Count. A warp's threads read runs far apart, so each
/// load occupies the level-1 cache for long; loads of 16 bytes gain 10 points at 2048 rows.
template <int Count, class T, class Take>
KOKKOS_FORCEINLINE_FUNCTION void visit_contiguous(T* cells, const Take& take) {
#ifdef __CUDA_ARCH__
  constexpr int per_load = 16 / sizeof(T);
  static_assert(Count % 4 == 0);
  if constexpr (std::is_const_v<T> && per_load > 1) {
    struct alignas(16) Packet {
      std::remove_const_t<T> cells[per_load];
    };
    if (reinterpret_cast<std::uintptr_t>(cells) % sizeof(Packet) == 0) {
      PASCALTDMA_UNROLL
      for (int first = 0; first < Count; first += per_load) {
        const Packet packet = *reinterpret_cast<const Packet*>(cells + first);
        PASCALTDMA_UNROLL
        for (int k = 0; k < per_load; ++k) take(first + k, packet.cells[k]);
      }
      return;
    }
  }
#endif
  PASCALTDMA_UNROLL
  for (int k = 0; k < Count; ++k) take(k, cells[k]);
}

/// Starts a load without holding a register for it.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_device([[maybe_unused]] const void* value) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(value));
#endif
}

/// Keeps the compiler from holding on to what it has computed from these floats, which would spill.
template <class Floats>
KOKKOS_FORCEINLINE_FUNCTION void hide_value([[maybe_unused]] Floats& value) {
#ifdef __CUDA_ARCH__
  auto* const parts = reinterpret_cast<float*>(&value);
  PASCALTDMA_UNROLL
  for (unsigned k = 0; k < sizeof(Floats) / sizeof(float); ++k) asm volatile("" : "+f"(parts[k]));
#endif
}

// Kokkos' atomics have no memory order, and under Cuda its loads and stores are swap loops.

KOKKOS_FORCEINLINE_FUNCTION void set_flag(std::uint32_t* flag) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile std::uint32_t*>(flag) = 1;
#else
  Kokkos::atomic_store(flag, std::uint32_t{1});
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void count_and_release(std::uint32_t* counter) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(counter) : "memory");
#else
  Kokkos::memory_fence();
  Kokkos::atomic_inc(counter);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t acquire(std::uint32_t* counter) {
  std::uint32_t count = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
#else
  count = Kokkos::atomic_load(counter);
  Kokkos::memory_fence();
#endif
  return count;
}

/// Nobody else may count once `period` is reached.
KOKKOS_FORCEINLINE_FUNCTION void count_modulo(std::uint32_t* counter, std::uint32_t period) {
#ifdef __CUDA_ARCH__
  atomicInc(counter, period - 1);
#else
  if (Kokkos::atomic_fetch_inc(counter) == period - 1) Kokkos::atomic_store(counter, 0U);
#endif
}

}  // namespace PascalTDMA::detail
