#pragma once

#include <PascalTDMA/detail/Pass.hpp>
#include <PascalTDMA/detail/team/TeamShape.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A team's part of a system.
struct TeamTile {
  Index first_line, chunk, first_row;
  int lanes, rows, runs;
};

template <bool AlongRows, int RunLength, class Member>
KOKKOS_FORCEINLINE_FUNCTION TeamTile find_tile(const Member& member, const TeamShape& shape,
                                               Step step, Index lines, Index length) {
  // The second pass starts where the first ended, on data that is still in the cache.
  const int team = member.league_rank();
  const unsigned place = step == Step::reconstruct ? member.league_size() - 1 - team : team;
  const auto fastest = static_cast<unsigned>(AlongRows ? shape.chunks : shape.groups);
  const unsigned slow = place / fastest;
  const unsigned fast = place - slow * fastest;
  const Index chunk = AlongRows ? fast : slow;
  const Index first_line = Index{AlongRows ? slow : fast} * shape.lanes;
  const Index first_row = chunk * shape.rows;
  const auto lanes = static_cast<int>(Kokkos::min<Index>(shape.lanes, lines - first_line));
  const auto rows = static_cast<int>(Kokkos::min<Index>(shape.rows, length - first_row));
  return {first_line, chunk, first_row, lanes, rows, (rows + RunLength - 1) / RunLength};
}

}  // namespace PascalTDMA::detail
