#include <PascalTDMA/detail/diagnostics/Residual.hpp>

#include "diagnostics/LineMaxima.hpp"

#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/input/OutsideRows.hpp>
#include <PascalTDMA/detail/input/Slabs.hpp>
#include <PascalTDMA/detail/input/SolvedLine.hpp>

#include <limits>

namespace PascalTDMA::detail {
namespace {

/// A line's largest |rhs - A x|, sum of a row's |A|, and |x|. A pinned row has no scale of its own,
/// so its |x| is kept apart.
struct ResidualMaxima {
  double defect, matrix, solution, pinned;
  double not_finite;  ///< 0 or 1
};

/// In double, so that rounding here adds nothing to the residual of a float.
template <class Wide>
struct MeasureResidual {
  static constexpr int run_length = 32;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    const SolvedLine<> solved(system, line);
    ResidualMaxima own{};
    if (solved.has_bad_bounds()) own.not_finite = 1;
    for (Index row = run.first; row < run.first + run.count; ++row) {
      for (int p = 0; p < system.matrix.block && solved.rows().has(row); ++p)
        measure(solved, line, row, p, own);
    }
    ResidualMaxima& all = maxima[system.line_number(line)];
    Kokkos::atomic_max(&all.defect, own.defect);
    Kokkos::atomic_max(&all.matrix, own.matrix);
    Kokkos::atomic_max(&all.solution, own.solution);
    Kokkos::atomic_max(&all.not_finite, own.not_finite);
    if (own.pinned > 0) Kokkos::atomic_max(&all.pinned, own.pinned);
  }

  KOKKOS_FUNCTION Wide unknown(Index line, Index row, int q) const {
    if (row >= 0 && row < system.rows()) return system.x.cells.at<Wide>(line, row, q);
    return outside[row < 0 ? 0 : 1].template at<Wide>(
        line, row < 0 ? row + system.matrix.reach : row - system.rows(), q);
  }

  KOKKOS_FUNCTION void measure(const SolvedLine<>& solved, Index line, Index row, int p,
                               ResidualMaxima& own) const {
    const bool is_free = solved.is_free(row);
    const Wide value = unknown(line, row, p);
    Wide defect = is_free ? solved.rhs<Wide>(row, p) : value;
    double sum = 0;
    for (int offset = -system.matrix.reach; offset <= system.matrix.reach && is_free; ++offset) {
      for (int q = 0; q < system.matrix.block && !solved.ignores(row, offset); ++q) {
        const auto entry = solved.entry<Wide>(row, offset, p, q);
        defect -= entry * unknown(line, row + offset, q);
        sum += Kokkos::abs(entry);
      }
    }
    if (!is_finite(defect)) {
      own.not_finite = 1;
      return;
    }
    own.solution = Kokkos::max(Kokkos::abs(value), own.solution);
    own.matrix = Kokkos::max(sum, own.matrix);
    double& largest = is_free ? own.defect : own.pinned;
    largest = Kokkos::max(Kokkos::abs(defect), largest);
  }

  LineSystem system;
  Kokkos::Array<Operand, 2> outside;
  ResidualMaxima* maxima;
};

template <class Real>
double worst_of(std::span<const ResidualMaxima> lines) {
  constexpr double epsilon = std::numeric_limits<Real>::epsilon();
  double worst = 0;
  for (const ResidualMaxima& line : lines) {
    if (line.not_finite != 0) return std::numeric_limits<double>::infinity();
    // A solution that underflows is as good as its type allows.
    const double solution = line.solution + std::numeric_limits<Real>::min() / epsilon;
    const double scaled_defect = line.defect == 0 ? 0 : line.defect / line.matrix;
    worst = std::max(worst, std::max(scaled_defect, line.pinned) / solution / epsilon);
  }
  return worst;
}

}  // namespace

double worst_residual(const SolveContext& context, const Call& call) {
  const Distribution& distribution = context.distribution;
  const Slabs slabs(call, Reading::any_type, distribution.scalar);
  Workspace workspace(context.exec());
  const OutsideRows neighbours(workspace, distribution, context.comm, distribution.block);
  const LineMaxima<ResidualMaxima> maxima(context, workspace);
  const Buffer storage = workspace.take("computed entries", slabs.bytes());
  context.comm.together([&] { workspace.require_all_taken(); });
  if (call.lines == 0) return 0;

  const Kokkos::Array<Operand, 2> outside = neighbours.fetch(call, call.x.cells);
  slabs.for_each(context.exec(), Arena(storage), {0, call.lines}, [&](const Slab& slab) {
    const auto measure = [&]<class Wide>(Wide /*zero*/) {
      for_each_run("PascalTDMA::residual", context.exec(), slab.lines, call,
                   MeasureResidual<Wide>{slab.system, outside, maxima.on_device()});
    };
    distribution.scalar.is_complex ? measure(Kokkos::complex<double>()) : measure(0.0);
  });
  return distribution.scalar.is_single ? worst_of<float>(maxima.combine())
                                       : worst_of<double>(maxima.combine());
}

}  // namespace PascalTDMA::detail
