#pragma once

// The kernels that carry a user's rows to the band LU or to a SendOrder, and back.

#include <PascalTDMA/detail/channel/LineGather.hpp>
#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/input/Output.hpp>
#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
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
    read_rows(matrix, to_line(index), run, rows);
    const auto terms = matrix.template terms<Coef>(to_line(index), run);
    PASCALTDMA_UNROLL
    for (int k = 0; k < run_length; ++k) {
      const Coef diagonal = select(terms.role(k).pinned, pinned_diagonal<Coef>(), rows[k].b);
      if (run.has(k)) sink.set_row(index, run.first + k, {rows[k].a, diagonal, rows[k].c});
    }
  }

  Matrix matrix;
  LineMap to_line;
  Sink sink;
};

/// `Copy` is a BandRhs or a SendOrder.
template <class System, class Copy>
struct ReadRhs {
  using Cell = typename System::Cell;
  static constexpr int run_length = copied_run;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    Cell d[run_length] = {};
    system.rhs.template read<run_length>(line, run, [&](int k, const Cell& cell) { d[k] = cell; });
    const auto terms = system.matrix.template terms<typename System::Coef>(line, run);
    for (int k = 0; k < run_length; ++k) {
      if (!run.has(k)) continue;
      const Index row = run.first + k;
      const auto value = complete_rhs<typename System::Value>(d[k], terms.role(k).pinned);
      *copy.at(line, row) = value;
      faults.require_finite(line, value, {row, FaultPlace::in_run});
    }
  }

  System system;
  FaultFlags faults;
  Copy copy;
};

template <class System, class Copy>
struct WriteSolution {
  using Cell = typename System::Cell;
  using Value = typename System::Value;
  static constexpr int run_length = copied_run;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    Cell x[run_length] = {};
    for (int k = 0; k < run_length; ++k) {
      if (!run.has(k)) continue;
      const Value solution = *copy.at(line, run.first + k);
      x[k] = convert<Cell>(solution);
      // A solution that is not finite has been flagged for its own cause.
      if (!is_finite(x[k]))
        (is_finite(solution) ? faults : faults.inherited())
            .raise(line, Fault::breakdown, {run.first + k, FaultPlace::at_close});
    }
    system.store(line, run, x);
  }

  System system;
  FaultFlags faults;
  Copy copy;
};

template <class Space, class System, class Copy>
void copy_rhs(const Space& exec, const System& system, const FaultFlags& faults, const Copy& copy) {
  for_each_run("PascalTDMA::read right-hand sides", exec, system.lines, system.length,
               system.rows_are_fastest, ReadRhs<System, Copy>{system, faults, copy});
}

template <class Space, class System, class Copy>
void write_solution(const Space& exec, const Copy& copy, const FaultFlags& faults,
                    const System& system) {
  for_each_run("PascalTDMA::write solution", exec, system.lines, system.length,
               system.rows_are_fastest, WriteSolution<System, Copy>{system, faults, copy});
}

}  // namespace PascalTDMA::detail
