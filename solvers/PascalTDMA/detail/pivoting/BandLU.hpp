#pragma once

// The kernels that call Kokkos Kernels' band LU. The library holds them compiled for every
// execution space, so that users' files need neither its headers nor its package.

#include <pascal_tdma_config.h>

#include <PascalTDMA/detail/pivoting/Bands.hpp>

namespace PascalTDMA::detail {

#ifdef PASCALTDMA_HAS_PIVOTING
inline constexpr bool has_band_lu = true;
#else
inline constexpr bool has_band_lu = false;
#endif

template <class Space, class Coef>
struct BandLU {
  /// Factors each matrix in place, and notes its FactorStatus.
  static void factor(const Space& exec, const Bands<Coef>& bands);

  /// Turns right-hand sides into solutions. A cell is `parts` consecutive values.
  static void solve(const Space& exec, const Bands<Coef>& bands, const BandUsers& lines,
                    const Lines<Coef>& cells, int parts);
};

}  // namespace PascalTDMA::detail
