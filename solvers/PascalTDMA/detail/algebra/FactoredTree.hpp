#pragma once

// A SegmentTree of a band that all lines share. The coefficients of its merges are computed once,
// so that a line merges only right-hand sides.

#include <PascalTDMA/detail/algebra/BandRows.hpp>
#include <PascalTDMA/detail/algebra/SegmentTree.hpp>

namespace PascalTDMA::detail {

/// What `merge` multiplies right-hand sides by, and the pivot row that it leaves. Closing a line
/// needs only the first two.
template <class T, int R>
struct FactoredMerge {
  Block<T, R> last_c;
  BlockLU<T, R> inverse;
  Block<T, R> first_c, next_a, pivot_a, pivot_c;
  Growth<RealOf<T>> growth;

  /// Extends `run` by `next`.
  KOKKOS_FUNCTION static FactoredMerge of(BlockSegment<T, R>& run, const BlockSegment<T, R>& next) {
    FactoredMerge own{run.last.c,  inverse_pivot(eliminate_after(run.last, next.first)),
                      run.first.c, next.last.a,
                      {},          {},
                      {}};
    const BlockPivot<T, R> pivot = merge(run, next, own.growth);
    own.pivot_a = pivot.a;
    own.pivot_c = pivot.c;
    return own;
  }

  KOKKOS_FUNCTION static FactoredMerge closing(const BlockSegment<T, R>& line, bool cyclic) {
    FactoredMerge own{
        line.last.c,
        reciprocal(cyclic ? sum_of(eliminate_after(line.last, line.first)) : line.last.b),
        {},
        {},
        {},
        {},
        {}};
    close_line(line, cyclic, own.growth);
    return own;
  }
};

/// A Segment without its coefficients.
template <class T, int R>
struct RhsSegment {
  struct {
    Column<T, R> d;
  } first, last;
  T padding;  ///< so that neighbours start in different memory banks
};

/// The Segment of a whole chunk, whose coefficients stay in the table.
template <class T, int R>
struct FactoredSegment : Segment<const Block<T, R>&, Column<T, R>> {
  const FactoredMerge<T, R>& closing;
};

template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION Segment<const Block<T, R>&, Column<T, R>> as_record(
    const FactoredSegment<T, R>& segment, Growth<RealOf<T>>& /*growth*/) {
  return {segment.first, segment.last};
}

template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION BlockEnds<T, R> close_line(const FactoredSegment<T, R>& line,
                                                       bool cyclic, Growth<RealOf<T>>& growth) {
  const Column<T, R> last =
      line.closing.inverse * (line.last.d - line.closing.last_c * line.first.d);
  growth = line.closing.growth;
  growth.require_finite(last);
  return {cyclic ? last : Column<T, R>(0), last};
}

template <class T, int R>
struct FactoredTree
    : SegmentTree<Block<T, R>, Column<T, R>, true, RhsSegment<T, R>, RhsSegment<T, R>> {
  /// For each run, the merge that joins it to those before. The first run has the closing.
  const FactoredMerge<T, R>* merges;
  const BlockSegment<T, R>* chunk;

  KOKKOS_FORCEINLINE_FUNCTION void merge_pair(int left, int gap, int lane,
                                              Growth<RealOf<T>>& growth) const {
    const FactoredMerge<T, R>& by = merges[left + gap];
    RhsSegment<T, R>& own = this->slot(left, lane);
    RhsSegment<T, R>& next = this->slot(left + gap, lane);
    const Column<T, R> pivot = by.inverse * (own.last.d - by.last_c * next.first.d);
    own.first.d = own.first.d - by.first_c * pivot;
    own.last.d = next.last.d - by.next_a * pivot;
    next.first.d = pivot;
    growth = by.growth;
    growth.require_finite(pivot);
  }

  KOKKOS_FORCEINLINE_FUNCTION void split_pair(int left, int gap, int lane) const {
    const FactoredMerge<T, R>& by = merges[left + gap];
    RhsSegment<T, R>& next = this->slot(left + gap, lane);
    next.last.d = next.first.d - by.pivot_a * this->x_before(left, lane) -
                  by.pivot_c * this->x_before(left + 2 * gap, lane);
  }

  KOKKOS_FORCEINLINE_FUNCTION FactoredSegment<T, R> root(int lane) const {
    const auto& [first, last] = *chunk;
    const RhsSegment<T, R>& own = this->slot(0, lane);
    return {{{first.a, first.c, own.first.d}, {last.a, last.b, last.c, own.last.d}}, merges[0]};
  }
};

}  // namespace PascalTDMA::detail
