#pragma once

// `factor` without pivoting.

#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/plan/Driver.hpp>
#include <PascalTDMA/detail/plan/Specialise.hpp>

#include <Kokkos_Core.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// Collective. Sweeps the matrix with a right-hand side of zeros. That flags the lines that fail,
/// and across ranks leaves the couplings with their owners, and measures the windows.
template <class Exec, class System>
void sweep_factors(PlanState<Exec>& plan, FactorsOf<Exec>& factors, System system) {
  const bool has_cells = system.lines > 0 && system.length > 0;
  if constexpr (has_tables<Exec, System>) {
    if (factors.table) factor_into(plan.exec(), system.matrix, system.length, system.table);
  }
  prepare_table(plan, system);
  if (!plan.exchange) {
    // Lines that share their matrix fail together, but each needs its flag.
    if (has_cells) plan.row_sweep(system, std::nullopt).inspect(system, plan.row_levels());
    return;
  }

  if constexpr (may_drop_couplings<System>) {
    if (plan.distribution.tries_neighbours()) {
      const std::optional<Index> window =
          has_cells ? NeighbourSolve(plan, system).reduce(nullptr) : 0;
      factors.window = plan.comm.minimum(window ? 1 : 0) == 1 ? window.value_or(0) : 0;
    }
  }
  GroupSweeps(plan, system, plan.exchange->together(), false).reduce(0);
  RoundSolve<Exec, typename System::Coef, typename System::Value>(plan, plan.exchange->rounds())
      .factor(factors);
}

template <class Exec, class Entry, class Value>
void sweep_factors(PlanState<Exec>& plan, FactorsOf<Exec>& factors) {
  using System = UniformSystem<Exec, Entry, Value>;
  const Traversal traversal(plan.distribution.shape, plan.distribution.strides);
  specialise<KnownForm::unknown, Exec>(
      factors.template system<System>(traversal, fields_of(traversal, typename System::Rhs(), {})),
      [&](const auto& system) { sweep_factors(plan, factors, system); });
}

/// Collective. `matrix` is in the plan's own Traversal.
template <class Value, class Exec, class Matrix>
void factor_matrix(PlanState<Exec>& plan, const Matrix& matrix, const MatrixForm& form,
                   FactorsOf<Exec>& factors) {
  using System = UniformSystem<Exec, typename Matrix::Entry, Value>;
  using Coef = typename System::Coef;
  const Shape& shape = plan.distribution.shape;
  plan.comm.together([&] {
    factors.snapshot = Snapshot(matrix, plan.distribution);
    Index bytes = factors.snapshot.bytes();
    factors.table.reset();
    // A GPU's table takes whole blocks of runs, which would outweigh a small field.
    const bool table_pays = Teams<Exec>::exist ? plan.table.size() > 0 : shape.lines() > 1;
    const bool is_shared = form.varies.none() && !matrix.is_adapted() && !matrix.ends.pins_last;
    if (is_shared && table_pays && shape.rows() > 0) {
      factors.table = plan.template table_layout<Coef, Value, typename System::Cell>(
          Traversal(shape, plan.distribution.strides).rows_are_fastest());
      bytes += RowTable<Coef>::bytes(*factors.table);
    }
    factors.couplings.clear();
    for (const Round& round :
         plan.exchange ? std::span(plan.exchange->rounds()) : std::span<const Round>())
      factors.couplings.emplace_back(round, form, shape, sizeof(Couplings<Coef>), bytes);
    factors.make_room(plan.instance, bytes);
  });
  factors.snapshot.fill(plan.exec(), matrix, factors.storage.data());
  sweep_factors<Exec, typename Matrix::Entry, Value>(plan, factors);
}

}  // namespace PascalTDMA::detail
