#pragma once

// The members of StructuredSolver.

#include "structured/SegmentLevels.hpp"
#include "structured/StructuredResidual.hpp"
#include "structured/StructuredSweeps.hpp"
#include "structured/WholeFiveLines.hpp"

#include <PascalTDMA/detail/structured/StructuredSolver.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace PascalTDMA::detail {

/// Whole lines, of which the call has some. Without an output it only flags those that fail.
template <class Exec, class Cell, class T>
void solve_whole_lines(const PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                       const FaultFlags& faults) {
  if constexpr (has_band_lu) {
    if (plan.distribution.options.pivoting == Pivoting::partial)
      return solve_five_pivoted<T>(plan, call, faults);
  }
  if (call.system.length == 1 && !plan.distribution.has_blocks()) {
    return for_each_slab(plan, call, [&](const StructuredSystem<Cell>& system, const Share& slab) {
      for_each_cell_of("PascalTDMA::solve lines of one row", plan.exec(), system, slab,
                       SolveOneRow<Cell, T>{system, faults});
    });
  }
  const bool writes = call.system.has_output();
  const StructuredSweeps<Exec, Cell, T> sweeps(plan, call, true);
  if (sweeps.is_one_launch()) return sweeps.run(writes ? Step::whole : Step::inspect, faults);
  sweeps.run(Step::reduce, faults);
  SegmentLevels<Exec, T>(plan, sweeps.records().m).solve(sweeps.records(), faults);
  if (writes) sweeps.run(Step::reconstruct, faults);
}

/// The five steps of PaScaL_TDMA.
template <class Exec, class Cell, class T>
void solve_by_segments(const PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                       const std::function<Agreement()>& agree) {
  const StructuredSystem<Cell>& system = call.system;
  const FaultFlags faults = plan.faults.flags(system.line_number);
  SegmentRecords<T> records{.m = plan.distribution.has_blocks() ? system.components : 2};
  std::optional<StructuredSweeps<Exec, Cell, T>> sweeps;
  if (system.lines > 0 && system.length > 0) {
    const auto phase = plan.enter(Phase::reduce);
    sweeps.emplace(plan, call, false).run(Step::reduce, faults);
    records = sweeps->records();
  }
  if (!SegmentLevels<Exec, T>(plan, records.m)
           .solve_across_ranks(records, faults, system.line_number, agree))
    return;
  const auto phase = plan.enter(Phase::reconstruct);
  if (sweeps && system.has_output()) sweeps->run(Step::reconstruct, faults);
}

/// Across ranks it calls `agree` before anything is sent.
template <class Exec, class Cell, class T>
void sweep_structured(PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                      const std::function<Agreement()>& agree) {
  const StructuredSystem<Cell>& system = call.system;
  if (plan.distribution.exchanges) plan.last_exchange = plan.distribution.route;
  if (plan.structured->gather) {
    if (agree() == Agreement::stop) return;
    solve_five_gathered<T>(plan, call,
                           [&](const StructuredCall<T>& whole, const FaultFlags& faults) {
                             solve_whole_lines<Exec, T, T>(plan, whole, faults);
                           });
  } else if (plan.exchange) {
    solve_by_segments<Exec, Cell, T>(plan, call, agree);
  } else if (system.lines > 0 && system.length > 0) {
    const auto phase = plan.enter(Phase::local_solve);
    solve_whole_lines<Exec, Cell, T>(plan, call, plan.faults.flags(system.line_number));
  }
}

/// A copy of the matrix, with a line's place as in the plan's own Traversal.
template <class Exec, class Cell, class T>
struct StructuredSnapshot final : StructuredFactors<Exec, Cell> {
  StructuredSnapshot(const StructuredSystem<Cell>& copy, const PerDimension& strides)
      : matrix(copy), place_strides(strides) {}

  void solve(PlanState<Exec>& plan, const FactorsOf<Exec>& factors,
             StructuredCall<Cell> call) const override {
    factors.order->before_read(plan.instance);
    const LineMap places = call.traversal.map(place_strides);
    const auto reorder = [&](auto array) {
      const Index stride = array.cells.line_offset.inner_stride;
      if (stride != 0) array.cells.line_offset = places.times(stride);
      return array;
    };
    for (int which = 0; which < Operands::rhs; ++which)
      call.system.operands[which] = reorder(matrix.operands[which]);
    call.system.pinned = reorder(matrix.pinned);
    call.system.pins_zero_shift = matrix.pins_zero_shift;
    call.system.ends = matrix.ends;
    StructuredSolver<Exec, Cell, T>::solve(plan, call, factors.identity);
  }

