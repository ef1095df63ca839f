#pragma once

#include "Problem.hpp"

#include <PascalTDMA/detail/numbers/Partition.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <limits>
#include <utility>

namespace bench {

/// This rank's rows of a Case of wider bands or of blocks. The matrix is dominant, unless pairs of
/// its rows are swapped. The right-hand side is its product with a known solution.
template <class T>
struct WideProblem {
  using Value = T;
  using Real = RealOf<T>;
  /// Indexed (i, row, k, p, q), as a Field is, with the components in any case.
  using Array = Kokkos::View<T*****, Kokkos::LayoutStride>;

  WideProblem(const Case& spec, bool is_cyclic)
      : lines(spec.lines),
        matrices(lines / spec.tracers),
        inner(inner_lines(spec)),
        all_rows(spec.rows),
        first_row(own_rows(spec).first),
        rows(own_rows(spec).count),
        m(spec.has_blocks() ? spec.block : 1),
        reach(spec.reach()),
        swap_period(spec.swap_period()),
        cyclic(is_cyclic),
        per_line(spec.form == Form::cell),
        rows_fastest(spec.layout == Layout::row),
        x(array(spec, lines, 1)),
        rhs(spec.output == Output::in_place ? x : array(spec, lines, 1)) {
    for (int k = 0; k <= 2 * reach; ++k) diagonals[k] = array(spec, per_line ? matrices : 0, m);
  }

  KOKKOS_FUNCTION T& at(const Array& cells, Index line, Index row, int p, int q = 0) const {
    return cells(line % inner, row, line / inner, p, q);
  }

  /// `row` counts those of all ranks, here and below.
  KOKKOS_FUNCTION T solution(Index line, Index row, int p) const {
    return Formulas<T, T>::template noise<T>(line, (row + 4 * all_rows) % all_rows * m + p, 2);
  }

  KOKKOS_FUNCTION T entry(Index line, Index row, int offset, int p, int q) const {
    if (!cyclic && (row + offset < 0 || row + offset >= all_rows)) return 0;
    const Index place = ((row * 9 + offset + 4) * m + p) * m + q;
    const T noise = Formulas<T, T>::template noise<T>(per_line ? line % matrices : 0, place, 0);
    const bool is_paired =
        swap_period > 0 && line % matrices % swap_period == 0 && (row | 1) < all_rows;
    if (is_paired && offset == 0) return Real(0x1p-30) * noise;
    const int largest = is_paired ? 1 - 2 * static_cast<int>(row % 2) : 0;
    return offset == largest && p == q ? noise + Real(2 * (2 * reach + 1) * m) : noise;
  }

  /// Restores a cell.
  KOKKOS_FUNCTION void operator()(Index cell) const {
    const Index line = rows_fastest ? cell / rows : cell % lines;
    const Index row = rows_fastest ? cell % rows : cell / lines;
    for (int p = 0; p < m; ++p) {
      PascalTDMA::detail::Widened<T> sum = 0;
      for (int offset = -reach; offset <= reach; ++offset) {
        for (int q = 0; q < m; ++q) {
          const T own = entry(line, first_row + row, offset, p, q);
          if (line < (per_line ? matrices : 1))
            at(diagonals[offset + reach], line, row, p, q) = own;
          sum += decltype(sum)(own) * decltype(sum)(solution(line, first_row + row + offset, q));
        }
      }
      at(x, line, row, p) = 0;
      at(rhs, line, row, p) = static_cast<T>(sum);
    }
  }

  void restore() const { Kokkos::parallel_for("bench::restore", Range(0, lines * rows), *this); }

  Index lines, matrices, inner, all_rows, first_row, rows;
  int m, reach, swap_period;
  bool cyclic, per_line, rows_fastest;
  Array x, rhs;
  Kokkos::Array<Array, 9> diagonals;

 private:
  /// With `Layout::row` the components are fastest, and otherwise slowest.
  Array array(const Case& spec, Index own_lines, Index columns) const {
    const bool has_lines = own_lines > 0;
    const Index halo = has_lines ? spec.halo : 0;
    const std::array<Index, 5> extents{(has_lines ? inner : 1) + 2 * halo, rows + 2 * halo,
                                       (has_lines ? own_lines / inner : 1) + 2 * halo, m, columns};
    std::array order{0, 1, 2, 3, 4};
    if (spec.layout == Layout::line && spec.tracers == 1) order = {0, 2, 1, 3, 4};
    if (spec.layout == Layout::row) order = {4, 3, 1, 0, 2};
    const Array whole("array",
                      Kokkos::LayoutStride::order_dimensions(5, order.data(), extents.data()));
    const auto interior = [&](int dimension) { return std::pair(halo, extents[dimension] - halo); };
    return Kokkos::subview(whole, interior(0), interior(1), interior(2), Kokkos::ALL, Kokkos::ALL);
  }
};

}  // namespace bench
