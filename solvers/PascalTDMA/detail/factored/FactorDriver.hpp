#pragma once

#include <PascalTDMA/detail/PlanState.hpp>
#include <PascalTDMA/detail/RowSystem.hpp>
#include <PascalTDMA/detail/factored/FactorKernels.hpp>
#include <PascalTDMA/detail/factored/FactorState.hpp>
#include <PascalTDMA/detail/ranks/NeighbourSolve.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// Whether the first line and the one at `place` read different entries.
template <class T>
bool differs_at(const Stored<T>& array, Index place) {
  return array.cells.line_offset(place) != 0;
}

template <class T, class Function, int Rank>
bool differs_at(const Computed<T, Function, Rank>& /*diagonal*/, Index /*place*/) {
  return true;
}

template <class Matrix>
MatrixForm form_of(const Matrix& matrix, const Traversal& traversal) {
  const Shape& shape = traversal.shape();
  MatrixForm form{.varies = {}, .complex = Complex<typename Matrix::Coef>};
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    if (dimension == shape.axis() || shape.extent(dimension) <= 1) continue;
    const Index place = traversal.place_strides()[dimension];
    form.varies[dimension] = differs_at(matrix.lower, place) ||
                             differs_at(matrix.diagonal, place) ||
                             differs_at(matrix.upper, place) || differs_at(matrix.shift, place) ||
                             differs_at(matrix.pinned, place);
  }
  return form;
}

/// Collective. The rows of this rank's windows, or 0 unless those of all ranks decay.
template <class Scalar, class Exec, class Matrix>
Index decaying_window(const PlanState<Scalar, Exec>& plan, const Matrix& matrix,
                      const Traversal& traversal, const MatrixForm& form) {
  if (!plan.distribution.tries_neighbours()) return 0;
  const Shape& shape = traversal.shape();
  std::optional<Index> window = 0;
  if (shape.lines() > 0 && shape.rows() > 0) {
    const Fields<Scalar> zeros{.rhs = {},
                               .output = {},
                               .line_number = traversal.map(shape.line_number_strides()),
                               .lines = form.varies.none() ? 1 : shape.lines(),
                               .length = shape.rows(),
                               .rows_are_fastest = traversal.rows_are_fastest()};
    const RowSystem<Matrix, Scalar> system{matrix, zeros};
    plan.with_kernels(
        [&](const auto& kernels) { window = NeighbourSolve(plan, kernels, system).reduce(); });
  }
  return plan.comm.minimum(window ? 1 : 0) == 1 ? window.value_or(0) : 0;
}

/// Collective. Keeps the storage if it has the right size.
template <class Coef, class Scalar, class Exec>
void prepare(const PlanState<Scalar, Exec>& plan, const MatrixForm& form, Index window,
             FactorState<Exec>& factors) {
  plan.comm.together([&] {
    factors.distribution = plan.distribution;
    factors.complex = form.complex;
    factors.layout =
        FactorLayout(plan.distribution, plan.exchange ? plan.exchange->route() : Route(), form,
                     plan.table_style(sizeof(Coef)), window);
    const std::size_t bytes = factors.layout.words * sizeof(Coef);
    if (factors.storage.size() == bytes) return;
    Workspace<Exec> workspace(plan.exec);
    factors.storage = workspace.take("factors", bytes);
    workspace.require_all_taken();
  });
}

/// The one exchange of matrix entries. Each rank then factors the reduced systems that it owns.
template <class Coef, class Scalar, class Exec>
void factor_across_ranks(const PlanState<Scalar, Exec>& plan, const RoutedExchange<Exec>& exchange,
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
    if (layout.replicated) {
      exchange.share_requests(round, matrices, sizeof(Record));
    } else {
      exchange.send_requests(round, sizeof(Record));
    }
    const Round& step = exchange.route()[round];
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
template <class Scalar, class Exec, class Matrix>
void factor_matrix(PlanState<Scalar, Exec>& plan, const Matrix& matrix,
                   FactorState<Exec>& factors) {
  using Coef = typename Matrix::Coef;
  const Shape& shape = plan.distribution.shape;
  const Traversal traversal(shape, plan.distribution.strides);
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::factor");
  const MatrixForm form = agree_on(form_of(matrix, traversal), shape, plan.comm);
  prepare<Coef>(plan, form, decaying_window(plan, matrix, traversal, form), factors);

  const FactorLayout& layout = factors.layout;
  const auto factor_part = [&](const TablePlace& place, Index first_row, Index rows) {
    factor_rows<factored_run<Scalar>>(plan.exec, matrix.from_row(first_row), rows,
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
