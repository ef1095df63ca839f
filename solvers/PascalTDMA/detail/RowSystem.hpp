#pragma once

#include <PascalTDMA/detail/CompilerHints.hpp>
#include <PascalTDMA/detail/Diagonals.hpp>
#include <PascalTDMA/detail/Elimination.hpp>
#include <PascalTDMA/detail/Lines.hpp>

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
};

/// This rank's rows of the user's problem. The defaults cover every matrix of Views and numbers.
template <class CoefType, class ValueType, class Lower = Stored<CoefType>,
          class Diagonal = Stored<CoefType>, class Upper = Stored<CoefType>,
          class Shift = Stored<CoefType>>
struct RowSystem {
  using Coef = CoefType;
  using Value = ValueType;
  using Element = Row<Coef, Value>;

  Lower lower;
  Diagonal diagonal;
  Upper upper;
  Shift shift;
  Stored<bool> pinned;
  Stored<Value> rhs;
  Output<Value> output;
  LineMap line_number;
  Index lines;
  Index length;
  bool rows_are_fastest;
  bool is_shifted;
  bool starts_lines;  ///< whether row 0 here is the first of the whole line
  bool cyclic;

  /// The first row of a whole line, as it is solved.
  KOKKOS_FORCEINLINE_FUNCTION Element first_row(Index line, const Element& given) const {
    if (pinned.at(line, 0)) return {Coef(0), Coef(1), Coef(0), Value(0)};
    return {cyclic ? given.a : Coef(0), given.b, given.c, given.d};
  }

  /// Starts the loads of a run and uses none of them, so that all are in flight together.
  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, Index row, int count,
                                        Element (&run)[Most]) const {
    lower.template read<Most>(line, row, count, [&](int k, const auto& a) { run[k].a = a; });
    diagonal.template read<Most>(line, row, count, [&](int k, const auto& b) { run[k].b = b; });
    upper.template read<Most>(line, row, count, [&](int k, const auto& c) { run[k].c = c; });
    for_each_row<Most>(rhs.cells, line, row, count, [&](int k, const Value& d) { run[k].d = d; });
  }

  /// Completes a loaded run.
  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void adjust(Index line, Index row, Element (&run)[Most]) const {
    if (is_shifted) {
      const Coef lambda = shift.at(line, 0);
      PASCALTDMA_UNROLL
      for (int k = 0; k < Most; ++k) run[k].b += lambda;
    }
    if (starts_lines && row == 0) run[0] = first_row(line, run[0]);
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, Index row, int count, const Value& /*before*/,
                                         Value (&x)[Most]) const {
    // Apart from the stores, or each load would wait for the store before it.
    if (output.scales) {
      for_each_row<Most>(output.cells, line, row, count,
                         [&](int k, const Value& cell) { x[k] = output.blend(x[k], &cell); });
    }
    for_each_row<Most>(output.cells, line, row, count, [&](int k, Value& cell) { cell = x[k]; });
  }
};

}  // namespace PascalTDMA::detail
