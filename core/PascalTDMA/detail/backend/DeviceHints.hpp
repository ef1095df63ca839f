#pragma once

// Every line of the GPU kernels that is specific to Cuda. Each has a portable twin. The gains are
// in points of the floor's share, on an H100.

#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace PascalTDMA::detail {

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
  if constexpr (std::is_const_v<T> && per_load > 1 && Count % 4 == 0) {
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

/// These start a load without holding a register for it.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_to_l1([[maybe_unused]] const void* value) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(value));
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void prefetch_to_l2([[maybe_unused]] const void* value) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(value));
#endif
}

/// Makes the compiler forget what it knows of a value, or has computed from it and would spill.
template <class Real, class T>
KOKKOS_FORCEINLINE_FUNCTION void hide_value([[maybe_unused]] T& value) {
#ifdef __CUDA_ARCH__
  auto* const parts = reinterpret_cast<Real*>(&value);
  PASCALTDMA_UNROLL
  for (unsigned k = 0; k < sizeof(T) / sizeof(Real); ++k) {
    if constexpr (sizeof(Real) == sizeof(float)) {
      asm volatile("" : "+f"(parts[k]));
    } else {
      asm volatile("" : "+d"(parts[k]));
    }
  }
#endif
}

/// The same for an index.
KOKKOS_FORCEINLINE_FUNCTION int hidden(int index) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(index));
#endif
  return index;
}

// Kokkos' atomics have no memory order, and under Cuda its loads and stores are swap loops.

KOKKOS_FORCEINLINE_FUNCTION void set_flag(std::uint32_t* flag) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile std::uint32_t*>(flag) = 1;
#else
  Kokkos::atomic_store(flag, std::uint32_t{1});
#endif
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t load_flags(std::uint32_t* flags) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile std::uint32_t*>(flags);
#else
  return Kokkos::atomic_load(flags);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void set_bits_and_release(std::uint64_t* word, std::uint64_t bits) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("red.release.gpu.global.or.b64 [%0], %1;" : : "l"(word), "l"(bits) : "memory");
#else
  Kokkos::memory_fence();
  Kokkos::atomic_or(word, bits);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t load_and_acquire(std::uint64_t* word) {
  std::uint64_t bits = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(bits) : "l"(word) : "memory");
#else
  bits = Kokkos::atomic_load(word);
  Kokkos::memory_fence();
#endif
  return bits;
}

}  // namespace PascalTDMA::detail
