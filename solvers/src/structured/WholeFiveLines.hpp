#pragma once

// Pentadiagonal lines that cannot be cut into Segments: with row swaps, or with a rank of one row.

#include "structured/FiveTable.hpp"

#include <PascalTDMA/detail/algebra/BandRows.hpp>
#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/input/Slabs.hpp>
#include <PascalTDMA/detail/pivoting/BandCopies.hpp>
#include <PascalTDMA/detail/pivoting/BandLU.hpp>
#include <PascalTDMA/detail/pivoting/BandLayout.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class T, class Cell>
KOKKOS_FUNCTION FiveRow<T> completed_row(const StructuredSystem<Cell>& system, Index line,
                                         Index row, const T& pinned) {
  FiveRow<T> own = completed_matrix_row(system, line, row, pinned);
  if (row != system.ends.pinned_row() || !system.is_pinned(line))
    own.d = convert<T>(system.operands[Operands::rhs].at(line, row));
  return own;
}

template <class Work>
struct EachCell {
  static constexpr int run_length = copied_run;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    for (int k = 0; k < run.count; ++k) work(first_line + line, run.first + k);
  }

  Work work;
  Index first_line;
};

template <class Space, class Cell, class Work>
void for_each_cell_of(const char* label, const Space& exec, const StructuredSystem<Cell>& system,
                      const Share& lines, const Work& work) {
  for_each_run(label, exec, lines.count, system.length, system.rows_are_fastest,
               EachCell<Work>{work, lines.first});
}

template <class Cell, class T>
struct SolveOneRow {
  KOKKOS_FUNCTION void operator()(Index line, Index row) const {
    const auto [a2, a, b, c, c2, d] = completed_row(system, line, row, T(1));
    const T sum = b + (a + c) + (a2 + c2);
    const auto x = convert<Cell>(reciprocal(sum) * d);
    faults.require_finite(line, sum, {0, FaultPlace::in_run});
    faults.require_finite(line, x, {0, FaultPlace::in_run});
    if (system.has_output()) system.store(line, row, 0, x);
  }

  StructuredSystem<Cell> system;
  FaultFlags faults;
};

template <class Cell, class T>
struct RowsToBands {
  KOKKOS_FUNCTION void operator()(Index line, Index row) const {
    const auto [a2, a, b, c, c2, d] = completed_row(system, line, row, pinned_diagonal<T>());
    bands.set_row(line, row, Kokkos::Array<T, 5>{a2, a, b, c, c2});
    *rhs.at(line, row) = d;
  }

  StructuredSystem<Cell> system;
  Bands<T> bands;
  BandRhs<T> rhs;
};

template <class Cell, class T>
struct RowsToSend {
  KOKKOS_FUNCTION void operator()(Index line, Index row) const {
    const FiveRow<T> own = *order.at(line, row) = completed_row(system, line, row, pinned);
    // So that `check` names this rank, and not the line's owner.
    const T entries[] = {own.a2, own.a, own.b, own.c, own.c2, own.d};
    for (const T& entry : entries) faults.require_finite(line, entry, {row, FaultPlace::in_run});
  }

  StructuredSystem<Cell> system;
  SendOrder<FiveRow<T>> order;
  FaultFlags faults;
  T pinned;
};

/// `Copy` is a BandRhs or a SendOrder.
template <class Cell, class Copy>
struct SolutionToCells {
  KOKKOS_FUNCTION void operator()(Index line, Index row) const {
    if (faults.head->is_stopped) return;
    const auto solution = *copy.at(line, row);
    const auto x = convert<Cell>(solution);
    // A solution that is not finite has been flagged for its own cause.
    if (!is_finite(x))
      (is_finite(solution) ? faults : faults.inherited())
          .raise(line, Fault::breakdown, {row, FaultPlace::at_close});
    system.store(line, row, 0, x);
  }

  StructuredSystem<Cell> system;
  Copy copy;
  FaultFlags faults;
};

