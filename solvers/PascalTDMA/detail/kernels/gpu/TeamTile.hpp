#pragma once

#include <PascalTDMA/detail/kernels/Pass.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamShape.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A team's part of a system.
struct TeamTile {
  Index first_line, first_row;
  int chunk, lanes, rows, runs;
};

/// A thread's place in a tile.
struct ThreadIndex {
  int lane, run;
};

/// Deals out chunks to teams, and a chunk's runs to threads.
template <bool AlongRows, int RunLength>
class TeamGrid : public TeamShape {
 public:
  explicit TeamGrid(const TeamShape& shape)
      : TeamShape(shape),
        fastest_(chunks_are_fastest() ? shape.chunks : shape.groups),
        per_lane_(1 / static_cast<float>(shape.lanes)),
        per_run_(1 / static_cast<float>(shape.runs)) {}

  KOKKOS_FORCEINLINE_FUNCTION int threads() const { return lanes * runs; }

  KOKKOS_FORCEINLINE_FUNCTION ThreadIndex lanes_first(int thread) const {
    const int run = quotient(thread, per_lane_);
    return {thread - run * lanes, run};
  }

  /// Neighbouring threads take what lies closest in memory.
  KOKKOS_FORCEINLINE_FUNCTION ThreadIndex memory_order(int thread) const {
    if constexpr (!AlongRows) return lanes_first(thread);
    const int lane = quotient(thread, per_run_);
    return {lane, thread - lane * runs};
  }

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION TeamTile tile(const Member& member, Step step, Index lines,
                                            Index length) const {
    // The second pass starts where the first ended, on data that is still in the cache.
    const int team = member.league_rank();
    const int place = step == Step::reconstruct ? member.league_size() - 1 - team : team;
    const auto slow = static_cast<int>(fastest_.into(place));
    const int fast = place - slow * static_cast<int>(fastest_.value);
    const int chunk = chunks_are_fastest() ? fast : slow;
    const Index line = first_line + Index{chunks_are_fastest() ? slow : fast} * lanes;
    const Index first_row = Index{chunk} * rows;
    const auto own_rows = static_cast<int>(Kokkos::min<Index>(rows, length - first_row));
    return {line,     first_row,
            chunk,    static_cast<int>(Kokkos::min<Index>(lanes, lines - line)),
            own_rows, (own_rows + RunLength - 1) / RunLength};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool chunks_are_fastest() const { return AlongRows || linked; }

  /// As a Divisor does, in the precision that a team's size needs.
  KOKKOS_FORCEINLINE_FUNCTION static int quotient(int thread, float inverse) {
    return static_cast<int>((static_cast<float>(thread) + 0.5F) * inverse);
  }

  Divisor fastest_;
  float per_lane_, per_run_;
};

}  // namespace PascalTDMA::detail
