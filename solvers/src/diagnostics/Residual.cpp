// The steps of `residual` and `condition` that make an infinity. They are here because the user's
// files may be compiled with -ffast-math.

#include <PascalTDMA/detail/diagnostics/Residual.hpp>
#include <PascalTDMA/detail/plan/Condition.hpp>

#include <algorithm>
#include <limits>

namespace PascalTDMA::detail {

double worst_of(std::span<const ResidualMaxima> lines, double epsilon, double smallest) {
  double worst = 0;
  for (const ResidualMaxima& line : lines) {
    if (line.not_finite != 0) return std::numeric_limits<double>::infinity();
    // A solution that underflows is as good as its type allows.
    const double solution = line.solution + smallest / epsilon;
    const double scaled_defect = line.defect == 0 ? 0 : line.defect / line.matrix;
    worst = std::max(worst, std::max(scaled_defect, line.pinned) / solution / epsilon);
  }
  return worst;
}

void note_worst(Condition& worst, std::span<const LargestCell> lines, const Shape& shape) {
  for (Index line = 0; line < std::ssize(lines); ++line) {
    const double estimate = lines[line].not_finite != 0 ? std::numeric_limits<double>::infinity()
                                                        : std::max(lines[line].size, 1.0);
    if (worst.line >= 0 && estimate <= worst.estimate) continue;
    worst.estimate = estimate;
    worst.line = line;
  }
  worst.where = shape.describe_line(worst.line);
}

}  // namespace PascalTDMA::detail
