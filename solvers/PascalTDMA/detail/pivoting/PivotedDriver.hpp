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
  } else if (agree_on_host(plan, KindWords::of(kind)) != Agreement::stop) {
    steps();
  }
}

template <class Exec, class System>
void solve_pivoted(PlanState<Exec>& plan,
                   const BandWorkspace<typename Exec::execution_space>& workspace,
                   const System& system, const Traversal& traversal, MatrixForm form,
                   const SolveKind& kind) {
  // Ranks need not agree on the form of a matrix that is not factored.
  if (plan.distribution.exchanges) form.varies.set();
  const BandLayout layout(plan.distribution, form, traversal);
  const PivotedSolve<Exec, typename System::Coef, typename System::Value> steps(
      plan, workspace, layout, traversal, Arena(workspace.matrices));
  unless_refused(plan, kind, [&] {
    if (steps.can_sweep()) return steps.sweep(system);
    steps.factor(system.matrix);
    steps.solve(system);
  });
}

/// Where the Bands of factors lie.
template <class Space>
Arena after_snapshot(const FactorState<Space>& factors) {
  Arena storage(factors.storage);
  storage.take<std::byte>(factors.snapshot.bytes());
  return storage;
}

/// `matrix` is in the plan's own Traversal.
template <class Value, class Exec, class Matrix>
void factor_pivoted(const PlanState<Exec>& plan,
                    const BandWorkspace<typename Exec::execution_space>& workspace,
                    const Matrix& matrix, const MatrixForm& form, FactorsOf<Exec>& factors) {
  using Coef = InPrecisionOf<Value, typename Matrix::Entry>;
  const Shape& shape = plan.distribution.shape;
  const Traversal traversal(shape, plan.distribution.strides);

  factors.band_layout = BandLayout(plan.distribution, form, traversal);
  factors.snapshot = Snapshot(matrix, plan.distribution, false);
  factors.table.reset();
  plan.comm.together([&] {
    factors.make_room(
        plan.instance,
        factors.snapshot.bytes() + Bands<Coef>::bytes(workspace.shape, factors.band_layout.kept));
  });
  factors.snapshot.fill(plan.exec(), matrix, factors.storage.data());
  const PivotedSolve<Exec, Coef, Value> steps(plan, workspace, factors.band_layout, traversal,
                                              after_snapshot(factors));
  steps.factor(matrix);
  steps.flag_failures();
}

template <class Exec, class System>
void solve_with_bands(PlanState<Exec>& plan,
                      const BandWorkspace<typename Exec::execution_space>& workspace,
                      const FactorsOf<Exec>& factors, const System& system,
                      const Traversal& traversal, const SolveKind& kind) {
  const PivotedSolve<Exec, typename System::Coef, typename System::Value> steps(
      plan, workspace, factors.band_layout, traversal, after_snapshot(factors));
  unless_refused(plan, kind, [&] { steps.solve(system); });
}

}  // namespace PascalTDMA::detail
