#pragma once

// Elimination with row swaps on an open line. A step touches only two rows: the *open* one, which
// earlier steps have left, and the next. One becomes the pivot row, and the other is open
// afterwards.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/pivoting/Bands.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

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

/// Whether a step on the rows (b, c) and (next_a, next_b) changes the next diagonal by less than
/// its own size. It is then stable entry by entry, at any scale of the rows and of the unknowns.
template <class Coef>
KOKKOS_FORCEINLINE_FUNCTION bool is_stable_step(const Coef& b, const Coef& c, const Coef& next_a,
                                                const Coef& next_b) {
  return magnitude(next_a) * magnitude(c) < magnitude(b) * magnitude(next_b);
}

/// The open row has only b and c. Both rows are equilibrated. They swap if the next has the larger
/// pivot, unless the step is stable without. So dominant and positive definite lines never swap.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION LUStep<Coef> eliminate_with_swap(Row<Coef, Value>& open,
                                                             const Row<Coef, Value>& next) {
  const bool is_stable = is_stable_step(open.b, open.c, next.a, next.b);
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
