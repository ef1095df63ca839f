#pragma once

#include <PascalTDMA/detail/input/LineSystem.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>

namespace PascalTDMA::detail {

/// A line that has failed becomes NaN, so that nobody takes it for a solution. Rows outside a
/// ragged line are left alone, unless its bounds are wrong.
KOKKOS_INLINE_FUNCTION void spoil_rows(const LineSystem& system, Index line, const Share& rows) {
  const Bounds& bounds = system.matrix.bounds;
  const LineEnds& ends = system.matrix.ends;
  const RowRange solved = bounds.exist && Bounds::fit(bounds.at(line), ends)
                              ? bounds.narrow(ends, line).line
                              : ends.line;
  const Operand& x = system.x.cells;
  const int words = x.type.bytes() / 4;
  for (Index row = rows.first; row < rows.first + rows.count; ++row) {
    for (int p = 0; p < x.equations && solved.has(row); ++p) {
      auto* const cell = system.x.first<std::uint32_t>() + words * x.offset(line, row, p);
      // These bits are a NaN in every precision.
      for (int word = 0; word < words; ++word) cell[word] = ~0U;
    }
  }
}

}  // namespace PascalTDMA::detail
