#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A thread's view of the scratch through which a line's contiguous rows pass. In memory the line's
/// threads take rows in turn, so that a warp's accesses coalesce; in registers each has a run.
template <class Word, int Length, int Reach>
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
    // A last run of too few rows takes some from the run before.
    const int taken = Reach > 1 && left > 0 && left < Reach ? Reach - left : 0;
    const int given =
        Reach > 1 && left > Length && left < Length + Reach ? Length + Reach - left : 0;
    PASCALTDMA_UNROLL
    for (int k = 0; k < Length; ++k) {
      const int place = k < Reach ? k - taken - (k < taken ? 1 : 0) : k;
      visit(k, own[k + Reach > Length && k + given >= Length ? Length : place]);
    }
  }
};

}  // namespace PascalTDMA::detail
