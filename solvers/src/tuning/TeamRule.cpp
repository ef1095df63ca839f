#include "tuning/KernelRules.hpp"

#include <PascalTDMA/detail/tuning/TeamBudget.hpp>

#include <algorithm>
#include <optional>

namespace PascalTDMA::detail {
namespace {

/// A team takes one chunk of `lanes` neighbouring lines, and cuts each into `runs`, one per thread.
class TeamRule {
 public:
  TeamRule(const KernelProblem& problem, const DeviceTraits& device, const Tuning& tuning)
      : problem_(problem),
        operation_(problem.tracers > 1 ? Operation::eliminate_once : operation_for(problem.kind)),
        budget_(operation_, problem.type, problem.rows_are_fastest, problem.evaluates),
        gpu_(device.gpu),
        processors_(device.gpu.processors),
        largest_(std::min({budget_.resident_threads, device.largest_team, tuning.largest_team})),
        preferred_(even_team(problem.rows_are_fastest || budget_.run_length > 16
                                 ? tuning.preferred_team_along_rows
                                 : tuning.preferred_team)),
        fewest_lanes_(lanes_spanning(tuning.narrowest_team_row)),
        good_lanes_(lanes_spanning(tuning.preferred_team_row)) {}

  KernelChoice choose() {
    for (Index run_rows = budget_.run_length; run_rows >= shortest_run(); --run_rows)
      consider_whole(run_rows);
    if (problem_.one_pass && budget_.may_link) consider_linked();
    if (!best_) return chunked();

    KernelChoice choice = best_->linked ? *best_ : spread(*best_);
    if (choice.linked)
      choice.workspace_bytes = problem_.lines * choice.chunks * problem_.type.record();
    // Further ahead, the rows would leave the level-2 cache before their team starts. Four arrays
    // with contiguous rows keep memory busy without it.
    if (problem_.one_pass && (!problem_.rows_are_fastest || operation_ != Operation::eliminate)) {
      const Index tiles = resident_teams(choice) * processors_ / choice.chunks;
      choice.tiles_ahead = static_cast<int>(tiles * (choice.linked ? 3 : 4) / 10);
    }
    return choice;
  }

 private:
  /// One team holds its lines. Unless that saves a pass, it must be as wide as a chunk's would be.
  void consider_whole(Index run_rows) {
    const Index runs = divide_up(problem_.rows, run_rows);
    const Index narrowest = problem_.one_pass ? fewest_lanes_ : good_lanes_;
    // Callables wait for their loads, so more teams take turns.
    const Index smallest = problem_.rows_are_fastest && problem_.evaluates ? 64 : 96;
    for (Index teams = budget_.resident_threads / smallest; teams >= 1; --teams) {
      const Index threads = std::min(budget_.resident_threads / teams / 32 * 32, largest_);
      for (const Index unit : {good_lanes_, fewest_lanes_, sector_lanes(), Index{1}}) {
        Index lanes = threads / runs / unit * unit;
        while (lanes >= narrowest && !fits(shape(lanes, runs, run_rows))) lanes -= unit;
        if (lanes >= narrowest) consider(shape(lanes, runs, run_rows));
      }
    }
    // Five diagonals are bound by arithmetic, so a narrower team beats linked ones.
    const bool is_band = problem_.type.reach > 1 && operation_ == Operation::eliminate;
    for (Index lanes = narrowest - 1; is_band && !best_ && 2 * lanes > narrowest; --lanes) {
      if (lanes * runs <= largest_) consider(shape(lanes, runs, run_rows));
    }
  }

  /// Linked teams are fast only if those of a line run at once, so they take half the device at
  /// most. A team needs a thread for each of their Segments.
  void consider_linked() {
    if (best_ && resident_teams(*best_) > 1) return;
    for (const Index lanes :
         {fewest_lanes_, (fewest_lanes_ + good_lanes_) / 2, good_lanes_, widest_lanes()}) {
      for (Index runs = largest_ / 2 / lanes; runs >= 2; --runs) {
        KernelChoice choice = even_chunks(lanes, runs);
        if (choice.chunks > std::min<Index>({runs, most_linked_chunks, processors_ / 2})) break;
        choice.linked = true;
        if (choice.chunks > 1 && choice.chunks <= choice.runs) consider(choice);
        runs = choice.runs;
      }
    }
  }

  /// Two passes. A few lines are shared out evenly, so that no team is left with a sliver.
  KernelChoice chunked() const {
    const Index tiles = problem_.lines / good_lanes_;
    const Index lanes =
        tiles < 8 ? std::min(divide_up(problem_.lines, tiles), preferred_) : good_lanes_;
    Index runs = preferred_ / lanes;
    while (!fits(even_chunks(lanes, runs))) --runs;
    return even_chunks(lanes, runs);
  }

