#pragma once

#include "kernels/cpu/RunOperations.hpp"
#include "kernels/cpu/StructuredOperations.hpp"
#include "kernels/cpu/StructuredSource.hpp"
#include "kernels/cpu/TileSteps.hpp"
#include "structured/SegmentPass.hpp"

#include <PascalTDMA/detail/algebra/SegmentTree.hpp>

#include <new>
#include <type_traits>

namespace PascalTDMA::detail {

/// The CPU's schedule for blocks of `Components`, or with 0 for five diagonals. As in TileSweep, a
/// thread takes a tile with one line in each SIMD lane. It merges the runs in a tree.
template <int Bytes, class Cell, class T, int Components>
class StructuredSweep {
  static constexpr bool has_blocks = Components > 0;
  static constexpr int components = has_blocks ? Components : 1;
  static constexpr int size = has_blocks ? Components : 2;
  /// The rows that a run has before it has any pivot row.
  static constexpr int last_rows = has_blocks ? 1 : 2;

  using V = VectorsOf<Bytes, StructuredNumbers<Cell, T>>;
  using Number = typename V::Coef;
  using Coef = Block<Number, size>;
  using Value = Block<Number, size, 1>;
  using Reduced = BlockSegment<Number, size>;
  using LaneGrowth = Growth<RealOf<Number>>;
  using Source = StructuredSource<Bytes, Cell, T, Components>;
  using Strips = typename Source::Strips;
  using Sink = TileSink<Bytes, StructuredNumbers<Cell, T>>;

  template <class ForBlocks, class ForFive>
  using ByStructure = std::conditional_t<has_blocks, ForBlocks, ForFive>;
  using Bordered =
      BorderedRun<Number, size, ByStructure<BlockPivot<Number, size>, FivePivot<Number>>>;
  using Open =
      OpenRun<Number, size, ByStructure<OpenBlockPivot<Number, size>, OpenFivePivot<Number>>>;

 public:
  StructuredSweep(const TabledSystem<Cell, T, 1>& system, const SegmentPass<T>& pass,
                  const KernelChoice& choice, Arena arena)
      : system_(system),
        pass_(pass),
        has_table_(choice.operation == Operation::substitute),
        is_open_(pass.closes_lines() && !pass.cyclic && !has_table_),
        strip_rows_(choice.strip_rows),
        run_rows_(is_open_ ? static_cast<int>(choice.chunk_rows) : serial_run),
        pitch_(divide_up(choice.lanes, V::lanes)),
        chunk_rows_(choice.chunk_rows),
        source_(system, choice, arena),
        sinks_(arena.take<Sink>(components)),
        after_(arena.take<Value>(pitch_)),
        slots_(arena.take<Reduced>(pitch_ * divide_up(chunk_rows_, run_rows_))) {
    with_operation(
        [&]<class Op>() { kept_ = arena.take<typename Op::Kept>(pitch_ * chunk_rows_); });
    for (int p = 0; p < components && pass.writes_solution(); ++p) {
      Output<Cell> output = system.output;
      output.cells.data += p * system.component_stride;
      new (sinks_ + p) Sink(output, false, choice, arena);
    }
  }

  void solve(const Tile& tile, const Tile& next) {
    tile_ = &tile;
    vectors_ = TileVectors<V::lanes>(tile.lanes);
    source_.aim(tile, next);
    const int runs = (tile.rows + run_rows_ - 1) / run_rows_;
    tree_ = {slots_, vectors_.count, runs};
    with_operation([&]<class Op>() {
      for (int run = 0; run < runs; ++run) reduce<Op>(run);
    });
    for (int vector = 0; vector < vectors_.count; ++vector) solve_runs(vector);
    if (!pass_.writes_solution()) return;
    for (int p = 0; p < components; ++p) sinks_[p].aim(tile, next);
    with_operation([&]<class Op>() {
      for (int run = runs - 1; run >= 0; --run) finish<Op>(run);
    });
  }

