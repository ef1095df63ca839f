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

}  // namespace PascalTDMA::detail
