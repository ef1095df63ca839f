#pragma once

// A pentadiagonal system on the GPU's schedule. See ThreadRuns.hpp.

#include "structured/FiveTable.hpp"
#include "structured/SegmentPass.hpp"

#include <PascalTDMA/detail/algebra/BandRows.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamKernel.hpp>
#include <PascalTDMA/detail/structured/StructuredSystem.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class CellType, class T>
struct FiveSystem : TabledSystem<CellType, T, five_table_runs> {
  using Word = T;
  using Cell = CellType;
  using Coef = Block<T, 2>;
  using Value = Pair<T>;
  using Reduced = void;

  static constexpr Index first_row = 0;

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_terms(Index line) const {
    this->operands[Operands::shift].prefetch(line, {0, 1});
    this->pinned.prefetch(line, {0, 1});
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, const Run& run, Cell (&x)[Most]) const {
    this->output.store(line, run, AllRows(), x);
  }
};

template <class Cell, class T>
struct PassOf<FiveSystem<Cell, T>> {
  using type = SegmentPass<T>;
};

/// In place of a branch for each row, past which the loads of a table could not start early.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pair<T> select_pair(bool condition, Pair<T> if_true,
                                                const Pair<T>& if_false) {
  if_true.at[0][0] = select(condition, if_true.at[0][0], if_false.at[0][0]);
  if_true.at[1][0] = select(condition, if_true.at[1][0], if_false.at[1][0]);
  return if_true;
}

/// Fills x from the run's Ends and pivot(k), and tells whether all of it is finite.
template <class Cell, int Length, class T, class Pivot>
KOKKOS_FORCEINLINE_FUNCTION bool finish_five(const Run& run, const BlockEnds<T, 2>& ends,
                                             const Pivot& pivot, Cell (&x)[Length]) {
  Growth<RealOf<Cell>> growth;
  Pair<T> after = ends.last;
  PASCALTDMA_UNROLL
  for (int k = Length - 1; k >= 0; --k) {
    if (k + 2 < Length)
      after = select_pair(run.has(k + 2), back_substitute(pivot(k), ends.before, after), after);
    round_to_cell(select(run.has(k + 1), after.at[0][0], after.at[1][0]), x[k], k, growth);
  }
  return growth.is_finite();
}

/// Each row gives way to its pivot row.
template <class System, int Length>
struct EliminateFiveRun {
  using T = typename System::Word;
  using Cell = typename System::Cell;