template <class Space, class Cell, class Copy>
void write_five_solution(const Space& exec, const Copy& copy, const FaultFlags& faults,
                         const StructuredSystem<Cell>& system) {
  if (!system.has_output()) return;
  for_each_cell_of("PascalTDMA::write solution", exec, system, {0, system.lines},
                   SolutionToCells<Cell, Copy>{system, copy, faults});
}

template <class T, class Exec, class Cell>
void solve_five_pivoted(const PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                        const FaultFlags& faults) {
  using Space = typename Exec::execution_space;
  const Index lines = call.system.lines;
  const BandShape shape = band_shape(plan.distribution, runs_on_host<Space>);
  Arena storage(plan.structured->bands);
  const BandRhs<T> rhs{shape, Interleaved(lines, shape.rows, shape.lanes).take<T>(storage)};
  const Bands<T> bands(shape, lines, storage);
  for_each_slab(plan, call, [&](const StructuredSystem<Cell>& system, const Share& slab) {
    for_each_cell_of("PascalTDMA::copy matrix", plan.exec(), system, slab,
                     RowsToBands<Cell, T>{system, bands, rhs});
  });
  BandLU<Space, T>::factor(plan.exec(), bands);
  BandLU<Space, T>::solve(plan.exec(), bands, {lines, {.inner_stride = 1}, 0, faults}, rhs.cells,
                          1);
  write_five_solution(plan.exec(), rhs, faults, call.system);
}

/// Collective. solve(call, faults) takes the whole lines that this rank has gathered.
template <class T, class Exec, class Cell, class Solve>
void solve_five_gathered(const PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                         const Solve& solve) {
  using Memory = typename PlanState<Exec>::Memory;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the caller has tested it
  const auto& gather = *plan.structured->gather;
  const StructuredSystem<Cell>& own = call.system;
  const FaultFlags faults = plan.faults.flags(own.line_number);
  const bool pivots = plan.distribution.options.pivoting == Pivoting::partial;
  {
    const auto phase = plan.enter(Phase::reduce);
    for_each_slab(plan, call, [&](const StructuredSystem<Cell>& system, const Share& slab) {
      for_each_cell_of(
          "PascalTDMA::copy matrix", plan.exec(), system, slab,
          RowsToSend<Cell, T>{system,
                              gather.template send_order<FiveRow<T>>(own.line_number, own.lines),
                              faults, pivots ? pinned_diagonal<T>() : T(1)});
    });
  }
  gather.gather(sizeof(FiveRow<T>));

  const auto& solution = plan.structured->solution;
  if (solution.size() > 0) {
    const auto phase = plan.enter(Phase::reduced_solve);
    StructuredCall<T> whole{{}, call.traversal};
    StructuredSystem<T>& system = whole.system;
    system.lines = gather.owned().count;
    system.length = plan.distribution.all_rows;
    system.ends = LineEnds::of_whole(system.length, plan.distribution.options.cyclic);
    system.output.cells = {
        reinterpret_cast<T*>(solution.data()), {.inner_stride = 1}, system.lines};
    for (int word = 0; word < 6; ++word) {
      system.operands[word < 5 ? word : Operands::rhs].cells = {
          reinterpret_cast<const T*>(gather.whole()) + word, {.inner_stride = 6}, 6 * system.lines};
    }
    solve(whole, plan.faults.owner_flags(gather.owned().first));
    Kokkos::deep_copy(plan.exec(), Bytes<Memory>(gather.whole(), solution.size()), solution);
    plan.faults.spoil(plan.exec(), {gather.whole(), sizeof(T), gather.owned(), system.length});
  }
  gather.scatter(sizeof(T));
  const auto phase = plan.enter(Phase::reconstruct);
  write_five_solution(plan.exec(), gather.template send_order<T>(own.line_number, own.lines),
                      faults, own);
}

}  // namespace PascalTDMA::detail
