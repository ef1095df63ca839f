#pragma once

#include "Flags.hpp"

#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace bench {

using PascalTDMA::detail::Complex;
using PascalTDMA::detail::RealOf;

/// The inputs as functions of the line and the global row, so no copy is needed to restore them.
/// A real matrix is symmetric and, unless `swapped`, definite, since pttrf takes no other.
template <class Coef, class Value>
struct Formulas {
  using Real = RealOf<Value>;

  Formulas(const Case& spec, bool is_cyclic)
      : rows(spec.rows),
        laplace(spec.matrix == Matrix::laplace),
        swapped(spec.matrix == Matrix::swapped),
        cyclic(is_cyclic),
        per_line(spec.form == Form::cell || spec.has_callables()),
        per_row(spec.form != Form::number),
        shifted(spec.form == Form::shifted),
        diffuses(spec.form == Form::diffusion) {}

  /// Each part is from -1 to 1.
  template <class T>
  KOKKOS_FUNCTION static T noise(Index line, Index row, int stream) {
    if constexpr (Complex<T>) {
      return T(noise<Real>(line, row, stream), noise<Real>(~line, row, stream));
    } else {
      auto bits = static_cast<std::uint64_t>(line) * 0x9e3779b97f4a7c15U +
                  static_cast<std::uint64_t>(3 * row + stream + 1) * 0xd1b54a32d192ed03U;
      bits = (bits ^ bits >> 32U) * 0xbf58476d1ce4e5b9U;
      return static_cast<T>(static_cast<int>(bits >> 40U)) / T(1 << 23) - T(1);
    }
  }

  KOKKOS_FUNCTION Coef entry_noise(Index line, Index row, int stream) const {
    return noise<Coef>(per_line ? line : 0, per_row ? row : 0, stream);
  }

  /// Whether the row's largest entry is that of the other row of its pair.
  KOKKOS_FUNCTION bool is_paired(Index row) const { return swapped && (row | 1) < rows; }

  /// Periodic, from row -1 on.
  KOKKOS_FUNCTION Real conductivity(Index line, Index row) const {
    return Real(1.5) + noise<Real>(line, (row + rows) % rows, 0);
  }

  KOKKOS_FUNCTION Real face(Index line, Index row) const {
    return (conductivity(line, row) + conductivity(line, row + 1)) / 2;
  }

  /// Couples `row` and the row after it, if there is one.
  KOKKOS_FUNCTION Coef coupling(Index line, Index row) const {
    if (diffuses) return Coef(-face(line, row));
    if (is_paired(row) && row % 2 == 0) return Real(5) + entry_noise(line, row, 0);
    return laplace ? Coef(1) : entry_noise(line, row, 0);
  }
  KOKKOS_FUNCTION Coef upper(Index line, Index row) const {
    return row == rows - 1 && !cyclic ? Coef(0) : coupling(line, row);
  }
  KOKKOS_FUNCTION Coef lower(Index line, Index row) const {
    return upper(line, row == 0 ? rows - 1 : row - 1);
  }
  KOKKOS_FUNCTION Coef diagonal(Index line, Index row) const {
    if (diffuses) return Coef(1 + face(line, row - 1) + face(line, row));
    if (laplace) return cyclic ? Coef(Real(-2.001)) : Coef(-2);
    if (is_paired(row)) return Real(0x1p-30) * entry_noise(line, row, 1);
    return Real(Complex<Coef> ? 4 : 3) + entry_noise(line, row, 1) / Real(2);
  }
  /// Adds to the diagonal's dominance.
  KOKKOS_FUNCTION Coef shift(Index line) const {
    return shifted ? Coef((laplace ? -1 : 1) * (1 + noise<Real>(line, -1, 0))) : Coef(0);
  }
  KOKKOS_FUNCTION Value rhs(Index line, Index row) const { return noise<Value>(line, row, 2); }

  Index rows;
  bool laplace, swapped, cyclic, per_line, per_row, shifted, diffuses;
};

}  // namespace bench
