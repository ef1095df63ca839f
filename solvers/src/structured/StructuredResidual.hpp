#pragma once

#include "structured/WholeFiveLines.hpp"

#include <PascalTDMA/detail/diagnostics/Residual.hpp>
#include <PascalTDMA/detail/input/Slabs.hpp>

#include <Kokkos_Core.hpp>

#include <limits>
#include <optional>

namespace PascalTDMA::detail {

template <class Cell>
struct MeasureStructuredResidual {
  /// So that rounding here adds nothing to the residual of a float.
  using Wide = Widened<Cell>;
  static constexpr int run_length = 32;

  KOKKOS_FUNCTION void operator()(Index in_slab, const Run& run) const {
    const Index line = first_line + in_slab;
    ResidualMaxima own{};
    for (int k = 0; k < run.count; ++k) {
      for (int p = 0; p < system.components; ++p) measure(line, run.first + k, p, own);
    }
    raise_maxima(maxima[line], own);
  }

  KOKKOS_FUNCTION Wide unknown(Index line, Index row, int q) const {
    if (row >= 0 && row < system.length) return convert<Wide>(x.entry(q, 0).at(line, row));
    const Stored<Cell>& cells =
        row < 0 ? outside[-row - 1].before : outside[row - system.length].after;
    return convert<Wide>(cells.at(line + q * system.lines, 0));
  }

  KOKKOS_FUNCTION void measure(Index line, Index row, int p, ResidualMaxima& own) const {
    const bool is_pinned = row == system.ends.pinned_row() && system.is_pinned(line);
    const Wide value = unknown(line, row, p);
    Wide defect =
        is_pinned ? value : convert<Wide>(system.operands[Operands::rhs].entry(p, 0).at(line, row));
    double sum = 0;
    for (int offset = -reach; offset <= reach && !is_pinned; ++offset) {
      for (int q = 0; q < system.components && !system.ignores(row, offset); ++q) {
        auto entry =
            convert<Wide>(system.operands[Operands::diagonal + offset].entry(p, q).at(line, row));
        if (offset == 0) entry += convert<Wide>(system.operands[Operands::shift].at(line, 0));
        defect -= entry * unknown(line, row + offset, q);
        sum += Kokkos::abs(entry);
      }
    }
    if (!is_finite(defect)) {
      own.not_finite = 1;
      return;
    }
    own.solution = larger(Kokkos::abs(value), own.solution);
    own.matrix = larger(sum, own.matrix);
    double& largest = is_pinned ? own.pinned : own.defect;
    largest = larger(Kokkos::abs(defect), largest);
  }

  StructuredSystem<Cell> system;
  Operand<Cell> x;
  Kokkos::Array<OutsideRows<Cell>, 2> outside;  ///< one and two rows away
  int reach;
  Index first_line;
  ResidualMaxima* maxima;
};

/// Collective. Lines are in the order of their numbers.
template <class Exec, class Cell>
double worst_structured_residual(PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                                 const Operand<Cell>& x) {
  const StructuredSystem<Cell>& system = call.system;
  plan.faults.require_no_stop(plan.exec(), plan.comm);
  agree_on(MatrixForm{{}, false, {.pins_last = system.ends.pins_last}}, plan.distribution.shape,
           plan.comm);
  // To the exchange, each component is a line.
  Distribution components = plan.distribution;
  components.shape = components.field;
  const int reach = components.has_blocks() ? 1 : 2;
  Workspace workspace(plan.exec());
  using Swap = RowSwap<typename Exec::execution_space>;
  const Swap nearest(workspace, components, plan.comm, sizeof(Cell));
  std::optional<Swap> second;
  if (reach > 1) second.emplace(workspace, components, plan.comm, sizeof(Cell));
  const LineMaxima<Exec, ResidualMaxima> maxima(plan, workspace);
  plan.comm.together([&] { workspace.require_all_taken(); });
  if (system.lines == 0) return 0;

  const LineMap in_order{.inner_stride = 1};
  const OperandEntries<Cell> cells{x, system.lines, system.components};
  Kokkos::Array<OutsideRows<Cell>, 2> outside{nearest.template swap<Cell>(cells, cells, in_order)};
  if (second && system.length > 0) {
    // A rank of one row passes on what it has just got.
    Stored<Cell> for_before = outside[0].after;
    Stored<Cell> for_after = outside[0].before;
    if (system.length > 1) {
      for_before = {{x.cells.at(0, 1), x.cells.line_offset}};
      for_after = {{x.cells.at(0, system.length - 2), x.cells.line_offset}};
    }
    outside[1] = second->template swap<Cell>(for_before, for_after, in_order);
  }
  for_each_slab(plan, call, [&](const StructuredSystem<Cell>& slab, const Share& lines) {
    for_each_run(
        "PascalTDMA::residual", plan.exec(), lines.count, slab.length, false,
        MeasureStructuredResidual<Cell>{slab, x, outside, reach, lines.first, maxima.on_device()});
  });
  using Limits = std::numeric_limits<RealOf<Cell>>;
  return worst_of(maxima.combine(), Limits::epsilon(), Limits::min());
}

}  // namespace PascalTDMA::detail
