#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void keep_pivot(Row<Coef, Value>& row,
                                            const PivotRow<Coef, Value>& pivot) {
  row = {pivot.a, row.b, pivot.c, pivot.d};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> kept_pivot(const Row<Coef, Value>& row) {
  return {row.a, row.c, row.d};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void keep_pivot(PackedSegment<Coef, Value>& segment,
                                            const PivotRow<Coef, Value>& pivot) {
  segment.first = pivot;
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> kept_pivot(
    const PackedSegment<Coef, Value>& segment) {
  return segment.first;
}

/// The rows in one thread's registers. Each gives way to its pivot row.
template <class System, int Length, bool Extended = is_extended<System>>
struct ThreadRun {
  using Coef = typename System::Coef;
  using Value = typename System::Value;

  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> reduce(const System& system, Index line,
                                                          Index first_row,
                                                          Growth<RealOf<Value>>& health) {
    if (count > 0) system.adjust(line, first_row, elements);
    Segment<Coef, Value> run = as_segment(elements[0]);
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) {
      if (k >= count) break;
      keep_pivot(elements[k - 1], merge(run, elements[k], health));
    }
    return run;
  }

  /// Fills x. The result is finite only if all of it is.
  KOKKOS_FORCEINLINE_FUNCTION Value finish(const System& /*system*/, Index /*line*/,
                                           Index /*first_row*/, const Ends<Value>& ends) {
    x[Length - 1] = ends.last;
    PASCALTDMA_UNROLL
    for (int k = Length - 1; k > 0; --k) {
      x[k - 1] =
          k < count ? back_substitute(kept_pivot(elements[k - 1]), ends.before, x[k]) : ends.last;
    }
    return x[0];
  }

  int count;
  typename System::Element elements[Length];
  Value x[Length];
};

/// Pivot rows in double would not fit where rows of floats do. So `finish` eliminates again; with
/// x_before known, a pivot row is only c and d.
template <class System, int Length>
struct ThreadRun<System, Length, true> {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;

  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> reduce(const System& system, Index line,
                                                          Index first_row,
                                                          Growth<RealOf<Value>>& health) const {
    const Coef shift = shift_of(system, line);
    Segment<Coef, Value> run = as_segment(first(system, line, first_row, shift));
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) {
      if (k >= count) break;
      merge(run, widened(k, shift), health);
    }
    return run;
  }

  KOKKOS_FORCEINLINE_FUNCTION Cell finish(const System& system, Index line, Index first_row,
                                          const Ends<Value>& ends) {
    const Coef shift = shift_of(system, line);
    PivotRow<Coef, Value> pivots[Length - 1];
    PivotRow<Coef, Value> previous{Coef(0), Coef(0), ends.before};
    PASCALTDMA_UNROLL
    for (int k = 0; k < Length - 1; ++k) {
      hide_value(elements[k]);
      const auto row = k == 0 ? first(system, line, first_row, shift) : widened(k, shift);
      pivots[k] = previous = divide_by_pivot(eliminate_before(row, previous));
    }
    Value after = ends.last;
    // Rounding can overflow in any row, and that spreads to no other.
    Cell witness = x[Length - 1] = convert<Cell>(after);
    PASCALTDMA_UNROLL
    for (int k = Length - 1; k > 0; --k) {
      if (k < count) after = back_substitute(pivots[k - 1], after);
      x[k - 1] = convert<Cell>(after);
      witness += RealOf<Cell>(0) * x[k - 1];
    }
    return witness;
  }

  int count;
  typename System::Element elements[Length];
  Cell x[Length];

 private:
  KOKKOS_FORCEINLINE_FUNCTION Coef shift_of(const System& system, Index line) const {
    return system.is_shifted && count > 0 ? convert<Coef>(system.shift.at(line, 0)) : Coef(0);
  }

  KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> widened(int k, const Coef& shift) const {
    const auto& row = elements[k];
    return {convert<Coef>(row.a), convert<Coef>(row.b) + shift, convert<Coef>(row.c),
            convert<Value>(row.d)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> first(const System& system, Index line,
                                                     Index first_row, const Coef& shift) const {
    const bool starts = system.starts_lines && first_row == 0 && count > 0;
    return starts ? system.first_row(line, widened(0, shift)) : widened(0, shift);
  }
};

}  // namespace PascalTDMA::detail
