#pragma once

// What shift, pin and ends do to a row that a sweep has loaded.

#include <PascalTDMA/detail/algebra/BandRows.hpp>
#include <PascalTDMA/detail/algebra/RowSums.hpp>

namespace PascalTDMA::detail {

/// `Mask` is a bool, or one for each SIMD lane. The nearest diagonal comes first.
template <class Mask = bool, int Reach = 1>
struct RowRole {
  Mask ignores_lower[Reach] = {};
  Mask ignores_upper[Reach] = {};
  Mask pinned{};  ///< it reads x = 0, and so does a row outside a ragged line
};

/// Ignored entries may be signalling NaNs, so they go before any arithmetic or conversion.
template <class Coef, class Entry, class Mask>
KOKKOS_FORCEINLINE_FUNCTION Coef complete_entry(const Entry& entry, const Mask& ignored,
                                                const Mask& pinned) {
  return convert<Coef>(select(pinned, Entry(0), select(ignored, Entry(0), entry)));
}

template <class Coef, class Entry, class Mask>
KOKKOS_FORCEINLINE_FUNCTION Coef complete_diagonal(const Entry& entry, const Coef& shift,
                                                   const Mask& pinned) {
  return convert<Coef>(select(pinned, Entry(1), entry)) + select(pinned, Coef(0), shift);
}

template <class Value, class Cell, class Mask>
KOKKOS_FORCEINLINE_FUNCTION Value complete_rhs(const Cell& d, const Mask& pinned) {
  return convert<Value>(select(pinned, Cell(0), d));
}

template <class Value, class Coef, class Entry, class Cell, class Mask>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> complete(const Row<Entry, Cell>& row,
                                                      const Coef& shift,
                                                      const RowRole<Mask>& role) {
  return in_algebra<Value, Coef>({complete_entry<Coef>(row.a, role.ignores_lower[0], role.pinned),
                                  complete_diagonal(row.b, shift, role.pinned),
                                  complete_entry<Coef>(row.c, role.ignores_upper[0], role.pinned),
                                  complete_rhs<Unknown<Value>>(row.d, role.pinned)});
}

template <class T, class Cell, class Mask, int Reach>
KOKKOS_FORCEINLINE_FUNCTION BandRow<T, Reach> complete(const BandRow<Cell, Reach>& row,
                                                       const T& shift,
                                                       const RowRole<Mask, Reach>& role) {
  BandRow<T, Reach> own;
  PASCALTDMA_UNROLL_BY(8)
  for (int k = 0; k < Reach; ++k) {
    own.at[Reach - 1 - k] =
        complete_entry<T>(row.at[Reach - 1 - k], role.ignores_lower[k], role.pinned);
    own.at[Reach + 1 + k] =
        complete_entry<T>(row.at[Reach + 1 + k], role.ignores_upper[k], role.pinned);
  }
  own.at[Reach] = complete_diagonal(row.at[Reach], shift, role.pinned);
  own.d = complete_rhs<T>(row.d, role.pinned);
  return own;
}

}  // namespace PascalTDMA::detail
