#pragma once

#include "Flags.hpp"
#include "Ranks.hpp"

#include <PascalTDMA/detail/Partition.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>

namespace bench {

using Exec = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;

/// The inputs as functions of the line and the global row, so no copy is needed to restore them.
/// The matrix is symmetric and definite, since pttrf takes no other.
template <class T>
struct Formulas {
  Index rows;
  bool laplace;
  bool cyclic;

  /// From -1 to 1.
  KOKKOS_FUNCTION static T noise(Index line, Index row, int stream) {
    auto bits = static_cast<std::uint64_t>(line) * 0x9e3779b97f4a7c15U +
                static_cast<std::uint64_t>(3 * row + stream + 1) * 0xd1b54a32d192ed03U;
    bits = (bits ^ bits >> 32U) * 0xbf58476d1ce4e5b9U;
    return static_cast<T>(static_cast<int>(bits >> 40U)) / T(1 << 23) - T(1);
  }

  /// Couples `row` and the row after it.
  KOKKOS_FUNCTION T upper(Index line, Index row) const {
    if (row == rows - 1 && !cyclic) return 0;
    return laplace ? T(1) : noise(line, row, 0);
  }
  KOKKOS_FUNCTION T lower(Index line, Index row) const {
    return upper(line, row == 0 ? rows - 1 : row - 1);
  }
  KOKKOS_FUNCTION T diagonal(Index line, Index row) const {
    if (laplace) return cyclic ? T(-2.001) : T(-2);
    return T(3) + noise(line, row, 1) / 2;
  }
  KOKKOS_FUNCTION T rhs(Index line, Index row) const { return noise(line, row, 2); }
};

/// This rank's rows of a Case, stored per cell.
template <class T>
struct Problem {
  using Field = Kokkos::View<T**, Kokkos::LayoutStride>;

  Problem(const Case& spec, bool cyclic)
      : formulas{spec.rows, spec.matrix == "laplace", cyclic},
        lines(spec.lines),
        first_row(share(spec).first),
        rows(share(spec).count),
        rows_fastest(spec.layout == "row"),
        a(field("lower")),
        b(field("diagonal")),
        c(field("upper")),
        x(field("x")) {}

  /// With `sign` -1 the system is negated, which leaves its solution.
  void restore(T sign = 1) const {
    const Problem self = *this;
    const Index fast = rows_fastest ? rows : lines;
    Kokkos::parallel_for(
        "bench::restore", Range(0, lines * rows), KOKKOS_LAMBDA(Index cell) {
          const Index line = self.rows_fastest ? cell / fast : cell % fast;
          const Index row = self.first_row + (self.rows_fastest ? cell % fast : cell / fast);
          self.a.data()[cell] = sign * self.formulas.lower(line, row);
          self.b.data()[cell] = sign * self.formulas.diagonal(line, row);
          self.c.data()[cell] = sign * self.formulas.upper(line, row);
          self.x.data()[cell] = sign * self.formulas.rhs(line, row);
        });
  }

  Formulas<T> formulas;
  Index lines;
  Index first_row;
  Index rows;
  bool rows_fastest;
  Field a, b, c, x;

 private:
  static PascalTDMA::detail::Share share(const Case& spec) {
    return PascalTDMA::detail::share_of(spec.rows, rank_count(), own_rank());
  }

  Field field(const std::string& label) const {
    return Field(label, Kokkos::LayoutStride(lines, rows_fastest ? rows : 1, rows,
                                             rows_fastest ? 1 : lines));
  }
};

}  // namespace bench
