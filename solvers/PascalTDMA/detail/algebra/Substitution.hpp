#pragma once

// The elimination of a run on its right-hand side alone, with multipliers that were computed once.
// The result is an ordinary Segment, so runs merge as ever.

#include <PascalTDMA/detail/algebra/Elimination.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// y = inverse d - a y_previous gives the d of a row's PivotRow, and the run's first row takes
/// -first_c y of it.
template <class Coef>
struct ForwardFactors {
  Coef inverse, a, first_c;
};

/// The a and c of a row's PivotRow.
template <class Coef>
struct BackwardFactors {
  Coef a, c;
};

/// The d of a Segment's two rows.
template <class Value>
struct SegmentRhs {
  Value first, last;
};

/// Adds a row to a run that started from zeros. Afterwards `run.last` is the row's y.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void substitute_forward(SegmentRhs<Value>& run,
                                                    const ForwardFactors<Coef>& row,
                                                    const Value& d) {
  run.last = row.inverse * d - row.a * run.last;
  run.first = run.first - row.first_c * run.last;
}

/// The Segment of a run, from that of its matrix.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> with_rhs(const Segment<Coef, Coef>& matrix,
                                                          const SegmentRhs<Value>& rhs) {
  return {{matrix.first.a, matrix.first.c, rhs.first},
          {matrix.last.a, matrix.last.b, matrix.last.c, rhs.last}};
}

}  // namespace PascalTDMA::detail
