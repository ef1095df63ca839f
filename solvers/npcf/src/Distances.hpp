#pragma once

// A CPU's distance tests, in vectors.

#include "PointList.hpp"

namespace PascalTDMA::npcf::detail {

inline constexpr int tested_together = 64;

/// Calls visit(k) for each set bit, from the lowest.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_bit(std::uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(Index{Kokkos::Experimental::countr_zero_builtin(bits)});
}

/// Tests `count` points from `first` on, at most `tested_together`. Bit k of the result says
/// whether point first + k is linked to the centre, and `squares[k]` gets its squared distance.
std::uint64_t test_distances(const Metric& metric, const Vector& centre, const PointList& list,
                             Index first, int count, double* squares);

}  // namespace PascalTDMA::npcf::detail
