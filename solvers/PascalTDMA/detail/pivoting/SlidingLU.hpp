#pragma once

// Elimination with row swaps on an open line. A step touches only two rows: the *open* one, which
// earlier steps have left, and the next. One becomes the pivot row, and the other is open
// afterwards.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/numbers/FloatBits.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// What is wrong with a line's matrix, and the first row that shows it.
struct FactorStatus {
  enum Kind { regular, singular, not_finite };

  Kind kind = regular;
  FaultPlace place;

  KOKKOS_FORCEINLINE_FUNCTION void note(Kind seen, const FaultPlace& where) {
    if (seen > kind || (seen == kind && where.depth < place.depth)) *this = {seen, where};
  }

  /// A row's own entries tell where a fault lies. A pivot does not, since swaps move rows.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void note_row(std::uint32_t size, bool is_zero, Index row) {
    if (size >= infinite_size<Real>) note(not_finite, {row, FaultPlace::in_run});
    if (is_zero) note(singular, {row, FaultPlace::in_run});
  }

  /// The pivots after a fault tell nothing more: a zero one makes them NaN.
  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION void note_pivot(const Coef& pivot) {
    if (kind != regular) return;
    if (!is_finite(pivot)) {
      note(not_finite, {});
    } else if (pivot == Coef(0)) {
      note(singular, {});
    }
  }

  /// Whether the matrix is regular; flags the line if not.
  KOKKOS_FORCEINLINE_FUNCTION bool admits(Index line, const FaultFlags& faults) const {
    if (kind != regular)
      faults.raise(line, kind == singular ? singular_fault : Fault::breakdown, place);
    return kind == regular;
  }
};

/// Scales a row by a power of two, which rounds nothing, so that its largest entry is near 1/2.
/// Partial pivoting would otherwise prefer rows for their scale. Returns that power.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION RealOf<Coef> equilibrate(Row<Coef, Value>& row, Index index,
                                                     FactorStatus& status) {
  using Real = RealOf<Coef>;
  const std::uint32_t size =
      Kokkos::max(size_bits(row.a), Kokkos::max(size_bits(row.b), size_bits(row.c)));
  const Real scale = equilibrating_scale<Real>(size);
  row = {scale * row.a, scale * row.b, scale * row.c, scale * row.d};
  if (size == 0 || size >= infinite_size<Real>) {
    status.note_row<Real>(size, row.a == Coef(0) && row.b == Coef(0) && row.c == Coef(0), index);
  }
  return scale;
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> select(bool condition, const Row<Coef, Value>& if_true,
                                                    const Row<Coef, Value>& if_false) {
  return {select(condition, if_true.a, if_false.a), select(condition, if_true.b, if_false.b),
          select(condition, if_true.c, if_false.c), select(condition, if_true.d, if_false.d)};
}

/// A step of the LU factorisation. The row of U is (pivot, c, e).
template <class Coef>
struct LUStep {
  bool swaps;
  Coef pivot, inverse, c, e;
  Coef multiplier;
};

/// The open row has only b and c. Both rows are equilibrated.
///
/// Rows swap if the next has the larger pivot, unless the step without a swap changes the next
/// diagonal by less than its own size. That step is stable entry by entry, at any scale of the rows
/// and of the unknowns, so dominant and positive definite lines never swap.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION LUStep<Coef> eliminate_with_swap(Row<Coef, Value>& open,
                                                             const Row<Coef, Value>& next) {
  const bool is_stable =
      magnitude(next.a) * magnitude(open.c) < magnitude(open.b) * magnitude(next.b);
  const bool swaps = !is_stable && magnitude(next.a) > magnitude(open.b);
  // With the entries of the pivot's column and of the two after it as a, b and c.
  const Row<Coef, Value> shifted{open.b, open.c, Coef(0), open.d};
  const Row<Coef, Value> pivot = select(swaps, next, shifted);
  const Row<Coef, Value> other = select(swaps, shifted, next);
  const Coef inverse = reciprocal(pivot.a);
  const Coef multiplier = other.a * inverse;
  open = {Coef(0), other.b - multiplier * pivot.b, other.c - multiplier * pivot.c,
          other.d - multiplier * pivot.d};
  return {swaps, pivot.a, inverse, pivot.b, pivot.c, multiplier};
}

}  // namespace PascalTDMA::detail
