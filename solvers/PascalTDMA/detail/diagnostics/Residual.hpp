#pragma once

#include <PascalTDMA/detail/diagnostics/LineValues.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>
#include <PascalTDMA/detail/kernels/EachRun.hpp>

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

/// For a field with this epsilon and this smallest normal number.
double worst_of(std::span<const ResidualMaxima> lines, double epsilon, double smallest);

template <class Matrix, class Scalar>
struct MeasureResidual {
  /// So that rounding here adds nothing to the residual of a float.
  using Wide = Widened<Scalar>;
  using Coef = Widened<typename Matrix::Entry>;
  static constexpr int run_length = 32;
  static constexpr int loaded_rows = 4;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    ResidualMaxima own{};
    for (int done = 0; done < run.count; done += loaded_rows) {
      measure(line, {run.first + done, Kokkos::min(int{loaded_rows}, run.count - done)}, own);
    }
    ResidualMaxima& all = maxima[outside.line_number(line)];
    Kokkos::atomic_max(&all.defect, own.defect);
    Kokkos::atomic_max(&all.matrix, own.matrix);
    Kokkos::atomic_max(&all.solution, own.solution);
    Kokkos::atomic_max(&all.not_finite, own.not_finite);
    if (run.first == 0) all.pinned = own.pinned;
  }

  KOKKOS_FUNCTION void measure(Index line, const Run& run, ResidualMaxima& own) const {
    Row<Coef, Coef> given[loaded_rows];
    matrix.read(line, run, given);
    const auto unknown = [&](Index row) { return convert<Wide>(outside.at(x, line, row, rows)); };
    for (int k = 0; k < run.count; ++k) {
      const Index row = run.first + k;
      const auto& [a, b, c, unused] = given[k];
      const bool pinned = matrix.is_pinned(line, row);
      const Wide defect = complete_rhs<Wide>(rhs.at(line, row), pinned) - a * unknown(row - 1) -
                          b * unknown(row) - c * unknown(row + 1);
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
  Stored<Scalar> rhs, x;
  OutsideRows<Scalar> outside;
  Index rows;
  ResidualMaxima* maxima;
};

/// Collective.
template <class Exec, class Matrix, class Scalar>
double worst_residual(const PlanState<Exec>& plan, const Matrix& matrix, const Stored<Scalar>& rhs,
                      const Stored<Scalar>& x, const Traversal& traversal) {
  const Shape& shape = plan.distribution.shape;
  Workspace workspace(plan.exec());
  const RowSwap<Exec, Scalar> neighbours(plan, workspace);
  const LineMaxima<Exec, ResidualMaxima> maxima(plan, workspace);
  plan.comm.together([&] { workspace.require_all_taken(); });
  if (shape.lines() == 0) return 0;
  if (shape.rows() > 0) {
    const auto outside = neighbours.swap(x, x, traversal.map(shape.line_number_strides()));
    for_each_run(
        "PascalTDMA::residual", plan.exec(), shape.lines(), shape.rows(),
        traversal.rows_are_fastest(),
        MeasureResidual<Matrix, Scalar>{matrix, rhs, x, outside, shape.rows(), maxima.on_device()});
  }
  using Limits = std::numeric_limits<RealOf<Scalar>>;
  return worst_of(maxima.combine(), Limits::epsilon(), Limits::min());
}

}  // namespace PascalTDMA::detail
