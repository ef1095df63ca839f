#pragma once

#include <PascalTDMA/detail/CompilerHints.hpp>
#include <PascalTDMA/detail/Elimination.hpp>
#include <PascalTDMA/detail/Interface.hpp>
#include <PascalTDMA/detail/SegmentTree.hpp>
#include <PascalTDMA/detail/team/Crew.hpp>
#include <PascalTDMA/detail/team/RowStage.hpp>
#include <PascalTDMA/detail/team/TeamShape.hpp>
#include <PascalTDMA/detail/team/TeamTile.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The register and scratch budget of a team kernel, from the size of what it holds.
template <class System, bool AlongRows>
struct TeamBudget {
  using Value = typename System::Value;
  static constexpr bool single = sizeof(Value) == sizeof(float);

  /// One Segment per thread must fit in the 48 KiB of level-0 scratch.
  static constexpr int threads = sizeof(Segment<typename System::Coef, Value>) <= 64 ? 512 : 256;

  /// A run fills half of a thread's registers. Along rows, longer runs would spread a warp's loads
  /// over too many cache lines, so floats take twice the threads instead.
  static constexpr int row_run = single && !AlongRows ? 16 : 8;
  static constexpr int run_length = is_interface<System> ? 4 : row_run;
  using Bounds = Kokkos::LaunchBounds<threads, single && AlongRows ? 2 : 1>;

