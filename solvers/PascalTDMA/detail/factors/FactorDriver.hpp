#pragma once

#include <PascalTDMA/detail/distributed/NeighbourSolve.hpp>
#include <PascalTDMA/detail/factors/FactorKernels.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/input/RowSystem.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <Kokkos_Core.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// Collective. The rows of this rank's windows, or 0 unless those of all ranks decay.
template <class Value, class Exec, class Matrix>
Index decaying_window(const PlanState<Exec>& plan, const Matrix& matrix, const Traversal& traversal,
                      const MatrixForm& form) {
  if (!plan.distribution.tries_neighbours()) return 0;
  const Shape& shape = traversal.shape();
  std::optional<Index> window = 0;
  if (shape.lines() > 0 && shape.rows() > 0) {
    using System = RowSystem<Matrix, Value>;
    const Fields<typename System::Cell> zeros{
        .rhs = {},
        .output = {},
        .line_number = traversal.map(shape.line_number_strides()),
        .lines = form.varies.none() ? 1 : shape.lines(),
        .length = shape.rows(),
        .rows_are_fastest = traversal.rows_are_fastest()};
    const System system{matrix, zeros};
    plan.with_kernels(
        [&](const auto& kernels) { window = NeighbourSolve(plan, kernels, system).reduce(); });
  }
  return plan.comm.minimum(window ? 1 : 0) == 1 ? window.value_or(0) : 0;
}

/// Collective.
template <class Coef, class Value, class Exec>
void prepare(const PlanState<Exec>& plan, const MatrixForm& form, Index window,
             FactorState<Exec>& factors) {
  plan.comm.together([&] {
    factors.layout =
        FactorLayout(plan.distribution, plan.exchange ? plan.exchange->route() : Rounds(), form,
                     plan.template table_style<Value>(sizeof(Coef)), window);
    factors.make_room(plan.exec, factors.layout.words * sizeof(Coef));
  });
}

/// The one exchange of matrix entries. Each rank then factors the reduced systems that it owns.
template <class Coef, class Exec>
void factor_across_ranks(const PlanState<Exec>& plan, const RoundExchange<Exec>& exchange,
                         const FactorState<Exec>& factors) {
  using Record = PackedSegment<Coef, Coef>;
  const FactorLayout& layout = factors.layout;
  const Index matrices = layout.rows.layout.matrices;
  const Ending whole = whole_ending(plan.distribution.options.cyclic);
  const auto pack = [&](const TablePlace& place, const LineMap& record_to_matrix, int round) {
    const Index held = exchange.route()[round].held.count;
    const FactorTable<Coef> table{factors.template words<Coef>() + place.first_word, place.layout,
                                  record_to_matrix};
    pack_roots(plan.exec, table, reinterpret_cast<Record*>(exchange.held(round)),
               layout.replicated ? std::min(matrices, held) : held);
  };

  if (exchange.rounds() > 0) pack(layout.rows, layout.sent_to_matrix, 0);
  for (int round = 0; round < exchange.rounds(); ++round) {
    const Round& step = exchange.route()[round];
    {
      const auto phase = plan.enter(Phase::exchange);
      const Round sent = layout.replicated ? sharing(step, matrices) : step;
      exchange.collect_requests(round, sent, sizeof(Record));
      exchange.deliver_requests(round, sent, sizeof(Record));
    }
    if (step.owned_records() == 0) continue;
    const FactorTable<Coef> table = layout.rounds[round].in(factors.template words<Coef>());
    for_each_matrix(
        "PascalTDMA::unpack factors", plan.exec, table.layout, step.holders(),
        UnpackRoot<Coef>{table, reinterpret_cast<const Record*>(exchange.owned_requests(round))});
    factor_tree(plan.exec, table);
    const bool is_last = round + 1 == exchange.rounds();
    if (!is_last) pack(layout.rounds[round], {.inner_stride = 1}, round + 1);
    close_factors(plan.exec, table, is_last ? whole : Ending::packed, step.owned.count,
                  plan.faults.owner_alarm(step.owned.first));
  }
}

/// Collective. `matrix` is in the plan's own Traversal.
template <class Value, class Exec, class Matrix>
void factor_matrix(PlanState<Exec>& plan, const Matrix& matrix, FactorState<Exec>& factors) {
  using Coef = InPrecisionOf<Value, typename Matrix::Entry>;
  const Shape& shape = plan.distribution.shape;
  const Traversal traversal(shape, plan.distribution.strides);
  const MatrixForm form = agree_on(form_of(matrix, traversal), shape, plan.comm);
  prepare<Coef, Value>(plan, form, decaying_window<Value>(plan, matrix, traversal, form), factors);

  const FactorLayout& layout = factors.layout;
  const auto factor_part = [&](const TablePlace& place, Index first_row, Index rows) {
    factor_rows<factored_run<Value>>(plan.exec, matrix.from_row(first_row), rows,
                                     layout.matrix_to_line,
                                     factors.template table<Coef>(place, traversal));
  };
  const auto close = [&](const TablePlace& place, Ending ending) {
    close_factors(plan.exec, factors.template table<Coef>(place, traversal), ending, shape.lines(),
                  plan.faults.alarm(traversal.map(shape.line_number_strides())));
  };
  factor_part(layout.rows, 0, shape.rows());
  if (plan.exchange) factor_across_ranks<Coef>(plan, *plan.exchange, factors);
  if (shape.rows() == 0) return;
  close(layout.rows, plan.exchange ? Ending::packed : whole_ending(matrix.cyclic));

  if (layout.window == 0 || layout.window == shape.rows()) return;
  factor_part(layout.head, 0, layout.window);
  factor_part(layout.tail, shape.rows() - layout.window, layout.window);
  close(layout.head, Ending::packed);
  close(layout.tail, Ending::packed);
}

}  // namespace PascalTDMA::detail
