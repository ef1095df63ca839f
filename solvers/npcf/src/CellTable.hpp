#pragma once

#include "Common.hpp"

namespace PascalTDMA::npcf::detail {

/// The cells of a mode, apart from mu. Tuples whose bins differ only by how their vertices are
/// numbered share a cell, which has the least of those lists of bins.
struct CellTable {
  CellTable(Mode mode, int radial_bins);

  /// The cell of the edges' bins, in any numbering. Not for Mode::equilateral.
  int find(const std::array<int, 6>& edge_bins) const;

  int bins, edges;
  std::vector<Cell> cells;
  std::vector<std::uint8_t> numberings;  ///< of each cell, that give distinct bins
  std::vector<bool> is_achiral;          ///< whether an odd renumbering keeps the cell's bins
  /// By the edges' bins as digits: twice the cell, plus 1 if an odd renumbering leads to it.
  std::vector<int> by_digits;
};

}  // namespace PascalTDMA::npcf::detail
