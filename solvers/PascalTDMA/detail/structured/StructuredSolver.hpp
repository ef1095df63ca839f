#pragma once

// The entries to the structured solvers. All are collective, and take what a StructuredReader
// gives.

#include <pascal_tdma_config.h>
#include <PascalTDMA/detail/distributed/Agreement.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/structured/StructuredSystem.hpp>

#include <memory>

namespace PascalTDMA::detail {

/// Behind virtual functions, so that a program whose factors are all tridiagonal links none of the
/// structured kernels.
template <class Exec, class Cell>
struct StructuredFactors {
  virtual ~StructuredFactors() = default;

  /// `fields` has the rest of the call.
  virtual void solve(PlanState<Exec>& plan, const FactorsOf<Exec>& factors,
                     StructuredCall<Cell> fields) const = 0;
};

/// Arithmetic is on T. The library holds it compiled for every execution space.
template <class Exec, class Cell, class T>
struct StructuredSolver {
  static void solve(PlanState<Exec>& plan, const StructuredCall<Cell>& call, Index factors);
  static void factor(PlanState<Exec>& plan, StructuredCall<Cell> call, FactorsOf<Exec>& factors);

  /// The call's Traversal must be `by_number`.
  static double residual(PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                         const Operand<Cell>& x);
};

/// Calls work(a StructuredSolver). A build without one makes no plan that could get here.
template <class Cell, class Exec, class Work>
void with_structured_solver(const PlanState<Exec>& plan, const Work& work) {
  if constexpr (is_structure_built(Structure::pentadiagonal) ||
                is_structure_built(Structure::block)) {
    plan.template with_arithmetic<Cell>(
        [&]<class T>() { work(StructuredSolver<Exec, Cell, T>()); });
  }
}

template <class Exec, class Cell>
void solve_structured(PlanState<Exec>& plan, const StructuredCall<Cell>& call) {
  with_structured_solver<Cell>(plan, [&](auto solver) { solver.solve(plan, call, 0); });
}

template <class Exec, class Cell>
void solve_structured(PlanState<Exec>& plan, const FactorsOf<Exec>& factors,
                      const StructuredCall<Cell>& fields) {
  static_cast<const StructuredFactors<Exec, Cell>*>(factors.structured.get())
      ->solve(plan, factors, fields);
}

/// `factors` is a copy that shares the storage, so a refusal leaves the old ones alone.
template <class Exec, class Cell>
FactorsOf<Exec> factor_structured(PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                                  FactorsOf<Exec> factors) {
  with_structured_solver<Cell>(plan, [&](auto solver) { solver.factor(plan, call, factors); });
  return factors;
}

template <class Exec, class Cell>
double structured_residual(PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                           const Operand<Cell>& x) {
  double worst = 0;
  with_structured_solver<Cell>(plan, [&](auto solver) { worst = solver.residual(plan, call, x); });
  return worst;
}

}  // namespace PascalTDMA::detail
