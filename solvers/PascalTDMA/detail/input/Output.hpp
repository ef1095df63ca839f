#pragma once

// The right-hand side, and the sink of the solution.

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// cell = scale * solution + keep * cell
template <class Cell>
struct Blend {
  Cell scale = Cell(1);
  Cell keep = Cell(0);
  bool scales = false;       ///< whether it changes the solution at all
  bool accumulates = false;  ///< whether it reads the cell

  static Blend of(const Cell& scale, const Cell& keep) {
    return {scale, keep, keep != Cell(0) || scale != Cell(1), keep != Cell(0)};
  }

  /// `cell` must be 0 unless this accumulates.
  KOKKOS_FORCEINLINE_FUNCTION Cell operator()(const Cell& solution, const Cell& cell) const {
    return scale * solution + keep * cell;
  }
};

template <class Cell>
struct Output {
  Lines<Cell> cells;
  Blend<Cell> blend{};

  /// Touches only the rows of the run that `solved` has.
  template <int Most, class Rows>
  PASCALTDMA_DEVICE_INLINE void store(Index line, const Run& run, const Rows& solved,
                                      Cell (&x)[Most]) const {
    // A piece's loads come before its stores, or each would wait for the store before it.
    constexpr int piece = Most < 8 ? Most : 8;
    Cell* first = cells.at(line, run.first);
    const Index stride = run.step * cells.row_stride;
    PASCALTDMA_UNROLL
    for (int done = 0; done < Most; done += piece, first += piece * stride) {
      Cell* const part = x + done;
      const int count = run.count - done;
      if (blend.scales) {
        Cell kept[piece] = {};
        if (blend.accumulates) {
          for_each_cell<piece>(first, stride, count, [&](int k, const Cell& cell) {
            if (solved.has(done + k)) kept[k] = cell;
          });
        }
        PASCALTDMA_UNROLL
        for (int k = 0; k < piece; ++k) part[k] = blend(part[k], kept[k]);
      }
      for_each_cell<piece>(first, stride, count, [&](int k, Cell& cell) {
        if (solved.has(done + k)) store_once(cell, part[k]);
      });
    }
  }

  /// Starts to load the cells that `store` will read.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Index line, const Run& run) const {
    if (blend.accumulates) prefetch_rows(cells, line, run);
  }
};

/// This rank's rows of the right-hand side and of the solution.
template <class RhsArray>
struct Fields {
  using Rhs = RhsArray;
  using Cell = typename Rhs::Entry;

  Rhs rhs;
  Output<Cell> output;
  LineMap line_number;
  Index lines;
  Index length;
  bool rows_are_fastest;
};

template <class Rhs>
Fields<Rhs> fields_of(const Traversal& traversal, const Rhs& rhs,
                      const Output<typename Rhs::Entry>& output) {
  const Shape& shape = traversal.shape();
  return {.rhs = rhs,
          .output = output,
          .line_number = traversal.map(shape.line_number_strides()),
          .lines = shape.lines(),
          .length = shape.rows(),
          .rows_are_fastest = traversal.rows_are_fastest()};
}

}  // namespace PascalTDMA::detail
