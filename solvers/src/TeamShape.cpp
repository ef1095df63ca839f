#include <PascalTDMA/detail/team/TeamShape.hpp>

#include <algorithm>
#include <bit>

namespace PascalTDMA::detail {

TeamShape choose_team_shape(Index lines, Index length, bool one_pass, const TeamLimits& limits,
                            int concurrency, const Tuning& tuning) {
  const Index largest = std::min(limits.threads, tuning.largest_team);
  const Index preferred = std::min<Index>(
      largest, limits.along_rows ? tuning.preferred_team_along_rows : tuning.preferred_team);
  const auto lanes_spanning = [&](int bytes) {
    const Index lanes = limits.along_rows ? 1 : bytes / limits.element_bytes;
    return std::clamp<Index>(lanes, 1, std::min(lines, preferred));
  };
  const Index fewest_lanes = lanes_spanning(tuning.narrowest_team_row);
  const Index good_lanes = lanes_spanning(tuning.preferred_team_row);

  // A line stays whole if a team can hold it, unless two passes are due anyway.
  const Index line_runs = divide_up(length, limits.run_length);
  Index runs = line_runs;
  if (line_runs >
      (one_pass ? largest / fewest_lanes : std::min(largest, 2 * preferred) / good_lanes)) {
    const Index most_runs = std::max<Index>(preferred / good_lanes, 1);
    runs = limits.binary_chunks ? std::bit_floor(static_cast<unsigned>(most_runs))
                                : divide_up(line_runs, divide_up(line_runs, most_runs));
  }
  const Index chunks = divide_up(line_runs, runs);

  // Fill the preferred team with lines, or a larger one if rows would be narrow. A small batch
  // takes narrower teams, to reach every multiprocessor.
  Index lanes = std::max(preferred / runs, std::min(good_lanes, largest / runs));
  const Index resident_teams = std::max(concurrency / 1024, 1);
  lanes = std::min(lanes, divide_up(lines * chunks, resident_teams));
  lanes = std::min(std::max(lanes / fewest_lanes, Index{1}) * fewest_lanes, lines);
  return {static_cast<int>(lanes), static_cast<int>(runs),
          static_cast<int>(runs * limits.run_length), divide_up(lines, lanes), chunks};
}

}  // namespace PascalTDMA::detail
