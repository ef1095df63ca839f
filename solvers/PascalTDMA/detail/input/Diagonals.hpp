#pragma once

// The two kinds of diagonal that kernels read. Each offers `from(line, row)`, a cursor whose [k] is
// the entry k rows further on.

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <Kokkos_Core.hpp>

#include <utility>

namespace PascalTDMA::detail {

/// `count` consecutive rows.
struct Run {
  static constexpr int step = 1;
  Index first;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const { return k < count; }
};

/// Calls visit(k, cell) for those of the first Most rows that `rows` has. k is a constant once this
/// is unrolled, so arrays that it indexes stay in registers.
template <int Most, class T, class Rows, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Lines<T>& cells, Index line, const Rows& rows,
                                              const Visit& visit) {
  T* cell = cells.at(line, rows.first);
  const Index stride = rows.step * cells.row_stride;
  if (!rows.has(0) || !rows.has(Most - 1)) {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k, cell += stride) {
      if (rows.has(k)) visit(k, *cell);
    }
  } else if (stride == 1) {
    visit_contiguous<Most>(cell, visit);
  } else {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k, cell += stride) visit(k, *cell);
  }
}

/// A View of any rank and layout, or a number. They share one type, and so one compiled kernel.
template <class T>
struct Stored {
  using Entry = T;

  Lines<const T> cells;  ///< without data for a number
  T number{};

  struct Cursor {
    const T* first;
    Index stride;

    KOKKOS_FORCEINLINE_FUNCTION T operator[](Index k) const { return first[k * stride]; }
  };

  KOKKOS_FORCEINLINE_FUNCTION bool is_number() const { return cells.data == nullptr; }

  void skip_rows(Index count) {
    if (!is_number()) cells.data += count * cells.row_stride;
  }

  /// Host only for a number, whose cursor points into this object.
  KOKKOS_FORCEINLINE_FUNCTION Cursor from(Index line, Index row) const {
    return {is_number() ? &number : cells.at(line, row), cells.row_stride};
  }

  KOKKOS_FORCEINLINE_FUNCTION T at(Index line, Index row) const {
    return is_number() ? number : *cells.at(line, row);
  }

  /// Calls take(k, entry) for each k below Most. Past the run's end the entries mean nothing.
  template <int Most, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(Index line, const Run& rows, const Take& take) const {
    if (is_number() || !rows.has(Most - 1)) {
      PASCALTDMA_UNROLL
      for (int k = 0; k < Most; ++k) take(k, number);
    }
    if (!is_number()) for_each_row<Most>(cells, line, rows, take);
  }
};

/// A user's callable of the field's own `Rank` indices.
template <class T, class Function, int Rank>
struct Computed {
  using Entry = T;

  Function function;
  Kokkos::Array<Index, Rank> place_strides;
  Kokkos::Array<Index, Rank> extents;
  int axis;
  Index ignored_row;  ///< an open line's first lower or last upper, where it may be undefined
  Index first_row = 0;

  void skip_rows(Index count) { first_row += count; }

  struct Cursor {
    const Computed* diagonal;
    Kokkos::Array<Index, Rank> indices;
    Index row;

    KOKKOS_FORCEINLINE_FUNCTION T operator[](Index k) const {
      if (row + k == diagonal->ignored_row) return T(0);
      return call(row + k, std::make_integer_sequence<int, Rank>());
    }

    template <int... Dimension>
    KOKKOS_FORCEINLINE_FUNCTION T call(Index at_row,
                                       std::integer_sequence<int, Dimension...> /*unused*/) const {
      return convert<T>(
          diagonal->function((Dimension == diagonal->axis ? at_row : indices[Dimension])...));
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Cursor from(Index line, Index row) const {
    Cursor cursor{this, {}, first_row + row};
    PASCALTDMA_UNROLL
    for (int dimension = 0; dimension < Rank; ++dimension) {
      if (dimension == axis) continue;
      cursor.indices[dimension] =
          Rank == 2 ? line : line / place_strides[dimension] % extents[dimension];
    }
    return cursor;
  }

  template <int Most, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(Index line, const Run& rows, const Take& take) const {
    const Cursor cursor = from(line, rows.first);
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k) take(k, rows.has(k) ? cursor[k] : T(0));
  }
};

}  // namespace PascalTDMA::detail