  /// A small batch takes narrower teams, to reach every multiprocessor.
  KernelChoice spread(KernelChoice choice) const {
    const Index sector = sector_lanes();
    const Index lanes = divide_up(problem_.matrices(), 2 * processors_) / sector * sector;
    choice.lanes = static_cast<int>(std::min<Index>(choice.lanes, std::max(lanes, fewest_lanes_)));
    return choice;
  }

  void consider(const KernelChoice& choice) {
    if (fits(choice) && (!best_ || merit(choice) > merit(*best_))) best_ = choice;
  }

  int scratch_of(const KernelChoice& choice) const {
    return budget_.scratch_bytes(choice.lanes, choice.runs, choice.linked_chunks());
  }

  bool fits(const KernelChoice& choice) const {
    return scratch_of(choice) <= gpu_.free_scratch(static_cast<int>(largest_));
  }

  /// The lines that a multiprocessor holds, over the time that a team takes for them. The weights
  /// are fitted to an H100 and an H200.
  double merit(const KernelChoice& choice) const {
    const Index teams = resident_teams(choice);
    const auto lines =
        static_cast<double>(teams * choice.lanes) / static_cast<double>(choice.chunks);
    const auto run_rows = static_cast<int>(choice.chunk_rows / choice.runs);
    // A lone team loads nothing while it computes, and linked ones wait for each other.
    const double for_count = teams > 1 ? 1 : 0.84;
    double if_linked = operation_ == Operation::eliminate ? 0.55 : 0.65;
    if (problem_.type.reach > 1) if_linked = 0.4;
    const double for_links = choice.linked ? if_linked : 1;
    return lines * useful_width(choice.lanes) * for_count * for_links / (run_rows + 50);
  }

  /// The ends of each piece of a row cost as much as some more lanes would. That counts most where
  /// there is least arithmetic.
  double useful_width(Index lanes) const {
    if (problem_.rows_are_fastest) return 1;
    double ends = operation_ == Operation::eliminate ? 6 : 2;
    if (operation_ == Operation::substitute && problem_.type.reach <= 2) ends = 12;
    const auto words = static_cast<double>(std::min(lanes, widest_lanes()) *
                                           divide_up(problem_.type.cell.bytes(), 8));
    // Whole sectors gain little if the rows do not start at one.
    const double if_ragged = problem_.lines % sector_lanes() == 0 ? 0.75 : 0.92;
    return words / (words + ends) * (lanes % sector_lanes() == 0 ? 1 : if_ragged);
  }

  Index resident_teams(const KernelChoice& choice) const {
    const auto threads = static_cast<int>(round_up(Index{choice.lanes} * choice.runs, 32));
    return gpu_.resident_teams(threads, scratch_of(choice), budget_.resident_threads);
  }

  /// Shorter runs can employ the threads that whole ones would leave idle.
  Index shortest_run() const {
    return budget_.shortens_runs ? budget_.run_length * 2 / 3 : budget_.run_length;
  }

  /// At most so many threads, such that whole teams fill a multiprocessor.
  Index even_team(Index most) const {
    return std::min(largest_, budget_.resident_threads / divide_up(budget_.resident_threads, most));
  }

  Index lanes_spanning(int bytes) const {
    const Index lanes = problem_.rows_are_fastest ? 1 : bytes / problem_.type.cell.bytes();
    return std::clamp<Index>(lanes, 1, std::min(problem_.lines, preferred_));
  }

  Index sector_lanes() const { return divide_up(fewest_lanes_, 2); }

  /// Memory gets no faster beyond these.
  Index widest_lanes() const { return problem_.rows_are_fastest ? 1 : 2 * good_lanes_; }

  KernelChoice even_chunks(Index lanes, Index most_runs) const {
    const Index runs = divide_up(problem_.rows, budget_.run_length);
    return shape(lanes, divide_up(runs, divide_up(runs, most_runs)), budget_.run_length);
  }

  KernelChoice shape(Index lanes, Index runs, Index run_rows) const {
    return {.problem = problem_,
            .schedule = problem_.rows_are_fastest ? Schedule::teams_along_rows : Schedule::teams,
            .operation = operation_,
            .lanes = static_cast<int>(std::min(lanes, problem_.lines)),
            .chunk_rows = runs * run_rows,
            .chunks = divide_up(problem_.rows, runs * run_rows),
            .runs = static_cast<int>(runs)};
  }

  const KernelProblem& problem_;
  Operation operation_;
  TeamBudget budget_;
  GpuLimits gpu_;
  Index processors_, largest_, preferred_, fewest_lanes_, good_lanes_;
  std::optional<KernelChoice> best_;
};

}  // namespace

KernelChoice choose_teams(const KernelProblem& problem, const DeviceTraits& device,
                          const Tuning& tuning) {
  // A thread that holds a whole line reads either layout well, and this kernel has shorter runs.
  KernelProblem as_swept = problem;
  if (problem.kind == MatrixKind::per_line && problem.rows <= 8) as_swept.rows_are_fastest = true;
  return TeamRule(as_swept, device, tuning).choose();
}

}  // namespace PascalTDMA::detail
