#pragma once

// Kokkos Kernels' band LU. The library holds it compiled for every execution space, so that users'
// files need neither its headers nor its package.

#include <PascalTDMA/detail/pivoted/Bands.hpp>

namespace PascalTDMA::detail {

/// Whether the library was built with Kokkos Kernels.
bool has_band_lu();
void require_band_lu();

template <class Exec, class Coef>
struct BandLU {
  /// Factors each matrix in place, and notes its Soundness.
  static void factor(const Exec& exec, const Bands<Coef>& bands);

  /// Turns right-hand sides into solutions. A cell is `parts` consecutive values.
  static void solve(const Exec& exec, const Bands<Coef>& bands, const BandUsers& lines,
                    const Lines<Coef>& cells, int parts);
};

}  // namespace PascalTDMA::detail