 private:
  struct Lane {
    PASCALTDMA_INLINE T operator()(const Number& vector) const { return vector[lane]; }
    int lane;
  };

  /// `count` rows from `row` of the tile on, in `run`.
  struct StripRows {
    int run, row, count;
  };

  template <class Work>
  void with_operation(const Work& work) const {
    if constexpr (!has_blocks) {
      if (has_table_) return work.template operator()<TabledRun<Number>>();
    }
    is_open_ ? work.template operator()<Open>() : work.template operator()<Bordered>();
  }

  PASCALTDMA_INLINE int first_of(int run) const {
    const int row = least(run * run_rows_, tile_->rows);
    return has_blocks ? row : cut_before_two(row, tile_->rows);
  }

  PASCALTDMA_INLINE Index place_in_table(int run) const {
    return has_table_ ? tile_->first_row / serial_run + run : 0;
  }

  template <class Op>
  PASCALTDMA_INLINE typename Op::Kept* kept_from(int row, int vector) const {
    return static_cast<typename Op::Kept*>(kept_) + row * pitch_ + vector;
  }

  template <class Op>
  PASCALTDMA_NOINLINE void reduce(int run) {
    const int first = first_of(run);
    const int end = first_of(run + 1);
    Strips strips;
    for (int row = first; row < end; row += strip_rows_) {
      const StripRows rows{run, row, least(strip_rows_, end - row)};
      source_.read(row, rows.count, strips);
      for (int vector = 0; vector < vectors_.count && row == first; ++vector)
        begin(strips, run, vector);
      for (int vector = 0; vector < vectors_.count; ++vector) extend<Op>(strips, rows, vector);
    }
  }

  /// Tiles whose lanes are chunks have neither end of a line.
  PASCALTDMA_NOINLINE void begin(const Strips& strips, int run, int vector) const {
    const Index own = tile_->first_row + first_of(run);
    if constexpr (has_blocks) {
      tree_.slot(run, vector) = as_segment(source_.completed_row(strips, 0, vector, own));
    } else if (has_table_) {
      begin_from_table(strips, run, vector);
    } else {
      tree_.slot(run, vector) = as_segment(source_.completed_row(strips, 0, vector, own),
                                           source_.completed_row(strips, 1, vector, own + 1));
    }
  }

  PASCALTDMA_INLINE void begin_from_table(const Strips& strips, int run, int vector) const {
    const auto& [shared, growth] = system_.table.summaries[place_in_table(run)];
    Reduced& segment = tree_.slot(run, vector);
    segment = {{Coef(shared.first.a), Coef(shared.first.c), Value(0)},
               {Coef(shared.last.a), Coef(shared.last.b), Coef(shared.last.c), Value(0)}};
    const Index own = tile_->first_row + first_of(run);
    for (int k = 0; k < 2; ++k)
      segment.last.d.at[k][0] = source_.completed_rhs(strips, k, vector, own + k);
    const FaultPlace place{own + growth.reliable_rows, FaultPlace::in_run};
    for (int k = 0; k < least(V::lanes, tile_->lanes) && !growth.is_reliable(); ++k)
      pass_.faults.report(tile_->line_of(vectors_.start(vector) + k), growth, place);
  }

