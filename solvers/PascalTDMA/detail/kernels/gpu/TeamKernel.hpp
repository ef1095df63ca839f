#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/algebra/SegmentTree.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/kernels/gpu/RowStage.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamBudget.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamContext.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamLinks.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamShape.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamTile.hpp>
#include <PascalTDMA/detail/kernels/gpu/ThreadRun.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The GPU kernel. Each thread reduces a run of a line in registers, the team merges the runs in a
/// tree in scratch and splits them again, and each thread finishes its run.
template <class Exec, class System, bool AlongRows>
class TeamKernel {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;
  using Budget = TeamBudget<System, AlongRows>;
  static constexpr int run_length = Budget::run_length;

  struct Registers : ThreadIndex, ThreadRun<System, run_length> {
    ThreadIndex in_tree;  // where lanes are always fastest
  };

  using Team = TeamContext<Exec, Registers, Segment<Coef, Value>>;

  using Tree = SegmentTree<Coef, Value>;
  using Letter = PackedSegment<Coef, Value>;
  using Stage = RowStage<Cell, run_length>;

 public:
  static void launch(const Exec& exec, const System& system,
                     const EliminationPass<Coef, Value>& pass, const TeamShape& shape,
                     const TeamLinks& mail) {
    TeamKernel kernel(system, pass, shape, mail);
    const auto policy = Team::template policy<typename Budget::Bounds>(
        exec, shape.groups * shape.chunks, kernel.shape_.threads(), kernel.slots_);
    if (Team::emulated && shape.linked) {
      // A CPU's teams take turns, so none may wait. A launch of its own posts the letters.
      kernel.pass_.step = Step::reduce;
      Kokkos::parallel_for(kernel_label(Step::reduce), policy, kernel);
      kernel.pass_.step = pass.step;
    }
    Kokkos::parallel_for(kernel_label(pass.step), policy, kernel);
  }

  KOKKOS_FUNCTION void operator()(const typename Team::Member& member) const {
    Team team(member, shape_.threads(), slots_);
    const TeamTile tile = shape_.tile(member, pass_.step, system_.lines, system_.length);
    const Tree tree{team.slots(), shape_.lanes, tile.runs};

    // The barrier after the loads keeps the compiler from sinking each behind a division.
    team.each([&](int thread, Registers& own) { load(tile, thread, own); });
    team.each([&](int, Registers& own) { reduce_run(tile, tree, own); });
    const int top = merge_all(team, tile, tree);
    if (Budget::limits.links && shape_.linked) {
      conclude_together(team, tile, tree);
    } else {
      team.each([&](int, Registers& own) { conclude(tile, tile.chunk, tree, own); });
    }
    if (pass_.step == Step::reduce) return;
    split_all(team, tile, tree, top);
    team.each([&](int, Registers& own) { finish_run(tile, tree, own); });
    if constexpr (AlongRows) {
      team.each([&](int, Registers& own) { stage_run(tile, tree, own); });
      team.each([&](int, Registers& own) { store_staged(tile, tree, own); });
    }
  }

 private:
  TeamKernel(const System& system, const EliminationPass<Coef, Value>& pass, const TeamShape& shape,
             const TeamLinks& mail)
      : system_(system), pass_(pass), shape_(shape), mail_(mail), slots_(slots(shape)) {}

  /// A tree of runs, then one of chunks. The stage takes their place once they have served.
  static int slots(const TeamShape& shape) {
    const int threads = shape.lanes * shape.runs;
    const int chunk_slots = shape.linked ? shape.lanes * static_cast<int>(shape.chunks) : 0;
    constexpr int stage_bytes = AlongRows ? Stage::words_per_thread * sizeof(Cell) : 0;
    const auto stage_slots = divide_up(Index{threads} * stage_bytes, sizeof(Segment<Coef, Value>));
    return std::max(Tree::padded(threads) + Tree::padded(chunk_slots),
                    static_cast<int>(stage_slots));
  }

