#pragma once

#include <PascalTDMA/detail/PlanState.hpp>
#include <PascalTDMA/detail/RowSystem.hpp>
#include <PascalTDMA/detail/factored/FactorKernels.hpp>
#include <PascalTDMA/detail/factored/FactorState.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <string>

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

/// Collective. Keeps the storage if it has the right size.
template <class Coef, class Scalar, class Exec>
void prepare(const PlanState<Scalar, Exec>& plan, const MatrixForm& form,
             FactorState<Exec>& factors) {
  plan.comm.together([&] {
    const TableStyle style{factored_run<Scalar>, sizeof(Coef), plan.uses_teams()};
    factors.distribution = plan.distribution;
    factors.complex = form.complex;
    factors.layout = FactorLayout(plan.distribution,
                                  plan.exchange ? &plan.exchange->routes() : nullptr, form, style);
    const auto fit = [&](auto& storage, const std::string& label, const TableLayout& table) {
      const std::size_t bytes = table.words() * sizeof(Coef);
      if (storage.size() == bytes) return;
      storage = allocate_bytes<typename Exec::memory_space>(plan.exec, label, bytes);
    };
    fit(factors.row_words, "PascalTDMA::factors of rows", factors.layout.rows);
    fit(factors.rank_words, "PascalTDMA::factors of ranks", factors.layout.ranks);
  });
}

/// The one exchange of matrix entries. Each rank then factors the reduced systems that it owns.
template <class Coef, class Scalar, class Exec>
void factor_across_ranks(PlanState<Scalar, Exec>& plan, AlltoallvExchange<Exec>& exchange,
                         const FactorState<Exec>& factors) {
  using Record = PackedSegment<Coef, Coef>;
  const FactorLayout& layout = factors.layout;
  const Routes& routes = exchange.routes();
  if (routes.held_records() > 0) {
    pack_roots(plan.exec, factors.template row_table<Coef>(layout.sent_to_matrix),
               reinterpret_cast<Record*>(exchange.held()), layout.sent);
  }
  if (layout.replicated) {
    exchange.share_requests(layout.sent, sizeof(Record));
  } else {
    exchange.send_requests(sizeof(Record));
  }
  if (routes.owned_records() == 0) return;

  const FactorTable<Coef> table = factors.template rank_table<Coef>();
  for_each_matrix(
      "PascalTDMA::unpack factors", plan.exec, table.layout, routes.holders(),
      UnpackRoot<Coef>{table, reinterpret_cast<const Record*>(exchange.owned_requests())});
  factor_tree(plan.exec, table);
  close_factors(plan.exec, table, plan.distribution.options.cyclic ? Ending::cyclic : Ending::open,
                routes.owned_lines().count, plan.faults.owner_alarm(routes.owned_lines().first));
}

/// Collective. `matrix` is in the plan's own Traversal.
template <class Scalar, class Exec, class Matrix>
void factor_matrix(PlanState<Scalar, Exec>& plan, const Matrix& matrix,
                   FactorState<Exec>& factors) {
  using Coef = typename Matrix::Coef;
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::factor");
  const Shape& shape = plan.distribution.shape;
  const Traversal traversal(shape, plan.distribution.strides);
  prepare<Coef>(plan, agree_on(form_of(matrix, traversal), shape, plan.comm), factors);

  const FactorLayout& layout = factors.layout;
  const auto table = factors.template row_table<Coef>(traversal.map(layout.matrix_strides));
  for_each_matrix("PascalTDMA::factor runs", plan.exec, layout.rows, layout.rows.runs,
                  FactorRun<factored_run<Scalar>, Matrix, Coef>{matrix, shape.rows(),
                                                                layout.matrix_to_line, table});
  factor_tree(plan.exec, table);
  if (plan.exchange) factor_across_ranks<Coef>(plan, *plan.exchange, factors);
  if (shape.rows() == 0) return;
  const Ending whole = matrix.cyclic ? Ending::cyclic : Ending::open;
  close_factors(plan.exec, table, plan.exchange ? Ending::packed : whole, shape.lines(),
                plan.faults.alarm(traversal.map(shape.line_number_strides())));
}

}  // namespace PascalTDMA::detail