  template <class Op>
  PASCALTDMA_INLINE void extend(const Strips& strips, StripRows rows, int vector) const {
    Op operation(tree_.slot(rows.run, vector));
    const auto steps = system_.table.steps(place_in_table(rows.run), serial_run);
    const int in_run = rows.row - first_of(rows.run);
    auto* const kept = kept_from<Op>(rows.row - last_rows, vector);
    const Index inner_rows = system_.ends.line.end - last_rows - tile_->first_row - rows.row;
    const Index pitch = pitch_;
    for (int k = in_run == 0 ? last_rows : 0; k < rows.count; ++k) {
      LaneGrowth growth;
      const int step = in_run + k - last_rows;
      const Index own = tile_->first_row + rows.row + k;
      if constexpr (Op::reads_matrix) {
        kept[k * pitch] =
            operation.extend(k < inner_rows ? source_.row(strips, k, vector)
                                            : source_.completed_row(strips, k, vector, own),
                             steps, step, growth);
        if (!growth.is_reliable()) [[unlikely]]
          report(vector, growth, {rows.row + k - last_rows, FaultPlace::in_run});
      } else {
        kept[k * pitch] =
            operation.extend(k < inner_rows ? source_.rhs(strips, k, vector)
                                            : source_.completed_rhs(strips, k, vector, own),
                             steps, step, growth);
      }
    }
    operation.save(tree_.slot(rows.run, vector));
  }

  /// Gives each run its Ends, or hands on the tile's Segment.
  PASCALTDMA_NOINLINE void solve_runs(int vector) const {
    int gap = 1;
    for (int depth = 1; gap < tree_.runs; gap *= 2, ++depth) {
      for (int left = 0; left + gap < tree_.runs; left += 2 * gap) {
        LaneGrowth growth;
        tree_.merge_pair(left, gap, vector, growth);
        if (!growth.is_reliable()) report(vector, growth, {first_of(left + gap) - 1, depth});
      }
    }
    tree_.set_ends(vector, conclude(tree_.slot(0, vector), vector));
    for (gap /= 2; gap > 0; gap /= 2) {
      for (int left = 0; left + gap < tree_.runs; left += 2 * gap)
        tree_.split_pair(left, gap, vector);
    }
  }

  PASCALTDMA_INLINE Ends<Value> conclude(const Reduced& all, int vector) const {
    Ends<Value> ends{Value(0), Value(0)};
    if (pass_.closes_lines()) {
      LaneGrowth growth;
      ends = close_line(all, pass_.cyclic, growth);
      if (!growth.is_reliable()) report(vector, growth, {tile_->rows - 1, FaultPlace::at_close});
      return ends;
    }
    for (int k = 0; k < V::lanes; ++k) {
      const int lane = least(vectors_.start(vector) + k, tile_->lanes - 1);
      if (pass_.step == Step::reduce) {
        pass_.records.set(tile_->line_of(lane), tile_->chunk_of(lane), all, Lane{k});
        continue;
      }
      const T* const given = pass_.records.ends_of(tile_->line_of(lane), tile_->chunk_of(lane));
      for (int p = 0; p < size; ++p) {
        ends.before.at[p][0].set(k, given[p]);
        ends.last.at[p][0].set(k, given[size + p]);
      }
    }
    return ends;
  }

  template <class Op>
  PASCALTDMA_NOINLINE void finish(int run) {
    const int first = first_of(run);
    const int end = first_of(run + 1);
    for (int vector = 0; vector < vectors_.count; ++vector)
      after_[vector] = tree_.x_before(run + 1, vector);
    for (int row = first + (end - first - 1) / strip_rows_ * strip_rows_; row >= first;
         row -= strip_rows_) {
      const StripRows rows{run, row, least(strip_rows_, end - row)};
      Strip<Cell> outputs[components];
      for (int p = 0; p < components; ++p) outputs[p] = sinks_[p].open(row, rows.count).cells;
      for (int vector = 0; vector < vectors_.count; ++vector) substitute<Op>(outputs, rows, vector);
      for (int p = 0; p < components; ++p) sinks_[p].flush(row, rows.count);
    }
  }

