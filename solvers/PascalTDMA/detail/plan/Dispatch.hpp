#pragma once

// Sends a call whose arguments have been read to the driver that its plan's options ask for.
// Arithmetic is on Value.

#include <PascalTDMA/detail/factors/FactorDriver.hpp>
#include <PascalTDMA/detail/pivoting/PivotedDriver.hpp>
#include <PascalTDMA/detail/plan/Driver.hpp>
#include <PascalTDMA/detail/plan/Specialise.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace PascalTDMA::detail {

template <class Exec, class System>
void end_solve(const PlanState<Exec>& plan, const System& system) {
  const SolvedCells<typename System::Cell> solved{system.output.cells, system.line_number,
                                                  system.lines, system.matrix.ends,
                                                  system.matrix.bounds};
  plan.faults.end_solve(plan.exec(), solved, plan.last_exchange == Exchange::neighbour);
}

template <KnownForm Known, class Exec, class System>
void dispatch_solve(PlanState<Exec>& plan, System system, const Traversal& traversal) {
  const SolveKind kind{Complex<typename System::Entry>, 0,
                       plan.adaptors_of(system.matrix, system.line_number, plan.agrees_in_queue)};
  if (plan.agrees_in_queue) {
    plan.fetch_neighbours_entries(system.matrix, system.line_number, true);
    open_in_queue(plan, kind);
  } else if (system.matrix.is_transposed && plan.distribution.exchanges) {
    // A neighbour that refused, or has no transpose, would not answer.
    if (agree_on_host(plan, KindWords::of(kind)) == Agreement::stop) return;
    plan.fetch_neighbours_entries(system.matrix, system.line_number);
  }
  plan.faults.check_bounds(plan.exec(), system.matrix, system.lines, system.line_number);
  const MatrixForm form = plan.bands ? form_of(system.matrix, traversal) : MatrixForm();
  specialise<Known, Exec>(system, [&]<class Special>(const Special& special) {
    if constexpr (has_band_lu && !has_sum<typename Special::Value>) {
      if (plan.bands) return solve_pivoted(plan, *plan.bands, special, traversal, form, kind);
    }
    solve_system(plan, special, kind, nullptr);
  });
  end_solve(plan, system);
}

template <class Value, class Exec, class Matrix>
void dispatch_factor(PlanState<Exec>& plan, Matrix matrix, FactorsOf<Exec>& factors) {
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::factor");
  const Shape& shape = plan.distribution.shape;
  const Traversal traversal(shape, plan.distribution.strides);
  const LineMap line_number = traversal.map(shape.line_number_strides());
  MatrixForm form = form_of(matrix, traversal);
  form.adaptors = plan.adaptors_of(matrix, line_number);
  form = agree_on(form, shape, plan.comm);
  plan.end_stop();
  plan.fetch_neighbours_entries(matrix, line_number);
  plan.faults.check_bounds(plan.exec(), matrix, shape.lines(), line_number);
  factors.distribution = plan.distribution;
  factors.identity = new_factor_identity(plan.comm);
  factors.complex = form.complex;
  if (!plan.bands) {
    factor_matrix<Value>(plan, matrix, form, factors);
  } else if constexpr (has_band_lu) {
    factor_pivoted<Value>(plan, *plan.bands, matrix, form, factors);
  }
  plan.faults.forget_solve(plan.exec());
}

template <class Entry, class Value, class Exec, class Rhs>
void dispatch_factored(PlanState<Exec>& plan, const FactorsOf<Exec>& factors,
                       const Traversal& traversal, const Fields<Rhs>& fields) {
  factors.order->before_read(plan.instance);
  const SolveKind kind{Complex<Entry>, factors.identity};
  if (plan.agrees_in_queue) open_in_queue(plan, kind);
  const auto system =
      factors.template system<RowSystem<UniformMatrix<Exec, Entry>, Value, Rhs>>(traversal, fields);
  plan.faults.check_bounds(plan.exec(), system.matrix, system.lines, system.line_number);
  if (!plan.bands) {
    specialise<KnownForm::unknown, Exec>(
        system, [&](const auto& special) { solve_system(plan, special, kind, &factors); });
  } else if constexpr (has_band_lu) {
    solve_with_bands(plan, *plan.bands, factors, system, traversal, kind);
  }
  end_solve(plan, system);
}

/// The calls below are collective, and take the arguments that an ArgumentReader gives.
template <KnownForm Known = KnownForm::unknown, class Exec, class Matrix, class Rhs>
void solve_with_matrix(PlanState<Exec>& plan, const Matrix& matrix, const Traversal& traversal,
                       const Fields<Rhs>& fields) {
  plan.template with_arithmetic<typename Rhs::Entry>([&]<class Value>() {
    using System = RowSystem<Matrix, Value, Rhs>;
    constexpr bool is_precompiled =
        std::is_same_v<System, UniformSystem<Exec, typename Matrix::Entry, Value>>;
    constexpr KnownForm known = is_precompiled ? KnownForm::unknown : Known;
    dispatch_solve<known>(plan, System{fields, matrix}, traversal);
  });
}

template <class Exec, class Rhs>
void solve_with_factors(PlanState<Exec>& plan, const FactorsOf<Exec>& factors,
                        const Traversal& traversal, const Fields<Rhs>& fields) {
  using Scalar = typename Rhs::Entry;
  plan.template with_arithmetic<Scalar>([&]<class Value>() {
    if (factors.complex) {
      dispatch_factored<Scalar, Value>(plan, factors, traversal, fields);
    } else {
      dispatch_factored<RealOf<Scalar>, Value>(plan, factors, traversal, fields);
    }
  });
}

/// `factors` is a copy that shares the storage, so a refusal leaves the old ones alone.
template <class Scalar, class Exec, class Matrix>
FactorsOf<Exec> factored(PlanState<Exec>& plan, const Matrix& matrix, FactorsOf<Exec> factors) {
  plan.template with_arithmetic<Scalar>(
      [&]<class Value>() { dispatch_factor<Value>(plan, matrix, factors); });
  return factors;
}

}  // namespace PascalTDMA::detail
