#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace PascalTDMA::detail {

using Index = std::int64_t;

KOKKOS_FUNCTION constexpr Index divide_up(Index count, Index size) {
  return (count + size - 1) / size;
}

KOKKOS_FUNCTION constexpr Index round_up(Index count, Index size) {
  return divide_up(count, size) * size;
}

/// The padding spreads a tree's power-of-two strides over a GPU's memory banks.
KOKKOS_FUNCTION constexpr int padded_slot(int index) { return index + (index >> 4); }

/// Divides numbers from 0 to 2^50 by a multiplication; a GPU's 64-bit division takes 100
/// instructions. The half keeps the product away from whole numbers, where rounding would matter.
struct Divisor {
  constexpr Divisor(Index divisor = 1)
      : value(divisor), inverse(1 / static_cast<double>(divisor)) {}

  KOKKOS_FORCEINLINE_FUNCTION Index into(Index number) const {
    return static_cast<Index>((static_cast<double>(number) + 0.5) * inverse);
  }

  Index value;
  double inverse;
};

}  // namespace PascalTDMA::detail