  template <class Op>
  PASCALTDMA_INLINE void substitute(const Strip<Cell> (&outputs)[components], StripRows rows,
                                    int vector) const {
    const int lane = vectors_.start(vector);
    // The vector before has stored the lanes that the two share.
    const LaneMask stored{(1U << (vector * V::lanes - lane)) - 1};
    const auto* const kept = kept_from<Op>(rows.row, vector);
    const Index pitch = pitch_;
    const auto steps = system_.table.steps(place_in_table(rows.run), serial_run);
    const int in_run = rows.row - first_of(rows.run);
    const int to_end = first_of(rows.run + 1) - rows.row;
    const Value before = tree_.x_before(rows.run, vector);
    const auto blend = sinks_->blend();
    Value x = after_[vector];
    LaneGrowth growth;
    for (int k = rows.count - 1; k >= 0; --k) {
      if (k + last_rows < to_end) x = Op::back(kept[k * pitch], steps, in_run + k, before, x);
#pragma GCC unroll 8
      for (int p = 0; p < components; ++p) {
        // `select` would take the address of x, and so keep it in memory.
        Number unknown = x.at[p][0];
        if (!has_blocks && k + 1 == to_end) unknown = x.at[size - 1][0];
        const auto cells = convert<typename V::Cell>(unknown);
        growth.require_finite(convert<Number>(cells));
        if (stored.bits == 0 && !blend.scales) {
          cells.store(outputs[p].at(k, lane));
        } else {
          typename Sink::Rows{outputs[p], blend}.blend_in(k, lane, cells, stored);
        }
      }
    }
    after_[vector] = x;
    if (!growth.is_reliable()) report(vector, growth, {});
  }

  PASCALTDMA_COLD void report(int vector, LaneGrowth growth, FaultPlace place) const {
    report_lanes<V::lanes>(pass_.faults, *tile_, vectors_.start(vector), growth, place);
  }

  const TabledSystem<Cell, T, 1>& system_;
  const SegmentPass<T>& pass_;
  bool has_table_, is_open_;
  int strip_rows_, run_rows_;
  Index pitch_, chunk_rows_;
  Source source_;
  Sink* sinks_;
  // [vector], [run][vector] and [row][vector]
  Value* after_;
  Reduced* slots_;
  void* kept_ = nullptr;

  const Tile* tile_ = nullptr;
  TileVectors<V::lanes> vectors_{0};
  SegmentTree<Coef, Value, false> tree_{};
};

template <int Bytes, int Components, class Cell, class T>
void sweep_components(const TabledSystem<Cell, T, 1>& system, const SegmentPass<T>& pass,
                      const KernelChoice& choice, int worker, const Arena& arena) {
  constexpr bool has_tuned_blocks =
      is_structure_built(Structure::block) && std::is_same_v<Cell, RealOf<T>> && !Complex<T>;
  if constexpr (has_tuned_blocks && Components < largest_tuned_block) {
    if (choice.structure == Structure::block && system.components > Components)
      return sweep_components<Bytes, Components + 1>(system, pass, choice, worker, arena);
  }
  if constexpr (Components > 0 || is_structure_built(Structure::pentadiagonal)) {
    sweep_own_tiles<StructuredSweep<Bytes, Cell, T, Components>>(
        Tiling(choice, pass.lines, {0, system.length}), worker, system, pass, choice, arena);
  }
}

template <int Bytes, class Cell, class T>
// NOLINTNEXTLINE(misc-use-internal-linkage): StructuredSweeps.hpp declares it
void sweep_structured_tiles(const TabledSystem<Cell, T, 1>& system, const SegmentPass<T>& pass,
                            const KernelChoice& choice, int worker, const Arena& arena) {
  sweep_components<Bytes, 0>(system, pass, choice, worker, arena);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define PASCALTDMA_SWEEP(Bytes, Cell, T)                                                       \
  template void sweep_structured_tiles<Bytes>(const TabledSystem<Cell, T, 1>&,                 \
                                              const SegmentPass<T>&, const KernelChoice&, int, \
                                              const Arena&);
#define PASCALTDMA_SWEEPS(Bytes, Narrow, Wide) \
  PASCALTDMA_SWEEP(Bytes, Narrow, Wide)        \
  PASCALTDMA_SWEEP(Bytes, Kokkos::complex<Narrow>, Kokkos::complex<Wide>)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace PascalTDMA::detail
