#pragma once

#include "kernels/cpu/TileArray.hpp"
#include "kernels/cpu/Vectors.hpp"

#include <PascalTDMA/detail/input/Output.hpp>

namespace PascalTDMA::detail {

/// The one way by which the solution leaves a CPU's sweep.
template <class V, int Components>
class TileSink {
  using Cell = typename V::ScalarCell;
  using Cells = typename V::Cell;

 public:
  struct Rows {
    Strip<Cell> cells[Components];
    Blend<Cells> blend;

    /// The lanes in `kept` keep their bits, whatever those are.
    PASCALTDMA_INLINE void blend_in(Cell* place, const Cells& solution, LaneMask kept) const {
      const Cells old = blend.accumulates || kept.bits != 0 ? Cells::load(place) : Cells(0);
      const Cells read = blend.accumulates ? select(kept, Cells(0), old) : Cells(0);
      select(kept, old, blend.scales ? blend(solution, read) : solution).store(place);
    }
  };

  TileSink(const LineSystem& system, const KernelChoice& choice, const TileMemory& memory)
      : blend_(Blend<Cell>::of(system.x)),
        reads_(blend_.accumulates || system.matrix.bounds.exist),
        streams_(choice.streams && !reads_) {
    const int inputs = ((2 * system.matrix.reach + 1) * Components + 1) * Components;
    for (int p = 0; p < Components && system.x.cells.data != nullptr; ++p) {
      Lines<Cell> own = Output<Cell>::of(system.x).cells;
      own.data += p * system.x.cells.equation_stride;
      cells_[p] = {own, choice, memory.array(inputs + p)};
    }
  }

  /// If it `keeps_lanes`, some lines stay as they are.
  PASCALTDMA_INLINE void aim(const Tile& tile, const Tile& next, bool keeps_lanes) {
    keeps_lanes_ = keeps_lanes;
    for (auto& cells : cells_) cells.aim(tile, next, streams_ && !keeps_lanes);
  }

  PASCALTDMA_INLINE Rows open(int row, int rows) const {
    Rows own{{}, {Cells(blend_.scale), Cells(blend_.keep), blend_.scales, blend_.accumulates}};
    for (int p = 0; p < Components; ++p)
      own.cells[p] = cells_[p].open(row, rows, reads_ || keeps_lanes_);
    return own;
  }

  PASCALTDMA_INLINE void flush(int row, int rows) const {
    for (const auto& cells : cells_) cells.flush(row, rows);
  }

 private:
  Blend<Cell> blend_;
  bool reads_, streams_;
  bool keeps_lanes_ = false;
  TileArray<Cell, V::lanes, V::bytes> cells_[Components];
};

}  // namespace PascalTDMA::detail
