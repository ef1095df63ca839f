#pragma once

// What the CPU's schedules have in common.

#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/kernels/cpu/Tiling.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

namespace PascalTDMA::detail {

template <class Sweep, class System, class Pass>
void sweep_own_tiles(const Tiling& tiling, int worker, const System& system, const Pass& pass,
                     const KernelChoice& choice, const Arena& arena) {
  const Share share = share_of(tiling.count(), choice.workers, worker);
  if (share.count == 0) return;
  Sweep sweep(system, pass, choice, arena);
  Tile next = tiling.tile(share.first);
  for (Index index = 1; index <= share.count; ++index) {
    const Tile tile = next;
    next = tiling.tile(share.first + index);
    sweep.solve(tile, next);
  }
}

/// For a vector of N lanes. `place` counts rows from the tile's first.
template <int N, class LaneGrowth>
PASCALTDMA_INLINE void report_lanes(const FaultFlags& faults, const Tile& tile, int first_lane,
                                    const LaneGrowth& growth, const FaultPlace& place) {
  for (int k = 0; k < N && k < tile.lanes; ++k) {
    const Index row =
        place.depth == FaultPlace::unknown ? 0 : tile.row_of(first_lane + k) + place.row;
    faults.report(tile.line_of(first_lane + k), growth[k], {row, place.depth});
  }
}

}  // namespace PascalTDMA::detail