  StructuredSystem<Cell> matrix;
  PerDimension place_strides;
};

template <class Exec, class Cell, class T>
void StructuredSolver<Exec, Cell, T>::solve(PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                                            Index factors) {
  const SolveKind kind{false, factors, {.pins_last = call.system.ends.pins_last}};
  if (plan.agrees_in_queue) open_in_queue(plan, kind);
  sweep_structured<Exec, Cell, T>(plan, call, [&] { return agree_on_solve(plan, kind, false); });
  const StructuredSystem<Cell>& system = call.system;
  plan.faults.end_solve(plan.exec(), SolvedCells<Cell>{system.output.cells,
                                                       system.line_number,
                                                       system.lines,
                                                       system.ends,
                                                       {},
                                                       system.components,
                                                       system.component_stride});
}

template <class Exec, class Cell, class T>
void StructuredSolver<Exec, Cell, T>::factor(PlanState<Exec>& plan, StructuredCall<Cell> call,
                                             FactorsOf<Exec>& factors) {
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::factor");
  const Index lines = call.system.lines;
  agree_on(MatrixForm{{}, false, {.pins_last = call.system.ends.pins_last}},
           plan.distribution.shape, plan.comm);
  for (int which = 0; which < Operands::rhs; ++which) {
    const Operand<Cell>& operand = call.system.operands[which];
    if (operand.is_number()) continue;
    const OperandEntries<Cell> entries{operand, std::max<Index>(lines, 1), call.system.components};
    call.fillers[which] = {fill_with<Cell>(plan.exec(), entries),
                           operand.cells.line_offset.is_constant()};
  }
  ArrayCopy marks;
  marks.rows = 1;
  marks.to_line = {.inner_stride = 1};
  if (!call.system.pinned.is_number())
    marks.lines = call.system.pinned.cells.line_offset.is_constant() ? 1 : lines;
  factors.distribution = plan.distribution;
  factors.identity = new_factor_identity(plan.comm);
  plan.comm.together([&] {
    factors.make_room(plan.instance,
                      filled_bytes(call, lines) + Arena::bytes_for<Mark>(marks.lines));
  });

  Arena storage(factors.storage);
  StructuredSystem<Cell> matrix = filled(call, {0, lines}, storage);
  if (marks.lines > 0) {
    Mark* const copy = storage.take<Mark>(marks.lines);
    copy_array(plan.exec(), call.system.pinned, marks, copy);
    matrix.pinned.cells = {copy, {.inner_stride = marks.lines > 1 ? 1 : 0}};
  }
  factors.structured = std::shared_ptr<const StructuredFactors<Exec, Cell>>(
      std::make_shared<StructuredSnapshot<Exec, Cell, T>>(matrix, call.traversal.place_strides()));
  plan.end_stop();
  sweep_structured<Exec, Cell, T>(plan, {matrix, call.traversal}, [] { return Agreement::go_on; });
  plan.faults.forget_solve(plan.exec());
}

template <class Exec, class Cell, class T>
double StructuredSolver<Exec, Cell, T>::residual(PlanState<Exec>& plan,
                                                 const StructuredCall<Cell>& call,
                                                 const Operand<Cell>& x) {
  return worst_structured_residual(plan, call, x);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and types
#define PASCALTDMA_SOLVERS(Exec, Narrow, Wide)          \
  template struct StructuredSolver<Exec, Narrow, Wide>; \
  template struct StructuredSolver<Exec, Kokkos::complex<Narrow>, Kokkos::complex<Wide>>;

#define PASCALTDMA_WHOLE_LINES(linkage, Exec, Real)                                            \
  linkage template void solve_whole_lines<Exec, Real, Real>(                                   \
      const PlanState<Exec>&, const StructuredCall<Real>&, const FaultFlags&);                 \
  linkage template void solve_whole_lines<Exec, Kokkos::complex<Real>, Kokkos::complex<Real>>( \
      const PlanState<Exec>&, const StructuredCall<Kokkos::complex<Real>>&, const FaultFlags&);
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace PascalTDMA::detail
