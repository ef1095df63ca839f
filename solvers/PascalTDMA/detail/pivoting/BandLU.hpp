#pragma once

// The kernels that call Kokkos Kernels' band LU. The library holds them compiled for every
// execution space, so that users' files need neither its headers nor its package.

#include <pascal_tdma_config.h>
#include <PascalTDMA/detail/input/RowSystem.hpp>
#include <PascalTDMA/detail/pivoting/Bands.hpp>

namespace PascalTDMA::detail {

#ifdef PASCALTDMA_HAS_PIVOTING
inline constexpr bool has_band_lu = true;
#else
inline constexpr bool has_band_lu = false;
#endif

template <class Exec, class Coef>
struct BandLU {
  /// Factors each matrix in place, and notes its FactorStatus.
  static void factor(const Exec& exec, const Bands<Coef>& bands);

  /// Turns right-hand sides into solutions. A cell is `parts` consecutive values.
  static void solve(const Exec& exec, const Bands<Coef>& bands, const BandUsers& lines,
                    const Lines<Coef>& cells, int parts);
};

/// Solves whole, open lines in one kernel that keeps no band, with half of the memory traffic.
/// `matrices` and `sides` are a BandWorkspace's.
template <class Exec, class Entry, class Value>
void sweep_with_swaps(const Exec& exec, const StoredSystem<Entry, Value>& system,
                      const BandShape& shape, Arena matrices, Arena sides, const FaultFlags& alarm);

}  // namespace PascalTDMA::detail
