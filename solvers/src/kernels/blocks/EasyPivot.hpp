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

/// Crout's LU of an m x m block that lies row by row, with the reciprocals of the pivots. `given`
/// has the sizes of the matrix's own diagonal entries. Returns the sum of the pivots' hardness.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real factor_without_swaps(Real* block, Index m, const Real* given,
                                                      float lost) {
  Real hard(0);
  for (Index p = 0; p < m; ++p) {
    Real* const row = block + p * m;
    Real terms(0);
    for (Index k = 0; k < p; ++k) {
      const Real* const upper = block + k * m;
      const Real lower = row[k];
      terms = terms + magnitude(lower * upper[p]);
      for (Index q = k + 1; q < m; ++q) row[q] = row[q] - lower * upper[q];
    }
    hard = hard + hardness(row[p], given[p], terms, lost);
    const Real inverse = row[p] = reciprocal(row[p]);
    for (Index q = p + 1; q < m; ++q) row[q] = inverse * row[q];
  }
  return hard;
}

/// With those factors, of one column.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void divide_by_lu(const Real* lu, Index m, Real* x, Index stride) {
  for (Index p = 0; p < m; ++p) {
    Real sum = x[p * stride];
    for (Index q = 0; q < p; ++q) sum -= lu[p * m + q] * x[q * stride];
    x[p * stride] = lu[p * m + p] * sum;
  }
  for (Index p = m - 2; p >= 0; --p) {
    for (Index q = p + 1; q < m; ++q) x[p * stride] -= lu[p * m + q] * x[q * stride];
  }
}

}  // namespace PascalTDMA::detail