  static constexpr bool loads_in_turn = false;

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch(const System& system, Index line,
                                                   const Run& run) {
    PASCALTDMA_UNROLL
    for (int which = 0; which < Operands::count; ++which) {
      if (which != Operands::shift) system.operands[which].prefetch(line, run);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    const auto read = [&](int which, T FiveRow<T>::* entry) {
      system.operands[which].template read<Length>(
          line, run, [&](int k, const Cell& cell) { rows[k].*entry = convert<T>(cell); });
    };
    read(Operands::lower2, &FiveRow<T>::a2);
    read(Operands::lower, &FiveRow<T>::a);
    read(Operands::diagonal, &FiveRow<T>::b);
    read(Operands::upper, &FiveRow<T>::c);
    read(Operands::upper2, &FiveRow<T>::c2);
    read(Operands::rhs, &FiveRow<T>::d);
  }

  KOKKOS_FORCEINLINE_FUNCTION BlockSegment<T, 2> reduce(const System& system, Index line,
                                                        const Run& run,
                                                        RunGrowth<RealOf<T>>& growth) {
    const T shift = convert<T>(system.operands[Operands::shift].at(line, 0));
    PASCALTDMA_UNROLL
    for (int k = 0; k < Length; ++k) rows[k].b += shift;
    if (system.starts_line(run)) complete_start(system.ends.is_open, system.pins_first(line, run));
    if (system.ends_line(run))
      complete_end(system.ends.is_open, system.pins_last(line, run), run.count);
    BlockSegment<T, 2> segment = as_segment(rows[0], rows[1]);
    PASCALTDMA_UNROLL
    for (int k = 2; k < Length; ++k) {
      if (!run.has(k)) break;
      const auto [a2, a, c, c2, d] = merge(segment, rows[k], growth);
      growth.end_row(k - 2);
      rows[k - 2] = {a2, a, rows[k - 2].b, c, c2, d};
    }

    return segment;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& /*system*/, Index /*line*/, const Run& run,
                                          const BlockEnds<T, 2>& ends) {
    const auto pivot = [&](int k) {
      return FivePivot<T>{rows[k].a2, rows[k].a, rows[k].c, rows[k].c2, rows[k].d};
    };
    return finish_five(run, ends, pivot, x);
  }

  FiveRow<T> rows[Length];
  Cell x[Length];
  AllRows solved;

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void clear_if(bool condition, T& entry) {
    entry = select(condition, T(0), entry);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void pin_if(bool condition, FiveRow<T>& row) {
    clear_if(condition, row.a2);
    clear_if(condition, row.a);
    row.b = select(condition, T(1), row.b);
    clear_if(condition, row.c);
    clear_if(condition, row.c2);
    clear_if(condition, row.d);
  }

  KOKKOS_FORCEINLINE_FUNCTION void complete_start(bool is_open, bool pins) {
    clear_if(is_open, rows[0].a2);
    clear_if(is_open, rows[0].a);
    clear_if(is_open, rows[1].a2);
    pin_if(pins, rows[0]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void complete_end(bool is_open, bool pins, int count) {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Length; ++k) {
      clear_if(is_open && k + 1 >= count, rows[k].c);
      clear_if(is_open && k + 2 >= count, rows[k].c2);
    }
    if (!pins) return;
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) pin_if(k + 1 == count, rows[k]);
  }
};

/// With a FiveTable a thread keeps only right-hand sides.
template <class System, int Length>
struct SubstituteFiveRun {
  using T = typename System::Word;
  using Cell = typename System::Cell;

  static constexpr bool loads_in_turn = true;

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch(const System& system, Index line,
                                                   const Run& run) {
    system.operands[Operands::rhs].prefetch(line, run);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    system.operands[Operands::rhs].template read<Length>(
        line, run, [&](int k, const Cell& cell) { d[k] = convert<T>(cell); });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_word(const Visit& visit) {
    visit([](SubstituteFiveRun& own, int k) -> auto& { return own.d[k]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION BlockSegment<T, 2> reduce(const System& system, Index line,
                                                        const Run& run,
                                                        RunGrowth<RealOf<T>>& growth) {
    const auto steps = system.table.steps(index_of(run), Length);
    Pair<T> first(0);
    Pair<T> last;
    last.at[0][0] = select(system.pins_first(line, run), T(0), d[0]);
    last.at[1][0] = d[1];
    PASCALTDMA_UNROLL
    for (int k = 0; k + 2 < Length; ++k) {
      const FiveMultipliers<T> by = steps.template multipliers<T>(k);
      Pair<T> new_first = first;
      Pair<T> new_last = last;
      d[k] = by.template apply<0>(new_first, new_last, d[k + 2]);
      first = select_pair(run.has(k + 2), new_first, first);
      last = select_pair(run.has(k + 2), new_last, last);
    }
    if (system.pins_last(line, run)) last.at[1][0] = T(0);
    const auto& summary = system.table.summaries[index_of(run)];
    growth = summary.growth;
    growth.require_finite(last);
    BlockSegment<T, 2> segment = summary.segment;
    segment.first.d = first;
    segment.last.d = last;
    return segment;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& system, Index /*line*/, const Run& run,
                                          const BlockEnds<T, 2>& ends) {
    const auto steps = system.table.steps(index_of(run), Length);
    const auto pivot = [&](int k) { return steps.pivot(k, d[k]); };
    return finish_five(run, ends, pivot, x);
  }

  T d[Length];
  Cell x[Length];
  AllRows solved;

 private:
  /// The last run may start a row early.
  KOKKOS_FORCEINLINE_FUNCTION static Index index_of(const Run& run) {
    return (run.first + 1) / Length;
  }
};

template <Operation Which, class Cell, class T, int Length, TableScratch Scratch>
struct ThreadRunOf<Which, FiveSystem<Cell, T>, Length, Scratch> {
  using type = std::conditional_t<Which == Operation::substitute,
                                  SubstituteFiveRun<FiveSystem<Cell, T>, Length>,
                                  EliminateFiveRun<FiveSystem<Cell, T>, Length>>;
};

template <class Exec, class Cell, class T>
void run_five_on_teams(const Kernels<Exec>& kernels, const FiveSystem<Cell, T>& system,
                       const SegmentPass<T>& pass, const KernelChoice& choice) {
  const TeamLinks links = kernels.links(system.lines);
  if (choice.operation != Operation::substitute)
    return run_on_teams<Exec, Operation::eliminate>(kernels.exec, system, pass, choice, links);
  run_on_teams<Exec, Operation::substitute>(kernels.exec, system, pass, choice, links);
}

}  // namespace PascalTDMA::detail
