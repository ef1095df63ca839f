#pragma once

// What the Operations on a GPU have in common.

#include <PascalTDMA/detail/algebra/RowSums.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class Cell, class Value>
KOKKOS_FORCEINLINE_FUNCTION void round_to_cell(const Value& value, Cell& cell, int k,
                                               Growth<RealOf<Cell>>& growth) {
  cell = convert<Cell>(value);
  // Anything that is not finite spreads to the first row, except an overflow in this rounding.
  if (k == 0 || sizeof(Cell) < sizeof(Value)) growth.require_finite(cell);
}

/// No other row of a run has been changed by its last.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void pin_last_row(Segment<Coef, Value>& run) {
  run.last = in_algebra<Value, Coef>({Coef(0), Coef(1), Coef(0), Unknown<Value>(0)});
}

/// Gives registers a value before only some paths set them, which would reserve them through the
/// whole kernel. A zero that the compiler knows of would be set again on every such path.
template <class T, int Count>
KOKKOS_FORCEINLINE_FUNCTION void reserve(T (&registers)[Count]) {
  PASCALTDMA_UNROLL
  for (int k = 0; k < Count; ++k) hide_value<RealOf<T>>(registers[k] = T(0));
}

}  // namespace PascalTDMA::detail
