#pragma once

// Elimination.hpp's algebra on right-hand sides alone, with multipliers that `factor` has stored.
//
// The order is the same for every kernel and layout: runs of a fixed length, merged in a binary
// tree. Run j joins the runs before it at the level whose gap is the lowest set bit of j.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class Value>
inline constexpr int factored_run = sizeof(Value) > sizeof(double) ? 8 : 16;

/// The d of a Segment's two rows.
template <class Value>
struct SegmentRhs {
  Value first, last;
};

/// A pivot row as it is stored: y = inverse d - a y_previous, and then x = y - c x_next.
template <class Coef>
struct FactoredRow {
  Coef inverse, a, c;

  /// Fills a short run at its front. It hands x_before on and adds nothing.
  KOKKOS_FORCEINLINE_FUNCTION static FactoredRow padding() { return {Coef(0), Coef(-1), Coef(-1)}; }
};

/// What one merge of two Segments does to their right-hand sides.
template <class Coef>
struct MergeFactors {
  Coef last_c, inverse;  ///< give the pivot row's d
  Coef first_c, next_a;  ///< remove that row from the merged Segment's two rows
  Coef a, c;             ///< of the pivot row
};

/// The same for close_line or pack. The first run joins nothing, so it has room for this.
template <class Coef>
struct RootFactors {
  Coef last_c, inverse;
  Coef growth;              ///< of the Growth of the whole factorisation
  Coef packed_a, packed_c;  ///< couple the packed Segment's first and last rows to the outside
};

/// The stored words of one run: those of its MergeFactors, then those of its rows.
template <class Coef>
struct RunWords {
  static constexpr int joint_words = 6;
  static constexpr int row_words = 3;

  Coef* words;
  int stride;

  KOKKOS_FORCEINLINE_FUNCTION Coef& operator[](int word) const {
    return words[Index{word} * stride];
  }

  /// For any record of six words.
  template <class Record = MergeFactors<Coef>>
  KOKKOS_FORCEINLINE_FUNCTION Record joint() const {
    const RunWords& self = *this;
    return {self[0], self[1], self[2], self[3], self[4], self[5]};
  }

  KOKKOS_FORCEINLINE_FUNCTION RootFactors<Coef> closing() const {
    const RunWords& self = *this;
    return {self[0], self[1], self[2], self[3], self[4]};
  }

  KOKKOS_FORCEINLINE_FUNCTION FactoredRow<Coef> row(int k) const {
    const int first = joint_words + row_words * k;
    return {(*this)[first], (*this)[first + 1], (*this)[first + 2]};
  }

  template <class... Word>
  KOKKOS_FORCEINLINE_FUNCTION void write(int first, const Word&... word) const {
    (((*this)[first++] = word), ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_row(int k, const FactoredRow<Coef>& row) const {
    write(joint_words + row_words * k, row.inverse, row.a, row.c);
  }
};

/// Turns a run's right-hand side `y` into the d of its pivot rows.
template <class Coef, class Value, int Length>
KOKKOS_FORCEINLINE_FUNCTION SegmentRhs<Value> reduce_run(const RunWords<Coef>& run,
                                                         Value (&y)[Length]) {
  y[0] = y[0] * run.row(0).inverse;
  Value first = y[0];
  Coef first_c(-1);
  PASCALTDMA_UNROLL_EVERYWHERE
  for (int k = 1; k < Length; ++k) {
    y[k] = y[k] * run.row(k).inverse - run.row(k).a * y[k - 1];
    first_c = -first_c * run.row(k - 1).c;
    if (k < Length - 1) first -= first_c * y[k];
  }
  return {first, y[Length - 1]};
}

/// Turns the result of reduce_run into the solution.
template <class Coef, class Value, int Length>
KOKKOS_FORCEINLINE_FUNCTION void finish_run(const RunWords<Coef>& run, const Ends<Value>& ends,
                                            Value (&y)[Length]) {
  Coef a(-1);
  PASCALTDMA_UNROLL_EVERYWHERE
  for (int k = 0; k < Length - 1; ++k) {
    a = -a * run.row(k).a;
    y[k] -= a * ends.before;
  }
  y[Length - 1] = ends.last;
  PASCALTDMA_UNROLL_EVERYWHERE
  for (int k = Length - 2; k >= 0; --k) y[k] -= run.row(k).c * y[k + 1];
}

/// The tree over the runs of one chunk of a line, in one slot per run and one more. Once a run is
/// merged, its `first` keeps the d of that pivot row; once it is split off, its `last` keeps the
/// unknown just before it.
template <class Value>
struct RhsTree {
  SegmentRhs<Value>* slots;
  int stride;
  int runs;

  KOKKOS_FORCEINLINE_FUNCTION SegmentRhs<Value>& slot(int run) const {
    return slots[Index{run} * stride];
  }

  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION void merge(int run, int gap, const MergeFactors<Coef>& joint) const {
    SegmentRhs<Value>& left = slot(run - gap);
    SegmentRhs<Value>& right = slot(run);
    const Value d = (left.last - joint.last_c * right.first) * joint.inverse;
    left.first -= joint.first_c * d;
    left.last = right.last - joint.next_a * d;
    right.first = d;
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_ends(const Ends<Value>& ends) const {
    slot(0).last = ends.before;
    slot(runs).last = ends.last;
  }

  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION void split(int run, int gap, const MergeFactors<Coef>& joint) const {
    const PivotRow<Coef, Value> pivot{joint.a, joint.c, slot(run).first};
    const int after = run + gap < runs ? run + gap : runs;
    slot(run).last = back_substitute(pivot, slot(run - gap).last, slot(after).last);
  }

  KOKKOS_FORCEINLINE_FUNCTION Ends<Value> ends(int run) const {
    return {slot(run).last, slot(run + 1).last};
  }
};

/// Calls visit(run, gap) for the merges among `runs` runs, leaves first.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_merge(int runs, const Visit& visit) {
  for (int gap = 1; gap < runs; gap *= 2) {
    for (int run = gap; run < runs; run += 2 * gap) visit(run, gap);
  }
}

/// The same, root first.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_split(int runs, const Visit& visit) {
  int gap = 1;
  while (2 * gap < runs) gap *= 2;
  for (; gap > 0; gap /= 2) {
    for (int run = gap; run < runs; run += 2 * gap) visit(run, gap);
  }
}

}  // namespace PascalTDMA::detail
