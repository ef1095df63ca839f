#pragma once

// `solve` and `factor` on a plan with pivoting. All are collective.

#include <PascalTDMA/detail/distributed/Agreement.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/pivoting/PivotedSolve.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// Runs the steps of a solve, unless another rank has refused it.
template <class Exec, class Steps>
void unless_refused(PlanState<Exec>& plan, const SolveKind& kind, const Steps& steps) {
  if (!plan.distribution.exchanges) {
    const auto phase = plan.enter(Phase::local_solve);
    steps();
  } else if (agree_on_solve(plan, kind, false) != Agreement::stop) {
    steps();
  }
}

template <class Exec, class Matrix, class Value>
void solve_pivoted(PlanState<Exec>& plan,
                   const BandWorkspace<typename Exec::execution_space>& workspace,
                   const RowSystem<Matrix, Value>& system, const Traversal& traversal) {
  using System = RowSystem<Matrix, Value>;
  using Coef = typename System::Coef;
  const Matrix& matrix = system.matrix;
  MatrixForm form = form_of(matrix, traversal);
  // Ranks need not agree on the form of a matrix that is not factored.
  if (plan.distribution.exchanges) form.varies.set();
  const BandLayout layout(plan.distribution, form, traversal);
  const PivotedSolve<Exec, Coef, Value> steps(plan, workspace, layout, traversal,
                                              Arena(workspace.matrices));
  unless_refused(plan, {Complex<Coef>}, [&] {
    if (steps.can_sweep()) return steps.sweep(system);
    steps.factor(matrix);
    steps.template solve<typename System::Cell>(system, matrix.pinned);
  });
}

/// Marks the pinned lines by their numbers.
struct CopyPin {
  KOKKOS_FUNCTION void operator()(Index line) const { pins[number(line)] = pinned.at(line, 0); }

  Stored<bool> pinned;
  LineMap number;
  bool* pins;
};

/// `matrix` is in the plan's own Traversal.
template <class Value, class Exec, class Matrix>
void factor_pivoted(const PlanState<Exec>& plan,
                    const BandWorkspace<typename Exec::execution_space>& workspace,
                    const Matrix& matrix, const MatrixForm& form, FactorsOf<Exec>& factors) {
  using Coef = InPrecisionOf<Value, typename Matrix::Entry>;
  const Shape& shape = plan.distribution.shape;
  const Traversal traversal(shape, plan.distribution.strides);

  factors.band_layout = BandLayout(plan.distribution, form, traversal);
  factors.pins = matrix.pinned.is_number() ? 0 : shape.lines();
  plan.comm.together([&] {
    factors.make_room(plan.instance,
                      Arena::bytes_for<bool>(factors.pins) +
                          Bands<Coef>::bytes(workspace.shape, factors.band_layout.kept));
  });
  Arena storage(factors.storage);
  if (factors.pins > 0) {
    for_each_index("PascalTDMA::copy pins", plan.exec(), factors.pins,
                   CopyPin{matrix.pinned, traversal.map(shape.line_number_strides()),
                           storage.take<bool>(factors.pins)});
  }
  const PivotedSolve<Exec, Coef, Value> steps(plan, workspace, factors.band_layout, traversal,
                                              storage);
  steps.factor(matrix);
  steps.flag_failures();
}

template <class Entry, class Value, class Exec>
void solve_with_bands(PlanState<Exec>& plan,
                      const BandWorkspace<typename Exec::execution_space>& workspace,
                      const FactorsOf<Exec>& factors, const Traversal& traversal,
                      const Fields<InPrecisionOf<Entry, Value>>& fields) {
  Arena storage(factors.storage);
  Stored<bool> pinned;
  if (factors.pins > 0) pinned.cells = {storage.take<bool>(factors.pins), fields.line_number};
  const PivotedSolve<Exec, InPrecisionOf<Value, Entry>, Value> steps(
      plan, workspace, factors.band_layout, traversal, storage);
  unless_refused(plan, {Complex<Entry>, factors.identity}, [&] { steps.solve(fields, pinned); });
}

}  // namespace PascalTDMA::detail
