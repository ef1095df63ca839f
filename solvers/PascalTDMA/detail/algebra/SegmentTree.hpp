#pragma once

#include <PascalTDMA/detail/algebra/RowSums.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The binary trees in which a team merges the runs of `lanes` lines, and splits them again.
///
/// Slot (run, lane) holds a Segment until that is merged into the one before it. Its `first` then
/// keeps the pivot row of that merge, and its `last.d` the unknown just before the run.
template <class Coef, class Value, bool Padded = true, class Slot = Segment<Coef, Value>,
          class Held = Segment<Coef, Value>>
struct SegmentTree {
  Slot* slots;
  int lanes, runs;

  KOKKOS_FORCEINLINE_FUNCTION Held& slot(int run, int lane) const {
    return slots[Padded ? padded_slot(run * lanes + lane) : run * lanes + lane];
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge_pair(int left, int gap, int lane,
                                              Growth<RealOf<Value>>& growth) const {
    // Copies, or each store would hold back the loads after it.
    Segment<Coef, Value> merged = slot(left, lane);
    const Segment<Coef, Value> right = slot(left + gap, lane);
    slot(left + gap, lane).first = merge(merged, right, growth);
    slot(left, lane) = merged;
  }

  KOKKOS_FORCEINLINE_FUNCTION const Held& root(int lane) const { return slot(0, lane); }

  KOKKOS_FORCEINLINE_FUNCTION void set_ends(int lane, const Ends<Value>& ends) const {
    x_before(0, lane) = ends.before;
    x_before(runs, lane) = ends.last;
  }

  KOKKOS_FORCEINLINE_FUNCTION void split_pair(int left, int gap, int lane) const {
    Segment<Coef, Value>& right = slot(left + gap, lane);
    without_sum(right.last.d) =
        back_substitute(right.first, x_before(left, lane), x_before(left + 2 * gap, lane));
  }

  KOKKOS_FORCEINLINE_FUNCTION Ends<Value> ends(int run, int lane) const {
    return {x_before(run, lane), x_before(run + 1, lane)};
  }

  /// Past the last run, this is the chunk's last unknown, kept in the root's spare row.
  KOKKOS_FORCEINLINE_FUNCTION Unknown<Value>& x_before(int run, int lane) const {
    return without_sum(run < runs ? slot(run, lane).last.d : slot(0, lane).first.d);
  }
};

}  // namespace PascalTDMA::detail
