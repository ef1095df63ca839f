#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>

#include <Kokkos_Macros.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

struct Share {
  Index first = 0;
  Index count = 0;
};

/// Cuts `total` items into consecutive shares whose sizes differ by at most one.
KOKKOS_INLINE_FUNCTION constexpr Share share_of(Index total, Index parts, Index part) {
  const Index size = total / parts;
  const Index larger = total % parts;
  return {part * size + (part < larger ? part : larger), size + (part < larger ? 1 : 0)};
}

/// Moves a cut between rows so that it leaves none of `rows`, or at least `reach`.
template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION constexpr Integer cut_for_reach(Integer cut, Integer rows, int reach) {
  return cut < rows && cut + reach > rows ? rows - reach : cut;
}

}  // namespace PascalTDMA::detail
