#pragma once

#include <PascalTDMA/detail/CompilerHints.hpp>
#include <PascalTDMA/detail/Elimination.hpp>
#include <PascalTDMA/detail/Interface.hpp>
#include <PascalTDMA/detail/SegmentTree.hpp>
#include <PascalTDMA/detail/team/Crew.hpp>
#include <PascalTDMA/detail/team/TeamShape.hpp>
#include <PascalTDMA/detail/team/TeamTile.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The register and scratch budget of a team kernel, from the size of what it holds.
template <class System>
struct TeamBudget {
  using Value = typename System::Value;

  /// One Segment per thread must fit in the 48 KiB of level-0 scratch.
  static constexpr int threads = sizeof(Segment<typename System::Coef, Value>) <= 64 ? 512 : 256;

  /// A run of rows fills half of a thread's registers.
  static constexpr int row_run = sizeof(Value) == sizeof(float) ? 16 : 8;
  static constexpr int run_length = is_interface<System> ? 4 : row_run;
};

/// The GPU kernel. Each thread reduces a run of a line in registers, the team merges the runs in a
/// tree in scratch and splits them again, and each thread finishes its run.
template <class Exec, class System, bool AlongRows>
class TeamKernel {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Element = typename System::Element;
  using Budget = TeamBudget<System>;
  static constexpr int run_length = Budget::run_length;

  struct Registers {
    int lane, run, count;     // this thread's run and its length
    int tree_lane, tree_row;  // its place in the tree, where lanes are always fastest
    Element elements[run_length];
    Solved<Coef, Value> pivots[run_length - 1];
    Ends<Value> given;
  };

  using Team = Crew<Exec, Registers, Segment<Coef, Value>>;

  using Tree = SegmentTree<Coef, Value>;

 public:
  static void launch(const Exec& exec, const System& system,
                     const EliminationPass<Coef, Value>& pass, const TeamShape& shape) {
    using Bounds = Kokkos::LaunchBounds<Budget::threads, 1>;
    const int threads = shape.lanes * shape.runs;
    Kokkos::parallel_for(kernel_label(pass.step),
                         Team::template policy<Bounds>(exec, shape.groups * shape.chunks, threads,
                                                       Tree::padded(threads)),
                         TeamKernel(system, pass, shape));
  }

  KOKKOS_FUNCTION void operator()(const typename Team::Member& member) const {
    const int threads = shape_.lanes * shape_.runs;
    Team team(member, threads, Tree::padded(threads));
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
  }

 private:
  TeamKernel(const System& system, const EliminationPass<Coef, Value>& pass, const TeamShape& shape)
      : system_(system), pass_(pass), shape_(shape) {}

  KOKKOS_FORCEINLINE_FUNCTION void load(const TeamTile& tile, int thread, Registers& own) const {
    // A register that only some paths set would stay reserved through the whole kernel.
    own = {};
    own.tree_row = thread / shape_.lanes;
    own.tree_lane = thread - own.tree_row * shape_.lanes;
    own.lane = AlongRows ? thread / shape_.runs : own.tree_lane;
    own.run = AlongRows ? thread - own.lane * shape_.runs : own.tree_row;
    const int rows_left = tile.rows - own.run * run_length;
    own.count = own.lane < tile.lanes ? Kokkos::min(rows_left, int{run_length}) : 0;
    if (own.count > 0) {
      system_.load(tile.first_line + own.lane, rows_of(tile, own), own.elements);
    }
    if (is_root(tile, own)) {
      own.given = pass_.given_ends(tile.first_line + own.tree_lane, tile.chunk);
    }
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
      own.pivots[k - 1] =
          k < own.count ? merge(run, own.elements[k], health) : same_as_after<Coef, Value>();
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
                                              const Registers& own) const {
    if (own.count <= 0) return;
    const auto [before, last] = tree.ends(own.run, own.lane);
    Value x[run_length];
    x[run_length - 1] = last;
    PASCALTDMA_UNROLL
    for (int k = run_length - 1; k > 0; --k) {
      x[k - 1] = back_substitute(own.pivots[k - 1], before, x[k]);
    }
    // Anything that is not finite has spread to the first unknown.
    const Value first = x[0];
    const Index line = tile.first_line + own.lane;
    system_.store(line, rows_of(tile, own), before, x);
    pass_.alarm.require_finite(line, first);
  }

  System system_;
  EliminationPass<Coef, Value> pass_;
  TeamShape shape_;
};

}  // namespace PascalTDMA::detail
