#pragma once

#include <PascalTDMA/detail/distributed/Decay.hpp>
#include <PascalTDMA/detail/factors/SubstituteKernels.hpp>
#include <PascalTDMA/detail/input/RowSystem.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace PascalTDMA::detail {

/// The bytes that the kernels of a plan need at most. A plan serves every layout, with or without
/// factors, and a complex field takes a real matrix too.
template <class Cell, class Value>
class WorkspaceSizes {
 public:
  template <class Family>
  WorkspaceSizes(const Family& family, const Distribution& distribution,
                 std::span<const Round> rounds)
      : lines_(distribution.shape.lines()), rows_(distribution.shape.rows()) {
    const bool tries_neighbours = distribution.tries_neighbours();
    has_one_pass_ = !distribution.exchanges || tries_neighbours;
    if (distribution.exchanges) reduced_rows_.push_back(rows_);
    for (Index window = window_step; tries_neighbours && window <= longest_window;
         window += window_step) {
      reduced_rows_.push_back(fitted_window(window, rows_));
    }
    make_room<StoredSystem<Cell, Value>>(family, rounds);
    make_room<StoredSystem<RealOf<Cell>, Value>>(family, rounds);
    make_room<FactoredRows<Cell, Value>>(family, rounds);
    if (lines_ > 0 && rows_ > 0) make_room_for(family);
  }

  Index row_levels = 0;
  Index rank_levels = 0;
  Index tile_scratch = 0;
  Index mail = 0;

 private:
  template <class System, class Family>
  void make_room(const Family& family, std::span<const Round> rounds) {
    const auto kernels = kernels_for<System>(family);
    const auto fit_rows = [&](Index lines, Index rows, bool one_pass) {
      for (const bool rows_are_fastest : {false, true}) {
        row_levels = std::max(
            row_levels, level_bytes<System>(kernels, lines, rows, rows_are_fastest, one_pass));
      }
    };
    if (has_one_pass_) fit_rows(lines_, rows_, true);
    for (const Index rows : reduced_rows_) {
      fit_rows(lines_, rows, false);
      if (has_one_pass_) fit_rows(1, rows, false);
    }
    for (const Round& round : rounds) {
      rank_levels =
          std::max(rank_levels, level_bytes<typename System::Reduced>(
                                    kernels, round.owned.count, round.holders(), false, true));
    }
  }

  template <class Exec>
  void make_room_for(const TeamKernels<Exec>& teams) {
    if (!has_one_pass_) return;
    mail = std::max(teams.template mail_bytes<StoredSystem<Cell, Value>>(lines_, rows_),
                    teams.template mail_bytes<StoredSystem<RealOf<Cell>, Value>>(lines_, rows_));
  }

  template <class Exec>
  void make_room_for(const TileKernels<Exec>& tiles) {
    tile_scratch = total_tile_scratch_bytes(lines_, rows_, sizeof(Value), tiles.exec.concurrency(),
                                            tiles.tuning);
    reduced_rows_.push_back(rows_);
    for (const Index rows : reduced_rows_) {
      const Index replayed = choose_binary_chunking(rows, factored_run<Value>, tiles.tuning).rows;
      tile_scratch = std::max(
          tile_scratch, tile_scratch_bytes(narrowest_tile, replayed, replay_cell_bytes<Value>));
    }
  }

  Index lines_, rows_;
  bool has_one_pass_;
  std::vector<Index> reduced_rows_;
};

}  // namespace PascalTDMA::detail
