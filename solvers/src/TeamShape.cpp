#include <PascalTDMA/detail/kernels/gpu/TeamShape.hpp>

#include <algorithm>
#include <bit>
#include <optional>

namespace PascalTDMA::detail {
namespace {

/// The first of whole, linked and chunked that applies is the fastest.
class Rule {
 public:
  Rule(Index lines, Index length, const TeamLimits& limits, int concurrency, const Tuning& tuning)
      : lines_(lines),
        line_runs_(divide_up(length, limits.run_length)),
        limits_(limits),
        resident_teams_(std::max(concurrency / 1024, 1)),
        largest_(std::min(limits.threads, tuning.largest_team)),
        preferred_(std::min<Index>(largest_, limits.along_rows ? tuning.preferred_team_along_rows
                                                               : tuning.preferred_team)),
        fewest_lanes_(lanes_spanning(tuning.narrowest_team_row)),
        good_lanes_(lanes_spanning(tuning.preferred_team_row)) {}

  /// One team holds its lines. It grows past twice the preferred size only to save a pass.
  std::optional<TeamShape> whole(bool saves_pass) const {
    const Index threads = saves_pass ? largest_ : std::min(2 * preferred_, largest_);
    if (line_runs_ * (saves_pass ? fewest_lanes_ : good_lanes_) > threads) return {};
    const Index lanes =
        std::max(preferred_ / line_runs_, std::min(good_lanes_, largest_ / line_runs_));
    // A small batch takes narrower teams, to reach every multiprocessor.
    const Index spread = std::min(lanes, divide_up(lines_, resident_teams_));
    const Index sector = divide_up(fewest_lanes_, 2);
    return shape(std::max(spread / sector * sector, fewest_lanes_), line_runs_);
  }

  /// The teams of a line wait for each other, so all must fit on the device with room to spare.
  /// Their Segments take as much scratch as a team's own, and one thread each.
  std::optional<TeamShape> linked(Index most_teams) const {
    const Index most_runs = largest_ / 2 / fewest_lanes_;
    if (!limits_.links || most_runs == 0) return {};
    TeamShape result = shape(fewest_lanes_, even_runs(most_runs));
    result.linked = true;
    if (result.chunks > std::min<Index>(result.runs, most_teams)) return {};
    return result;
  }

  /// Two passes. A few lines are shared out evenly, so that no team is left with a sliver.
  TeamShape chunked() const {
    const Index groups = lines_ / good_lanes_;
    const Index lanes = groups < 8 ? std::min(divide_up(lines_, groups), preferred_) : good_lanes_;
    const auto most_runs = static_cast<unsigned>(preferred_ / lanes);
    return shape(lanes, limits_.binary_chunks ? std::bit_floor(most_runs) : even_runs(most_runs));
  }

 private:
  Index lanes_spanning(int bytes) const {
    const Index lanes = limits_.along_rows ? 1 : bytes / limits_.element_bytes;
    return std::clamp<Index>(lanes, 1, std::min(lines_, preferred_));
  }

  Index even_runs(Index most) const { return divide_up(line_runs_, divide_up(line_runs_, most)); }

  TeamShape shape(Index wanted_lanes, Index runs) const {
    const Index lanes = std::min(wanted_lanes, lines_);
    return {static_cast<int>(lanes), static_cast<int>(runs),
            static_cast<int>(runs * limits_.run_length), divide_up(lines_, lanes),
            divide_up(line_runs_, runs)};
  }

  Index lines_, line_runs_;
  TeamLimits limits_;
  Index resident_teams_, largest_, preferred_, fewest_lanes_, good_lanes_;
};

}  // namespace

TeamShape choose_team_shape(Index lines, Index length, bool one_pass, const TeamLimits& limits,
                            int concurrency, const Tuning& tuning) {
  const Rule rule(lines, length, limits, concurrency, tuning);
  if (const auto shape = rule.whole(one_pass)) return *shape;
  // A multiprocessor has up to 2048 threads: this is half of the multiprocessors at most.
  const Index most_linked = tuning.emulate_teams ? tuning.largest_team : concurrency / 4096;
  if (const auto shape = one_pass ? rule.linked(most_linked) : std::nullopt) return *shape;
  return rule.chunked();
}

}  // namespace PascalTDMA::detail