  static constexpr TeamLimits limits{threads, run_length, sizeof(Value), AlongRows};
};

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void keep_pivot(Row<Coef, Value>& row,
                                            const Solved<Coef, Value>& pivot) {
  row = {pivot.a, row.b, pivot.c, pivot.d};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Solved<Coef, Value> kept_pivot(const Row<Coef, Value>& row) {
  return {row.a, row.c, row.d};
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void keep_pivot(PackedSegment<Coef, Value>& segment,
                                            const Solved<Coef, Value>& pivot) {
  segment.first = pivot;
}

template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Solved<Coef, Value> kept_pivot(
    const PackedSegment<Coef, Value>& segment) {
  return segment.first;
}

/// The GPU kernel. Each thread reduces a run of a line in registers, the team merges the runs in a
/// tree in scratch and splits them again, and each thread finishes its run.
template <class Exec, class System, bool AlongRows>
class TeamKernel {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Element = typename System::Element;
  using Budget = TeamBudget<System, AlongRows>;
  static constexpr int run_length = Budget::run_length;

  struct Registers {
    int lane, run, count;          // this thread's run and its length
    int tree_lane, tree_row;       // its place in the tree, where lanes are always fastest
    Element elements[run_length];  // each gives way to its pivot row
    Ends<Value> given;
    Value x[run_length];
  };

  using Team = Crew<Exec, Registers, Segment<Coef, Value>>;

  using Tree = SegmentTree<Coef, Value>;
  using Stage = RowStage<Value, run_length>;

 public:
  static void launch(const Exec& exec, const System& system,
                     const EliminationPass<Coef, Value>& pass, const TeamShape& shape) {
    using Bounds = typename Budget::Bounds;
    const int threads = shape.lanes * shape.runs;
    Kokkos::parallel_for(
        kernel_label(pass.step),
        Team::template policy<Bounds>(exec, shape.groups * shape.chunks, threads, slots(threads)),
        TeamKernel(system, pass, shape));
  }

  KOKKOS_FUNCTION void operator()(const typename Team::Member& member) const {
    const int threads = shape_.lanes * shape_.runs;
    Team team(member, threads, slots(threads));
    const TeamTile tile =
        find_tile<AlongRows, run_length>(member, shape_, pass_.step, system_.lines, system_.length);
    const Tree tree{team.slots(), shape_.lanes, tile.runs};

    // The barrier after the loads keeps the compiler from sinking each behind a division.
    team.each([&](int thread, Registers& own) { load(tile, thread, own); });
    team.each([&](int, Registers& own) { reduce_run(tile, tree, own); });
    int gap = 1;
    for (; gap < tile.runs; gap *= 2) {
      team.each([&](int, Registers& own) { merge_pair(tile, tree, gap, own); });
    }
    team.each([&](int, Registers& own) { conclude(tile, tree, own); });
    if (pass_.step == Step::reduce) return;
    for (gap /= 2; gap > 0; gap /= 2) {
      team.each([&](int, Registers& own) { split_pair(tile, tree, gap, own); });
    }
    team.each([&](int, Registers& own) { finish_run(tile, tree, own); });
    if constexpr (AlongRows) {
      team.each([&](int, Registers& own) { stage_run(tile, tree, own); });
      team.each([&](int, Registers& own) { store_staged(tile, tree, own); });
    }
  }

 private:
  TeamKernel(const System& system, const EliminationPass<Coef, Value>& pass, const TeamShape& shape)
      : system_(system), pass_(pass), shape_(shape) {}

  /// The stage takes the place of the tree, once that has served.
  KOKKOS_FORCEINLINE_FUNCTION static int slots(int threads) {
    constexpr int stage_bytes = AlongRows ? Stage::words_per_thread * sizeof(Value) : 0;
    const auto stage_slots = divide_up(Index{threads} * stage_bytes, sizeof(Segment<Coef, Value>));
    return Kokkos::max(Tree::padded(threads), static_cast<int>(stage_slots));
  }

  KOKKOS_FORCEINLINE_FUNCTION Stage stage(const TeamTile& tile, const Tree& tree,
                                          const Registers& own) const {
    return {reinterpret_cast<Value*>(tree.slots) + own.lane * shape_.runs * Stage::words_per_thread,
            own.run, tile.runs};
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const TeamTile& tile, int thread, Registers& own) const {
    own.tree_row = thread / shape_.lanes;
    own.tree_lane = thread - own.tree_row * shape_.lanes;
    own.lane = AlongRows ? thread / shape_.runs : own.tree_lane;
    own.run = AlongRows ? thread - own.lane * shape_.runs : own.tree_row;
    const int rows_left = tile.rows - own.run * run_length;
    own.count = own.lane < tile.lanes ? Kokkos::min(rows_left, int{run_length}) : 0;
    // Idle threads too: a register that only some paths set stays reserved through the kernel.
    system_.load(tile.first_line + own.lane, rows_of(tile, own), own.elements);
    own.given = is_root(tile, own) ? pass_.given_ends(tile.first_line + own.tree_lane, tile.chunk)
                                   : Ends<Value>{};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Run rows_of(const TeamTile& tile, const Registers& own) {
    return {tile.first_row + own.run * run_length, own.count};
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_root(const TeamTile& tile, const Registers& own) {
    return own.tree_row == 0 && own.tree_lane < tile.lanes;
  }

  KOKKOS_FORCEINLINE_FUNCTION void reduce_run(const TeamTile& tile, const Tree& tree,
                                              Registers& own) const {
    const Index line = tile.first_line + own.lane;
    if (own.count > 0) system_.adjust(line, rows_of(tile, own).first, own.elements);
    Health<RealOf<Value>> health;
    Segment<Coef, Value> run = as_segment(own.elements[0]);
    PASCALTDMA_UNROLL
    for (int k = 1; k < run_length; ++k) {
      if (k >= own.count) break;
      keep_pivot(own.elements[k - 1], merge(run, own.elements[k], health));
    }
    tree.slot(own.run, own.lane) = run;
    pass_.alarm.report(line, health);
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge_pair(const TeamTile& tile, const Tree& tree, int gap,
                                              const Registers& own) const {
    const int left = 2 * gap * own.tree_row;
    if (left + gap >= tile.runs || own.tree_lane >= tile.lanes) return;
    Health<RealOf<Value>> health;
    tree.merge_pair(left, gap, own.tree_lane, health);
    pass_.alarm.report(tile.first_line + own.tree_lane, health);
  }

  KOKKOS_FORCEINLINE_FUNCTION void conclude(const TeamTile& tile, const Tree& tree,
                                            const Registers& own) const {
    if (!is_root(tile, own)) return;
    const Index line = tile.first_line + own.tree_lane;
    Health<RealOf<Value>> health;
    tree.set_ends(own.tree_lane, conclude_chunk(pass_, line, tile.chunk,
                                                tree.slot(0, own.tree_lane), own.given, health));
    pass_.alarm.report(line, health);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void split_pair(const TeamTile& tile, const Tree& tree,
                                                     int gap, const Registers& own) {
    const int left = 2 * gap * own.tree_row;
    if (left + gap >= tile.runs || own.tree_lane >= tile.lanes) return;
    tree.split_pair(left, gap, own.tree_lane);
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish_run(const TeamTile& tile, const Tree& tree,
                                              Registers& own) const {
    const Ends<Value> ends = tree.ends(own.run, own.lane);
    own.x[run_length - 1] = ends.last;
    PASCALTDMA_UNROLL
    for (int k = run_length - 1; k > 0; --k) {
      own.x[k - 1] = k < own.count
                         ? back_substitute(kept_pivot(own.elements[k - 1]), ends.before, own.x[k])
                         : ends.last;
    }
    // Anything that is not finite has spread to the first unknown.
    const Value first = own.x[0];
    const Index line = tile.first_line + own.lane;
    if constexpr (!AlongRows) system_.store(line, rows_of(tile, own), ends.before, own.x);
    if (own.count > 0) pass_.alarm.require_finite(line, first);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage_run(const TeamTile& tile, const Tree& tree,
                                             const Registers& own) const {
    if (own.count > 0) stage(tile, tree, own).in_run([&](int k, Value& cell) { cell = own.x[k]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_staged(const TeamTile& tile, const Tree& tree,
                                                Registers& own) const {
    if (own.count <= 0) return;
    stage(tile, tree, own).in_turn([&](int k, const Value& cell) { own.x[k] = cell; });
    const SpacedRows rows{tile.first_row + own.run, tile.runs, 0, tile.rows - own.run};
    system_.output.store(tile.first_line + own.lane, rows, own.x);
  }

  System system_;
  EliminationPass<Coef, Value> pass_;
  TeamShape shape_;
};

}  // namespace PascalTDMA::detail
