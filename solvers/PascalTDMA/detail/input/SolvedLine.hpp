#pragma once

#include <PascalTDMA/detail/input/Entries.hpp>
#include <PascalTDMA/detail/input/Output.hpp>

namespace PascalTDMA::detail {

/// One line of a LineSystem, entry by entry as it is solved. It serves every
/// structure and adaptor, in all kernels but the sweeps.
template <class Entries = StoredEntries>
class SolvedLine {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SolvedLine(const LineSystem& system, Index line,
                                         const Entries& entries = {})
      : system_(system),
        entries_(entries),
        line_(line),
        ends_(system.matrix.bounds.narrow(system.matrix.ends, line)),
        is_pinned_(system.matrix.is_pinned(line)) {}

  /// Those of this rank that lie within the line's bounds.
  KOKKOS_FORCEINLINE_FUNCTION RowRange rows() const { return ends_.rows_reaching(0); }

  KOKKOS_FORCEINLINE_FUNCTION bool has_bad_bounds() const {
    const MatrixDescription& matrix = system_.matrix;
    return matrix.bounds.exist && !Bounds::fit(matrix.bounds.at(line_), matrix.ends);
  }

  /// The other rows are pinned or outside the bounds, and read x = 0.
  KOKKOS_FORCEINLINE_FUNCTION bool is_free(Index row) const {
    return ends_.line.has(row) && (!is_pinned_ || row != ends_.pinned_row());
  }

  KOKKOS_FORCEINLINE_FUNCTION bool ignores(Index row, int offset) const {
    return ends_.ignores(row, offset);
  }

  /// What multiplies component q of the row `row + offset` in equation p.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T entry(Index row, int offset, int p, int q) const {
    const MatrixDescription& matrix = system_.matrix;
    const bool is_main = offset == 0 && p == q;
    if (!is_free(row)) return T(is_main ? 1 : 0);
    const T own = given<T>(row, offset, p, q);
    if (!is_main) return matrix.is_diffusion ? -own : own;
    const T shifted = own + matrix.shift.at<T>(line_, 0);
    return matrix.is_diffusion ? shifted + given<T>(row, -1, 0, 0) + given<T>(row, 1, 0, 0)
                               : shifted;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T rhs(Index row, int p) const {
    return is_free(row) ? entries_.template at<T>(system_, -1, system_.rhs, line_, row, p, 0)
                        : T(0);
  }

  /// Leaves a row outside the bounds alone. Tells whether the solution is finite in x's precision.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool store(Index row, int p, const T& solution) const {
    if (!ends_.line.has(row)) return true;
    return system_.x.cells.type.is_single ? store_as<InPrecisionOf<float, T>>(row, p, solution)
                                          : store_as<Widened<T>>(row, p, solution);
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T stored(int offset, Index row, int p, int q) const {
    return entries_.template at<T>(system_, system_.matrix.reach + offset,
                                   system_.matrix.diagonal(offset), line_, row, p, q);
  }

  /// A transpose's entry lies in another row. If no other rank has that, the line wraps around.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T given(Index row, int offset, int p, int q) const {
    const MatrixDescription& matrix = system_.matrix;
    if (ignores(row, offset)) return T(0);
    if (!matrix.is_transposed) return stored<T>(offset, row, p, q);
    const Index rows = system_.rows();
    const Index other = row + offset;
    if (other >= 0 && other < rows) return stored<T>(-offset, other, q, p);
    const Operand& outside = matrix.outside[other < 0 ? 0 : 1];
    if (outside.is_number()) return stored<T>(-offset, (other + matrix.reach * rows) % rows, q, p);
    return outside.at<T>(line_, other < 0 ? other + matrix.reach : other - rows, q,
                         p + (Kokkos::abs(offset) - 1) * matrix.block);
  }

  template <class Cell, class T>
  KOKKOS_FORCEINLINE_FUNCTION bool store_as(Index row, int p, const T& solution) const {
    const auto rounded = convert<Cell>(solution);
    Blend<Cell>::of(system_.x).store(
        rounded, system_.x.first<Cell>()[system_.x.cells.offset(line_, row, p)]);
    return is_finite(rounded);
  }

  const LineSystem& system_;
  std::conditional_t<std::is_empty_v<Entries>, Entries, const Entries&> entries_;
  Index line_;
  LineEnds ends_;
  bool is_pinned_;
};

}  // namespace PascalTDMA::detail
