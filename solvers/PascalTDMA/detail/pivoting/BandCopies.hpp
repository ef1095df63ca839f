#pragma once

// The kernels that carry a user's rows to the band LU or to a SendOrder, and back.

#include <PascalTDMA/detail/channel/LineGather.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/kernels/EachRun.hpp>
#include <PascalTDMA/detail/pivoting/Bands.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

inline constexpr int copied_run = 4;

/// Right-hand sides in the order of a band's rows.
template <class Value>
struct BandRhs {
  BandShape shape;
  Lines<Value> cells;

  KOKKOS_FUNCTION Value* at(Index line, Index row) const {
    return cells.at(line, shape.place(row));
  }
};

template <class Coef>
struct MatrixToSend {
  KOKKOS_FUNCTION void set_row(Index matrix, Index row, const Coefficients<Coef>& given) const {
    *order.at(matrix, row) = given;
    // So that `check` names this rank, and not the line's owner.
    if (is_finite(given.a) && is_finite(given.b) && is_finite(given.c)) return;
    faults.raise(matrix, Fault::breakdown, {row, FaultPlace::in_run});
  }

  SendOrder<Coefficients<Coef>> order;
  FaultFlags faults;
};

/// `Sink` is Bands or a MatrixToSend.
template <class Coef, class Matrix, class Sink>
struct CopyMatrix {
  static constexpr int run_length = copied_run;

  KOKKOS_FUNCTION void operator()(Index index, const Run& run) const {
    Row<Coef, Coef> rows[run_length];
    matrix.read(to_line(index), run, rows);
    if (matrix.is_pinned(to_line(index), run.first)) rows[0].b = pinned_diagonal<Coef>();
    PASCALTDMA_UNROLL
    for (int k = 0; k < run_length; ++k) {
      if (run.has(k)) sink.set_row(index, run.first + k, {rows[k].a, rows[k].b, rows[k].c});
    }
  }

  Matrix matrix;
  LineMap to_line;
  Sink sink;
};

/// `Copy` is a BandRhs or a SendOrder.
template <class Value, class Cell, class Copy>
struct ReadRhs {
  static constexpr int run_length = copied_run;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    Cell d[run_length] = {};
    fields.rhs.template read<run_length>(line, run, [&](int k, const Cell& cell) { d[k] = cell; });
    for (int k = 0; k < run_length; ++k) {
      if (!run.has(k)) continue;
      const Index row = run.first + k;
      const auto value = complete_rhs<Value>(d[k], row == 0 && pinned.at(line, 0));
      *copy.at(line, row) = value;
      faults.require_finite(line, value, {row, FaultPlace::in_run});
    }
  }

  Fields<Cell> fields;
  Stored<bool> pinned;
  FaultFlags faults;
  Copy copy;
};

template <class Value, class Cell, class Copy>
struct WriteSolution {
  static constexpr int run_length = copied_run;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    Cell x[run_length] = {};
    for (int k = 0; k < run_length; ++k) {
      if (!run.has(k)) continue;
      const Value solution = *copy.at(line, run.first + k);
      x[k] = convert<Cell>(solution);
      // Anything else has been flagged for its own cause.
      if (sizeof(Cell) < sizeof(Value) && is_finite(solution)) {
        faults.require_finite(line, x[k], {run.first + k, FaultPlace::at_close});
      }
    }
    fields.output.store(line, run, x);
  }

  Fields<Cell> fields;
  FaultFlags faults;
  Copy copy;
};

template <class Value, class Space, class Cell, class Copy>
void read_rhs(const Space& exec, const Fields<Cell>& fields, const Stored<bool>& pinned,
              const FaultFlags& faults, const Copy& copy) {
  for_each_run("PascalTDMA::read right-hand sides", exec, fields.lines, fields.length,
               fields.rows_are_fastest, ReadRhs<Value, Cell, Copy>{fields, pinned, faults, copy});
}

template <class Value, class Space, class Cell, class Copy>
void write_solution(const Space& exec, const Copy& copy, const FaultFlags& faults,
                    const Fields<Cell>& fields) {
  for_each_run("PascalTDMA::write solution", exec, fields.lines, fields.length,
               fields.rows_are_fastest, WriteSolution<Value, Cell, Copy>{fields, faults, copy});
}

}  // namespace PascalTDMA::detail