  KOKKOS_FORCEINLINE_FUNCTION Stage stage(const TeamTile& tile, const Tree& tree,
                                          const Registers& own) const {
    return {reinterpret_cast<Cell*>(tree.slots) + own.lane * shape_.runs * Stage::words_per_thread,
            own.run, tile.runs};
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const TeamTile& tile, int thread, Registers& own) const {
    static_cast<ThreadIndex&>(own) = shape_.memory_order(thread);
    own.in_tree = shape_.lanes_first(thread);
    const int rows_left = tile.rows - own.run * run_length;
    own.count = own.lane < tile.lanes ? Kokkos::min(rows_left, int{run_length}) : 0;
    // Idle threads too: a register that only some paths set stays reserved through the kernel.
    system_.load(tile.first_line + own.lane, rows_of(tile, own), own.elements);
    if (is_root(tile, own))
      pass_.expect_ends(tile.first_line + own.in_tree.lane, shape_.linked ? 0 : tile.chunk);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Run rows_of(const TeamTile& tile, const Registers& own) {
    return {tile.first_row + own.run * run_length, own.count};
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_root(const TeamTile& tile, const Registers& own) {
    return own.in_tree.run == 0 && own.in_tree.lane < tile.lanes;
  }

  KOKKOS_FORCEINLINE_FUNCTION void reduce_run(const TeamTile& tile, const Tree& tree,
                                              Registers& own) const {
    const Index line = tile.first_line + own.lane;
    Growth<RealOf<Value>> health;
    tree.slot(own.run, own.lane) = own.reduce(system_, line, rows_of(tile, own).first, health);
    pass_.alarm.report(line, health);
  }

  /// Returns the gap of the last merge.
  KOKKOS_FORCEINLINE_FUNCTION int merge_all(Team& team, const TeamTile& tile,
                                            const Tree& tree) const {
    int gap = 1;
    for (; gap < tree.runs; gap *= 2) {
      team.each([&](int, const Registers& own) {
        const int left = 2 * gap * own.in_tree.run;
        if (left + gap >= tree.runs || own.in_tree.lane >= tile.lanes) return;
        Growth<RealOf<Value>> health;
        tree.merge_pair(left, gap, own.in_tree.lane, health);
        pass_.alarm.report(tile.first_line + own.in_tree.lane, health);
      });
    }
    return gap / 2;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void split_all(Team& team, const TeamTile& tile,
                                                    const Tree& tree, int top_gap) {
    for (int gap = top_gap; gap > 0; gap /= 2) {
      team.each([&](int, const Registers& own) {
        const int left = 2 * gap * own.in_tree.run;
        if (left + gap >= tree.runs || own.in_tree.lane >= tile.lanes) return;
        tree.split_pair(left, gap, own.in_tree.lane);
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void conclude(const TeamTile& tile, int chunk, const Tree& tree,
                                            const Registers& own) const {
    if (!is_root(tile, own)) return;
    const int lane = own.in_tree.lane;
    const Index line = tile.first_line + lane;
    Growth<RealOf<Value>> health;
    tree.set_ends(lane, conclude_chunk(pass_, line, chunk, tree.slot(0, lane),
                                       pass_.given_ends(line, chunk), health));
    pass_.alarm.report(line, health);
  }

  /// Each team of a line gets the Segments of all, and solves that system for its own Ends.
  KOKKOS_FORCEINLINE_FUNCTION void conclude_together(Team& team, const TeamTile& tile,
                                                     const Tree& runs) const {
    const Tree chunks{runs.slots + Tree::padded(shape_.threads()), shape_.lanes,
                      static_cast<int>(shape_.chunks)};
    team.each([&](int, const Registers& own) { post(tile, runs, own); });
    if (pass_.step == Step::reduce) return;
    team.each([&](int thread, const Registers&) {
      if (thread == 0 && !Team::emulated) mail_.meet(tile.first_line, chunks.runs);
    });
    team.each([&](int, const Registers& own) {
      const auto [lane, chunk] = own.in_tree;
      if (chunk >= chunks.runs || lane >= tile.lanes) return;
      chunks.slot(chunk, lane) = as_segment(mail_.letter<Letter>(tile.first_line + lane, chunk));
    });
    const int top = merge_all(team, tile, chunks);
    team.each([&](int, const Registers& own) { conclude(tile, 0, chunks, own); });
    split_all(team, tile, chunks, top);
    team.each([&](int, const Registers& own) {
      const int lane = own.in_tree.lane;
      if (is_root(tile, own)) runs.set_ends(lane, chunks.ends(tile.chunk, lane));
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void post(const TeamTile& tile, const Tree& runs,
                                        const Registers& own) const {
    // On a CPU the launch before has posted, and other teams are reading.
    if (!is_root(tile, own) || (Team::emulated && pass_.step != Step::reduce)) return;
    const Index line = tile.first_line + own.in_tree.lane;
    Growth<RealOf<Value>> health;
    mail_.letter<Letter>(line, tile.chunk) = pack(runs.slot(0, own.in_tree.lane), health);
    pass_.alarm.report(line, health);
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish_run(const TeamTile& tile, const Tree& tree,
                                              Registers& own) const {
    const Ends<Value> ends = tree.ends(own.run, own.lane);
    const Index line = tile.first_line + own.lane;
    const Cell witness = own.finish(system_, line, rows_of(tile, own).first, ends);
    if constexpr (!AlongRows) system_.store(line, rows_of(tile, own), ends.before, own.x);
    if (own.count > 0) pass_.alarm.require_finite(line, witness);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage_run(const TeamTile& tile, const Tree& tree,
                                             const Registers& own) const {
    if (own.count > 0) stage(tile, tree, own).in_run([&](int k, Cell& cell) { cell = own.x[k]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_staged(const TeamTile& tile, const Tree& tree,
                                                Registers& own) const {
    if (own.count <= 0) return;
    stage(tile, tree, own).in_turn([&](int k, const Cell& cell) { own.x[k] = cell; });
    const SpacedRows rows{tile.first_row + own.run, tile.runs, 0, tile.rows - own.run};
    system_.output.store(tile.first_line + own.lane, rows, own.x);
  }

  System system_;
  EliminationPass<Coef, Value> pass_;
  TeamGrid<AlongRows, run_length> shape_;
  TeamLinks mail_;
  int slots_;
};

}  // namespace PascalTDMA::detail
