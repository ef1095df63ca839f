#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A thread's view of the scratch through which a line's contiguous rows pass. In memory the line's
/// threads take rows in turn, so that a warp's accesses coalesce; in registers each has a run.
template <class Word, int Length, bool NeedsPairs = false>
struct RowStage {
  /// Odd, so that the threads' runs start in different memory banks.
  static constexpr int words_per_thread = Length + 1;

  Word* line;
  int run, runs, rows;

  /// Calls visit(k, the place of the thread's k-th row in memory order).
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void in_turn(const Visit& visit) const {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Length; ++k) {
      const auto row = static_cast<unsigned>(run + k * runs);
      visit(k, line[row + row / Length]);
    }
  }

  /// Calls visit(k, the place of row k of the thread's run).
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void in_run(const Visit& visit) const {
    Word* const own = line + run * words_per_thread;
    const int left = rows - run * Length;
    // A last run of one row takes another from the run before.
    const bool takes = NeedsPairs && left == 1;
    const bool gives = NeedsPairs && left == Length + 1;
    PASCALTDMA_UNROLL
    for (int k = 0; k < Length; ++k) {
      const int place = takes && k < 2 ? 2 * k - 2 : k;
      visit(k, own[gives && k + 1 == Length ? Length : place]);
    }
  }
};

}  // namespace PascalTDMA::detail
