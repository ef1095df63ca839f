#pragma once

// The kernels that carry a user's rows to the band LU or to an SendOrder, and back.

#include <PascalTDMA/detail/channel/LineGather.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/pivoting/Bands.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

inline constexpr int copied_run = 4;

/// Calls work(line, Run) on all cells. Where rows are fastest, neighbouring threads still take a
/// few neighbouring lines, which lie side by side at the other end of the copy.
template <class Work>
struct EachRun {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index rest = lanes.into(item);
    const Index group = runs.into(rest);
    const Index line = group * lanes.value + (item - rest * lanes.value);
    const Index first = (rest - group * runs.value) * copied_run;
    if (line >= lines) return;
    work(line, Run{first, static_cast<int>(Kokkos::min(Index{copied_run}, rows - first))});
  }

  Index lines, rows;
  Divisor lanes, runs;
  Work work;
};

template <class Exec, class Work>
void for_each_run(const char* label, const Exec& exec, Index lines, Index rows,
                  bool rows_are_fastest, const Work& work) {
  if (lines == 0 || rows == 0) return;
  const Index lanes = rows_are_fastest && lines > 8 ? 8 : lines;
  const Index runs = divide_up(rows, copied_run);
  Kokkos::parallel_for(label, light_range(exec, round_up(lines, lanes) * runs),
                       EachRun<Work>{lines, rows, lanes, runs, work});
}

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
    *send_order.at(matrix, row) = given;
    // So that `check` names this rank, and not the line's owner.
    Growth<RealOf<Coef>> health;
    health.require_finite(given.a);
    health.require_finite(given.b);
    if (row != ignored_upper) health.require_finite(given.c);
    alarm.report(matrix, health);
  }

  SendOrder<Coefficients<Coef>> send_order;
  Index ignored_upper;
  FaultFlags alarm;
};

/// `Sink` is Bands or a MatrixToSend.
template <class Coef, class Matrix, class Sink>
struct CopyMatrix {
  KOKKOS_FUNCTION void operator()(Index index, const Run& run) const {
    Row<Coef, Coef> rows[copied_run] = {};
    load_for_pivoting(matrix, to_line(index), run, rows);
    PASCALTDMA_UNROLL
    for (int k = 0; k < copied_run; ++k) {
      if (run.has(k)) sink.set_row(index, run.first + k, {rows[k].a, rows[k].b, rows[k].c});
    }
  }

  Matrix matrix;
  LineMap to_line;
  Sink sink;
};

/// `Rhs` is BandRhs or an SendOrder.
template <class Cell, class Rhs>
struct ReadRhs {
  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    Cell d[copied_run] = {};
    fields.rhs.template read<copied_run>(line, run, [&](int k, const Cell& cell) { d[k] = cell; });
    if (run.first == 0 && pinned.at(line, 0)) d[0] = Cell(0);
    for (int k = 0; k < copied_run; ++k) {
      if (!run.has(k)) continue;
      *sides.at(line, run.first + k) = d[k];
      alarm.require_finite(line, d[k]);
    }
  }

  Fields<Cell> fields;
  Stored<bool> pinned;
  FaultFlags alarm;
  Rhs sides;
};

template <class Value, class Cell, class Rhs>
struct WriteSolution {
  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    Cell x[copied_run] = {};
    for (int k = 0; k < copied_run; ++k) {
      if (!run.has(k)) continue;
      const Value solution = *sides.at(line, run.first + k);
      x[k] = convert<Cell>(solution);
      // Anything else has been flagged for its own cause.
      if (sizeof(Cell) < sizeof(Value) && Kokkos::isfinite(magnitude(solution))) {
        alarm.require_finite(line, x[k]);
      }
    }
    fields.output.store(line, run, x);
  }

  Fields<Cell> fields;
  FaultFlags alarm;
  Rhs sides;
};

template <class Exec, class Cell, class Rhs>
void read_rhs(const Exec& exec, const Fields<Cell>& fields, const Stored<bool>& pinned,
              const FaultFlags& alarm, const Rhs& sides) {
  for_each_run("PascalTDMA::read sides", exec, fields.lines, fields.length, fields.rows_are_fastest,
               ReadRhs<Cell, Rhs>{fields, pinned, alarm, sides});
}

template <class Value, class Exec, class Cell, class Rhs>
void write_solution(const Exec& exec, const Rhs& sides, const FaultFlags& alarm,
                    const Fields<Cell>& fields) {
  for_each_run("PascalTDMA::write solution", exec, fields.lines, fields.length,
               fields.rows_are_fastest, WriteSolution<Value, Cell, Rhs>{fields, alarm, sides});
}

}  // namespace PascalTDMA::detail
