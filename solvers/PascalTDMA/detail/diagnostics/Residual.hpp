#pragma once

#include <PascalTDMA/detail/diagnostics/LineMaxima.hpp>
#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <limits>
#include <span>

namespace PascalTDMA::detail {

/// A line's largest |rhs - A x|, |a| + |b| + |c| and |x|. A pinned row has no scale of its own, so
/// its |x| is kept apart.
struct ResidualMaxima {
  double defect, matrix, solution, pinned;
  double not_finite;  ///< 0 or 1
};

KOKKOS_INLINE_FUNCTION void raise_maxima(ResidualMaxima& all, const ResidualMaxima& own) {
  Kokkos::atomic_max(&all.defect, own.defect);
  Kokkos::atomic_max(&all.matrix, own.matrix);
  Kokkos::atomic_max(&all.solution, own.solution);
  Kokkos::atomic_max(&all.not_finite, own.not_finite);
  if (own.pinned > 0) Kokkos::atomic_max(&all.pinned, own.pinned);
}

/// For a field with this epsilon and this smallest normal number.
double worst_of(std::span<const ResidualMaxima> lines, double epsilon, double smallest);

template <class Matrix, class Rhs, class Scalar>
struct MeasureResidual {
  /// So that rounding here adds nothing to the residual of a float.
  using Wide = Widened<Scalar>;
  using Coef = Widened<typename Matrix::Entry>;
  static constexpr int run_length = 32;
  static constexpr int loaded_rows = 4;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    ResidualMaxima own{};
    if (matrix.has_bad_bounds(line)) own.not_finite = 1;
    for (int done = 0; done < run.count; done += loaded_rows) {
      measure(line, {run.first + done, Kokkos::min(int{loaded_rows}, run.count - done)}, own);
    }
    raise_maxima(maxima[line_number(line)], own);
  }

  KOKKOS_FUNCTION void measure(Index line, const Run& run, ResidualMaxima& own) const {
    Row<Coef, Coef> given[loaded_rows];
    read_rows(matrix, line, run, given);
    const auto terms = matrix.template terms<Coef>(line, run);
    const RowRange solved = matrix.solved_rows(line);
    const auto unknown = [&](Index row, bool is_ignored = false) {
      if (is_ignored) return Wide(0);
      if (row >= 0 && row < rows) return convert<Wide>(x.at(line, row));
      return convert<Wide>((row < 0 ? outside.before : outside.after).at(line, 0));
    };
    for (int k = 0; k < run.count; ++k) {
      const Index row = run.first + k;
      if (!solved.has(row)) continue;
      const auto& [a, b, c, unused] = given[k];
      const auto [ignores_lower, ignores_upper, pinned] = terms.role(k);
      const Wide defect = complete_rhs<Wide>(rhs.at(line, row), pinned) -
                          a * unknown(row - 1, ignores_lower) - b * unknown(row) -
                          c * unknown(row + 1, ignores_upper);
      if (!is_finite(defect)) {
        own.not_finite = 1;
        continue;
      }
      own.solution = larger(Kokkos::abs(unknown(row)), own.solution);
      if (pinned) {
        own.pinned = Kokkos::abs(defect);
      } else {
        own.defect = larger(Kokkos::abs(defect), own.defect);
        own.matrix = larger(Kokkos::abs(a) + Kokkos::abs(b) + Kokkos::abs(c), own.matrix);
      }
    }
  }

  Matrix matrix;
  Rhs rhs;
  Stored<Scalar> x;
  OutsideRows<Scalar> outside;
  LineMap line_number;
  Index rows;
  ResidualMaxima* maxima;
};

/// Collective.
template <class Exec, class Matrix, class Rhs, class Scalar>
double worst_residual(PlanState<Exec>& plan, Matrix matrix, const Rhs& rhs, const Stored<Scalar>& x,
                      const Traversal& traversal) {
  const Shape& shape = plan.distribution.shape;
  const LineMap line_number = traversal.map(shape.line_number_strides());
  plan.faults.require_no_stop(plan.exec(), plan.comm);
  // Only a transpose sends entries, whose size the ranks must then agree on.
  const bool sends_complex = matrix.is_transposed && Complex<typename Matrix::Entry>;
  agree_on(MatrixForm{{}, sends_complex, plan.adaptors_of(matrix, line_number)}, shape, plan.comm);
  plan.fetch_neighbours_entries(matrix, line_number);
  Workspace workspace(plan.exec());
  const RowSwap neighbours(workspace, plan.distribution, plan.comm, sizeof(Scalar));
  const LineMaxima<Exec, ResidualMaxima> maxima(plan, workspace);
  plan.comm.together([&] { workspace.require_all_taken(); });
  if (shape.lines() == 0) return 0;
  const auto outside = neighbours.template swap<Scalar>(x, x, line_number);
  for_each_run("PascalTDMA::residual", plan.exec(), shape.lines(), shape.rows(),
               traversal.rows_are_fastest(),
               MeasureResidual<Matrix, Rhs, Scalar>{matrix, rhs, x, outside, line_number,
                                                    shape.rows(), maxima.on_device()});
  using Limits = std::numeric_limits<RealOf<Scalar>>;
  return worst_of(maxima.combine(), Limits::epsilon(), Limits::min());
}

}  // namespace PascalTDMA::detail
