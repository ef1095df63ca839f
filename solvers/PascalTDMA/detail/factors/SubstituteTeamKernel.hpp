#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/factors/FactoredSystem.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/kernels/gpu/RowStage.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamContext.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamShape.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamTile.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The GPU kernel for factors: TeamKernel's steps on right-hand sides alone.
template <class Exec, class System, bool AlongRows>
class SubstituteTeamKernel {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;
  static constexpr int run_length = System::run_length;
  using Stage = RowStage<Cell, run_length>;

  struct Registers : ThreadIndex {
    bool active;
    RunWords<Coef> words;
    Cell cells[run_length];  // as in memory: a conversion would wait for its load
    Value y[run_length];
  };

  using Team = TeamContext<Exec, Registers, Value>;

  /// A team's tile and its scratch.
  struct Work : TeamTile {
    SegmentRhs<Value>* slots;
    Cell* stage;
  };

 public:
  /// The staged rows must fit in the 48 KiB of level-0 scratch.
  static constexpr int most_threads = AlongRows ? 2048 / sizeof(Cell) : 512;

  static void launch(const Exec& exec, const System& system, const SubstitutePass<Value>& pass,
                     const TeamShape& shape) {
    // Registers for 1024 threads where they suffice: one team then loads while another computes.
    using Bounds = Kokkos::LaunchBounds<Complex<Value> ? 512 : 1024, 1>;
    Kokkos::parallel_for(kernel_label(pass.step),
                         Team::template policy<Bounds>(exec, shape.groups * shape.chunks,
                                                       shape.lanes * shape.runs, words(shape)),
                         SubstituteTeamKernel(system, pass, shape));
  }

  KOKKOS_FUNCTION void operator()(const typename Team::Member& member) const {
    Team team(member, shape_.lanes * shape_.runs, words(shape_));
    const Work work{
        shape_.tile(member, pass_.step, system_.lines, system_.length + system_.padding()),
        reinterpret_cast<SegmentRhs<Value>*>(team.slots()),
        reinterpret_cast<Cell*>(team.slots() + tree_words(shape_))};

    team.each([&](int thread, Registers& own) { load(work, thread, own); });
    team.each([&](int, Registers& own) { reduce(work, own); });
    int gap = 1;
    for (; gap < work.runs; gap *= 2) {
      team.each([&](int, Registers& own) {
        if (joins_at(gap, own)) tree(work, own).merge(own.run, gap, own.words.joint());
      });
    }
    team.each([&](int, Registers& own) { conclude(work, own); });
    if (pass_.step == Step::reduce) return;
    for (gap /= 2; gap > 0; gap /= 2) {
      team.each([&](int, Registers& own) {
        if (joins_at(gap, own)) tree(work, own).split(own.run, gap, own.words.joint());
      });
    }
    team.each([&](int, Registers& own) { finish(work, own); });
    if constexpr (AlongRows) team.each([&](int, Registers& own) { store_staged(work, own); });
  }

 private:
  SubstituteTeamKernel(const System& system, const SubstitutePass<Value>& pass,
                       const TeamShape& shape)
      : system_(system), pass_(pass), shape_(shape) {}

  KOKKOS_FORCEINLINE_FUNCTION static int tree_words(const TeamShape& shape) {
    return 2 * shape.lanes * (shape.runs + 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION static int words(const TeamShape& shape) {
    const int cells = AlongRows ? shape.lanes * shape.runs * Stage::words_per_thread : 0;
    return tree_words(shape) + (is_extended<System> ? (cells + 1) / 2 : cells);
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool joins_at(int gap, const Registers& own) {
    return own.active && (own.run & (2 * gap - 1)) == gap;
  }

  KOKKOS_FORCEINLINE_FUNCTION RhsTree<Value> tree(const Work& work, const Registers& own) const {
    if (AlongRows) return {work.slots + own.lane * (shape_.runs + 1), 1, work.runs};
    return {work.slots + own.lane, shape_.lanes, work.runs};
  }

  /// The rows that a thread moves from and to memory.
  KOKKOS_FORCEINLINE_FUNCTION SpacedRows moved_rows(const Work& work, const Registers& own) const {
    const Index first = work.first_row - system_.padding() + own.run * (AlongRows ? 1 : run_length);
    return {first, AlongRows ? work.runs : 1, first < 0 ? static_cast<int>(-first) : 0,
            SpacedRows::endless};
  }

  KOKKOS_FORCEINLINE_FUNCTION Stage stage(const Work& work, const Registers& own) const {
    return {work.stage + own.lane * shape_.runs * Stage::words_per_thread, own.run, work.runs};
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const Work& work, int thread, Registers& own) const {
    // A register that only some paths set would stay reserved through the whole kernel.
    own = {};
    static_cast<ThreadIndex&>(own) = shape_.memory_order(thread);
    own.active = own.lane < work.lanes && own.run < work.runs;
    if (!own.active) return;
    const Index line = work.first_line + own.lane;
    own.words =
        system_.table.at(system_.table.matrix_of(line), Index{work.chunk} * shape_.runs + own.run);
    for_each_row<run_length>(system_.rhs.cells, line, moved_rows(work, own),
                             [&](int k, const Cell& d) { own.cells[k] = d; });
    if constexpr (AlongRows)
      stage(work, own).in_turn([&](int k, Cell& cell) { cell = own.cells[k]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void reduce(const Work& work, Registers& own) const {
    if (!own.active) return;
    if constexpr (AlongRows) {
      stage(work, own).in_run([&](int k, const Cell& cell) { own.y[k] = cell; });
    } else {
      PASCALTDMA_UNROLL
      for (int k = 0; k < run_length; ++k) own.y[k] = own.cells[k];
    }
    if (work.chunk == 0 && own.run == 0 && system_.is_pinned(own.words)) {
      PASCALTDMA_UNROLL
      for (int k = 0; k < run_length; ++k) own.y[k] = k == system_.padding() ? Value(0) : own.y[k];
    }
    tree(work, own).slot(own.run) = reduce_run(own.words, own.y);
  }

  KOKKOS_FORCEINLINE_FUNCTION void conclude(const Work& work, const Registers& own) const {
    if (!own.active || own.run != 0) return;
    const RhsTree<Value> line = tree(work, own);
    line.set_ends(conclude_chunk(pass_, work.first_line + own.lane, work.chunk, line.slot(0),
                                 shape_.chunks == 1, own.words));
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Work& work, Registers& own) const {
    if (!own.active) return;
    const Index line = work.first_line + own.lane;
    finish_run(own.words, tree(work, own).ends(own.run), own.y);
    if constexpr (is_extended<System>) {
      pass_.alarm.narrow(line, own.y, own.cells);
    } else {
      PASCALTDMA_UNROLL
      for (int k = 0; k < run_length; ++k) own.cells[k] = own.y[k];
    }
    if constexpr (AlongRows) {
      stage(work, own).in_run([&](int k, Cell& cell) { cell = own.cells[k]; });
    } else {
      system_.output.store(line, moved_rows(work, own), own.cells);
    }
    if constexpr (!is_extended<System>) pass_.alarm.require_finite(line, own.y[0]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_staged(const Work& work, Registers& own) const {
    if (!own.active) return;
    stage(work, own).in_turn([&](int k, const Cell& cell) { own.cells[k] = cell; });
    system_.output.store(work.first_line + own.lane, moved_rows(work, own), own.cells);
  }

  System system_;
  SubstitutePass<Value> pass_;
  TeamGrid<AlongRows, run_length> shape_;
};

}  // namespace PascalTDMA::detail
