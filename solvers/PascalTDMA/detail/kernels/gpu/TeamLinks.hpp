#pragma once

#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace PascalTDMA::detail {

/// Where linked teams, which share their lines chunk by chunk, leave Segments for each other.
struct TeamLinks {
  std::uint32_t* counters = nullptr;  ///< [line]; zero between launches
  std::byte* letters = nullptr;       ///< [chunk][line]
  Index lines = 0;

  template <class Letter>
  KOKKOS_FORCEINLINE_FUNCTION Letter& letter(Index line, int chunk) const {
    return reinterpret_cast<Letter*>(letters)[chunk * lines + line];
  }

  /// One thread of each of `teams` teams calls this between two barriers. Afterwards each team sees
  /// what all wrote before. A team counts on arriving and on leaving, and the last to leave resets.
  KOKKOS_FORCEINLINE_FUNCTION void meet(Index first_line, std::uint32_t teams) const {
    std::uint32_t* const counter = counters + first_line;
    count_and_release(counter);
    while (acquire(counter) < teams) {
    }
    count_modulo(counter, 2 * teams);
  }
};

}  // namespace PascalTDMA::detail
