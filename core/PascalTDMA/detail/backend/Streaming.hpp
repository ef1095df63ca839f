#pragma once

// Stores that pass a CPU's caches. A plain store first reads its cache line, which costs a word of
// traffic. Elsewhere than on x86 these are plain stores.

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>
#include <cstdint>

#if defined(__x86_64__) && !defined(__CUDACC__)
#include <immintrin.h>
#endif

namespace PascalTDMA::detail {

PASCALTDMA_INLINE bool starts_cache_line(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % 64 == 0;
}

/// Copies `count` words, in registers of Bytes. Only whole cache lines pass the caches.
template <int Bytes, class T>
PASCALTDMA_INLINE void stream(const T* from, Index count, T* to) {
  Index done = 0;
#if defined(__x86_64__) && !defined(__CUDACC__)
  using Register [[gnu::vector_size(Bytes)]] = long long;
  constexpr Index per_line = 64 / sizeof(T);
  for (; done < count && !starts_cache_line(to + done); ++done) to[done] = from[done];
  for (const Index end = done + (count - done) / per_line * per_line; done < end;
       done += Bytes / sizeof(T)) {
    Register words;
    __builtin_memcpy(&words, from + done, Bytes);
#ifdef __clang__
    __builtin_nontemporal_store(words, reinterpret_cast<Register*>(to + done));
#else
    // GCC's intrinsics would need this header to be compiled for one instruction set.
    if constexpr (Bytes == 16) {
      asm volatile("movntdq %1, %0" : "=m"(*reinterpret_cast<Register*>(to + done)) : "x"(words));
    } else {
      asm volatile("vmovntdq %1, %0" : "=m"(*reinterpret_cast<Register*>(to + done)) : "v"(words));
    }
#endif
  }
#endif
  for (; done < count; ++done) to[done] = from[done];
}

/// Other threads see what was streamed only after this.
PASCALTDMA_INLINE void end_streaming() {
#if defined(__x86_64__) && !defined(__CUDACC__)
  _mm_sfence();
#endif
}

}  // namespace PascalTDMA::detail
