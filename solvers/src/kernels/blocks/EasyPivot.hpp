#pragma once

// Most blocks need no row swaps, and quick kernels take those. They leave any other chunk
// unwritten, and defer it to the kernels that can swap.

#include <PascalTDMA/detail/algebra/Elimination.hpp>

namespace PascalTDMA::detail {

/// 1 unless a pivot shows that its block is safe without swaps, in any units; else 0. `given` is
/// the size of its entry in the matrix, and `terms` that of what its own block has subtracted. It
/// must neither outgrow the first, nor fall to `lost` of them.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real hardness(const Real& pivot, const Real& given, const Real& terms,
                                          float lost) {
  const Real size = magnitude(pivot);
  const Real if_bounded = select(size > Real(lost) * larger(given, terms), Real(0), Real(1));
  return select(given > Real(1.0F / 3) * (size + terms), if_bounded, Real(1));
}

}  // namespace PascalTDMA::detail
