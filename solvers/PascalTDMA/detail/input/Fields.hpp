#pragma once

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// Where the solution goes: cell = scale * solution + keep * cell.
template <class Value>
struct Output {
  Lines<Value> cells;
  Value scale = Value(1);
  Value keep = Value(0);
  bool scales = false;
  bool accumulates = false;

  KOKKOS_FORCEINLINE_FUNCTION Value blend(const Value& solution, const Value* cell) const {
    if (accumulates) return scale * solution + keep * *cell;
    return scales ? scale * solution : solution;
  }

  template <int Most, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, const Rows& rows, Value (&x)[Most]) const {
    // Apart from the stores, or each load would wait for the store before it.
    if (scales) {
      for_each_row<Most>(cells, line, rows,
                         [&](int k, const Value& cell) { x[k] = blend(x[k], &cell); });
    }
    for_each_row<Most>(cells, line, rows, [&](int k, Value& cell) { store_once(cell, x[k]); });
  }
};

/// This rank's rows of the right-hand side and of the solution.
template <class Value>
struct Fields {
  Stored<Value> rhs;
  Output<Value> output;
  LineMap line_number;
  Index lines;
  Index length;
  bool rows_are_fastest;

  /// For a pass that only reduces, since the output stays where it is.
  void keep_rows(Index first, Index count) {
    rhs.skip_rows(first);
    length = count;
  }
};

template <class Value>
Fields<Value> fields_of(const Traversal& traversal, const Stored<Value>& rhs,
                        const Output<Value>& output) {
  const Shape& shape = traversal.shape();
  return {.rhs = rhs,
          .output = output,
          .line_number = traversal.map(shape.line_number_strides()),
          .lines = shape.lines(),
          .length = shape.rows(),
          .rows_are_fastest = traversal.rows_are_fastest()};
}

}  // namespace PascalTDMA::detail
