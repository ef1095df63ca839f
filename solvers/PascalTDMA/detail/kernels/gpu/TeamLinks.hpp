#pragma once

// How linked teams, which share their lines chunk by chunk, hand each other their Segments.
//
// No team depends on another one running. One that waits in vain reduces the missing chunk itself,
// with the same instructions and so to the same bits, and posts that.

#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/tuning/TeamBudget.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace PascalTDMA::detail {

/// Of the teams of the same lines. It is zero between launches.
struct LinkState {
  std::uint64_t posted;  ///< a bit per chunk
  std::uint32_t finished;

  static constexpr int none = -1;

  /// Its team overwrites x only after that, so what was read before a `false` is good.
  KOKKOS_FORCEINLINE_FUNCTION bool is_posted(int chunk) {
    Kokkos::memory_fence();
    return (load_and_acquire(&posted) >> chunk & 1U) != 0;
  }

  /// Teams that see the chunk posted also see what this team wrote before its last barrier.
  KOKKOS_FORCEINLINE_FUNCTION void post(int chunk) {
    set_bits_and_release(&posted, std::uint64_t{1} << chunk);
  }

  /// The first chunk that is not posted after so many more looks, or `none`.
  KOKKOS_FORCEINLINE_FUNCTION int first_missing(int chunks, int polls) {
    const std::uint64_t all = ~std::uint64_t{0} >> (most_linked_chunks - chunks);
    std::uint64_t missing = all & ~load_and_acquire(&posted);
    for (; missing != 0 && polls > 0; --polls) missing = all & ~load_and_acquire(&posted);
    return missing == 0 ? none : Kokkos::countr_zero(missing);
  }

  /// The last team to finish resets the state, since a captured launch can bring no new number.
  KOKKOS_FORCEINLINE_FUNCTION void finish(int chunks) {
    if (Kokkos::atomic_fetch_inc(&finished) + 1 < static_cast<std::uint32_t>(chunks)) return;
    posted = 0;
    finished = 0;
  }
};

struct TeamLinks {
  LinkState* states = nullptr;    ///< one for each tile of lines
  std::byte* segments = nullptr;  ///< [chunk][line]
  Index lines = 0;
  int polls = 0;

  template <class Packed>
  KOKKOS_FORCEINLINE_FUNCTION Packed& segment(Index line, int chunk) const {
    return reinterpret_cast<Packed*>(segments)[chunk * lines + line];
  }
};

}  // namespace PascalTDMA::detail
