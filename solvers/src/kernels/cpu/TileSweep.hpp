#pragma once

#include "kernels/cpu/RunOperations.hpp"
#include "kernels/cpu/TileSource.hpp"
#include "kernels/cpu/TileSteps.hpp"

#include <PascalTDMA/detail/kernels/Pass.hpp>

namespace PascalTDMA::detail {

/// The CPU's schedule. A thread sweeps a tile row by row, with one line in each SIMD lane, and
/// merges its runs one by one. What the way back needs stays in the cache.
///
/// The vectors of a row do not depend on each other, so the CPU overlaps their divisions.
template <int Bytes, class System, template <class, class> class Operation>
class TileSweep {
  using V = VectorsOf<Bytes, System>;
  using Coef = typename V::Coef;
  using Value = typename V::Value;
  using Solution = typename V::Solution;
  using LaneGrowth = Growth<RealOf<Value>>;
  using Op = Operation<Coef, Value>;
  using Source = TileSource<Bytes, System, Op::reads_matrix>;
  using Sink = TileSink<Bytes, System>;
  static constexpr bool has_runs = Op::run_length == serial_run;

 public:
  TileSweep(const System& system, const PassOver<System>& pass, const KernelChoice& choice,
            Arena arena)
      : system_(system),
        pass_(pass),
        strip_rows_(choice.strip_rows),
        // Odd, so that the rows fall in different cache sets.
        pitch_(divide_up(choice.lanes, V::lanes) | 1),
        kept_pitch_(pass.writes_solution() ? pitch_ : 0),
        source_(system, choice, arena),
        sink_(system.output, system.matrix.bounds.exist, choice, arena),
        states_(arena.take<typename Op::State>(pitch_)),
        merged_(arena.take<Segment<Coef, Value>>(pitch_)),
        ends_(arena.take<Ends<Value>>(pitch_)),
        run_ends_(arena.take<Ends<Value>>(pitch_)),
        merge_pivots_(arena.take<PivotRow<Coef, Value>>(
            has_runs ? pitch_ * divide_up(choice.chunk_rows, serial_run) : 0)),
        kept_(arena.take<typename Op::Kept>(pitch_ + kept_pitch_ * (choice.chunk_rows - 1))) {}

  void solve(const Tile& tile, const Tile& next) {
    tile_ = tile;
    vectors_ = TileVectors<V::lanes>(tile.lanes);
    source_.aim(tile, next);
    const int runs = has_runs ? (tile.rows + serial_run - 1) / serial_run : 1;
    for (int run = 0; run < runs; ++run) reduce(run);
    if (!pass_.writes_solution()) return;
    sink_.aim(tile, next);
    for (int run = runs - 1; run >= 0; --run) finish(run);
  }

 private:
  /// Rows `begin` to `end` of a strip, and the rows of the tile at which it and its run start.
  struct Steps {
    int strip_row, run_row, begin, end;
  };

  PASCALTDMA_INLINE static int first_of(int run) { return has_runs ? run * serial_run : 0; }
  PASCALTDMA_INLINE int end_of(int run) const {
    return has_runs ? least((run + 1) * serial_run, tile_.rows) : tile_.rows;
  }

  void reduce(int run) {
    const int first = first_of(run);
    const int end = end_of(run);
    const Op op(system_.table, tile_.first_row + first);
    if constexpr (!Op::reads_matrix) {
      if (!op.matrix_growth().is_reliable()) report_all(op.matrix_growth(), first);
    }
    for (int vector = 0; vector < vectors_.count; ++vector) states_[vector] = Op::start();
    for (int row = first; row < end; row += strip_rows_) {
      const int rows = least(strip_rows_, end - row);
      const typename Source::Rows given = source_.read(row, rows);
      const int steps = row + rows == end ? rows - 1 : rows;
      const int begin = row == 0 ? least(steps, 1) : 0;
      const Steps inner{row, first, begin, steps - (steps - begin) % visited_rows};
      if (begin > 0) step<1, true>(op, given, {row, first, 0, begin});
      const Diagonals known = given.diagonals();
      if (source_.ragged().exist()) {
        step<visited_rows, true>(op, given, inner);
      } else if (known == Diagonals::like_rhs) {
        step<visited_rows, false, Diagonals::like_rhs>(op, given, inner);
      } else if (known == Diagonals::shared) {
        step<visited_rows, false, Diagonals::shared>(op, given, inner);
      } else {
        step<visited_rows, false>(op, given, inner);
      }
      if (inner.end < steps) step<1, true>(op, given, {row, first, inner.end, steps});
      if (steps < rows) close(op, given, steps, run);
    }
  }

  /// Each visit to a vector takes Count rows.
  template <int Count, bool HasRole, Diagonals Known = Diagonals::any>
  PASCALTDMA_NOINLINE void step(const Op op, const typename Source::Rows& rows, const Steps steps) {
    // Copies, which the stores of the loop cannot alias.
    const typename Source::Rows given = rows;
    const TileVectors<V::lanes> vectors = vectors_;
    const Index pitch = kept_pitch_;
    typename Op::State* const states = states_;
    const typename Source::LineTerms* const terms = source_.terms();
    typename Op::Kept* kept = kept_ + (steps.strip_row + steps.begin) * pitch;
    for (int k = steps.begin; k < steps.end; k += Count, kept += Count * pitch) {
      const int row = steps.strip_row + k;
      for (int vector = 0; vector < vectors.count; ++vector) {
        const int lane = vectors.start(vector);
        typename Op::State state = states[vector];
        LaneGrowth growth[Count];
#pragma GCC unroll 4
        for (int j = 0; j < Count; ++j) {
          if (j > 0) growth[j] = growth[j - 1];
          const auto own = given.template completed<Known>(k + j, lane, terms[vector],
                                                           role_of<HasRole>(row + j, vector));
          kept[j * pitch + vector] = op.step(state, row + j - steps.run_row, own, growth[j]);
        }
        states[vector] = state;
        if (growth[Count - 1].is_reliable()) [[likely]]
          continue;
#pragma GCC unroll 4
        for (int j = 0; j < Count; ++j) report(lane, growth[j], {row + j, FaultPlace::in_run});
      }
    }
  }

  template <bool HasRole>
  PASCALTDMA_INLINE auto role_of(int row, int vector) const {
    if constexpr (HasRole) {
      return source_.role(tile_, row, vector);
    } else {
      return RowRole<>{};
    }
  }

  /// Ends a run with row k of a strip, and merges it into those before.
  void close(const Op& op, const typename Source::Rows& given, int k, int run) {
    const int first = first_of(run);
    const int row = end_of(run) - 1;
    for (int vector = 0; vector < vectors_.count; ++vector) {
      const int lane = vectors_.start(vector);
      const auto last = given.template completed<Diagonals::any>(k, lane, source_.terms()[vector],
                                                                 role_of<true>(row, vector));
      LaneGrowth growth;
      Segment<Coef, Value> all = op.close(states_[vector], row - first, last, growth);
      if (!growth.is_reliable()) report(lane, growth, {row, FaultPlace::in_run + 1});
      kept_[row * kept_pitch_ + vector] = Op::last_row();
      if (has_runs && run > 0) {
        const Segment<Coef, Value> own = all;
        growth = {};
        merge_pivots_[run * pitch_ + vector] = merge(all = merged_[vector], own, growth);
        all.first.c = without_subnormals(all.first.c);
        if (!growth.is_reliable()) report(lane, growth, {first - 1, FaultPlace::in_run + 1});
      }
      if (row + 1 < tile_.rows) {
        merged_[vector] = all;
      } else {
        conclude(all, vector, lane);
      }
    }
  }

  PASCALTDMA_INLINE void conclude(const Segment<Coef, Value>& all, int vector, int lane) {
    LaneGrowth growth;
    if (!has_runs || pass_.closes_lines()) {
      ends_[vector] = close_line(all, has_runs && pass_.cyclic, growth);
    } else if (pass_.step == Step::reduce) {
      store_segments(pack(all, growth), lane);
    } else {
      load_ends(ends_[vector], lane);
    }
    if (!growth.is_reliable()) report(lane, growth, {tile_.rows - 1, FaultPlace::at_close});
  }

  void store_segments(const PackedSegment<Coef, Value>& segments, int first_lane) const {
    const auto& [first, last] = segments;
    for (int k = 0; k < least(V::lanes, tile_.lanes); ++k) {
      pass_.reduced.set_segment(tile_.line_of(first_lane + k), tile_.chunk_of(first_lane + k),
                                {{first.a[k], first.c[k], lane_of(first.d, k)},
                                 {last.a[k], last.c[k], lane_of(last.d, k)}});
    }
  }

  PASCALTDMA_INLINE static typename System::Value lane_of(const Value& value, int lane) {
    if constexpr (has_sum<Value>) {
      return {value.d[lane], value.sum[lane]};
    } else {
      return value[lane];
    }
  }

  void load_ends(Ends<Value>& ends, int first_lane) const {
    for (int k = 0; k < V::lanes; ++k) {
      const int lane = least(first_lane + k, tile_.lanes - 1);
      const auto& given = *pass_.reduced.ends.at(tile_.line_of(lane), tile_.chunk_of(lane));
      ends.before.set(k, given.before);
      ends.last.set(k, given.last);
    }
  }

  /// Meanwhile run_ends_ holds the unknown before the run, and the latest one that was found.
  void finish(int run) {
    const int first = first_of(run);
    const int end = end_of(run);
    const Op op(system_.table, tile_.first_row + first);
    for (int vector = 0; has_runs && vector < vectors_.count; ++vector) {
      const Ends<Value>& chunk = ends_[vector];
      const Solution last = end == tile_.rows ? chunk.last : run_ends_[vector].before;
      run_ends_[vector] = {
          run == 0 ? chunk.before
                   : back_substitute(merge_pivots_[run * pitch_ + vector], chunk.before, last),
          last};
    }
    for (int row = first + (end - first - 1) / strip_rows_ * strip_rows_; row >= first;
         row -= strip_rows_) {
      const int rows = least(strip_rows_, end - row);
      const typename Sink::Rows output = sink_.open(row, rows);
      int k = rows;
      for (; k % visited_rows != 0; --k) substitute<1>(op, output, k - 1, row, first);
      for (; k > 0 && (output.blend.scales || source_.ragged().exist()); k -= visited_rows)
        substitute<visited_rows>(op, output, k - visited_rows, row, first);
      for (; k > 0; k -= visited_rows)
        substitute<visited_rows, false>(op, output, k - visited_rows, row, first);
      sink_.flush(row, rows);
    }
  }

  template <int Count, bool MayBlend = true>
  PASCALTDMA_INLINE void substitute(const Op& op, const typename Sink::Rows output, int k,
                                    int strip_row, int run_row) {
    const TileVectors<V::lanes> vectors = vectors_;
    const int row = strip_row + k;
    const Index pitch = kept_pitch_;
    const RaggedMasks<V::lanes> ragged = source_.ragged();
    Ends<Value>* const ends = has_runs ? run_ends_ : ends_;
    const typename Op::Kept* const kept = kept_ + row * pitch;
    for (int vector = 0; vector < vectors.count; ++vector) {
      const int lane = vectors.start(vector);
      // The vector before has stored the lanes that the two share.
      const std::uint32_t stored = (1U << (vector * V::lanes - lane)) - 1;
      Solution x = ends[vector].last;
      LaneGrowth growth;
#pragma GCC unroll 4
      for (int j = Count - 1; j >= 0; --j) {
        x = op.substitute(kept[j * pitch + vector], row + j - run_row, ends[vector].before, x);
        const auto cells = convert<typename V::Cell>(x);
        if constexpr (MayBlend) {
          output.blend_in(k + j, lane, cells,
                          {stored | (ragged.exist() ? ragged.at(row + j)[vector].outside : 0U)});
        } else {
          cells.store(output.cells.at(k + j, lane));
        }
        // Anything that is not finite spreads to earlier rows, except an overflow in this rounding.
        if (j == 0 || is_extended<System>) growth.require_finite(convert<Solution>(cells));
      }
      ends[vector].last = x;
      if ((row == run_row || is_extended<System>) && !growth.is_reliable())
        report(lane, growth, {});
    }
  }

  PASCALTDMA_COLD void report(int first_lane, LaneGrowth growth, FaultPlace place) const {
    report_lanes<V::lanes>(pass_.faults, tile_, first_lane, growth, place);
  }

  template <class Real>
  PASCALTDMA_COLD void report_all(const RunGrowth<Real>& growth, int run_row) const {
    const FaultPlace place{tile_.first_row + run_row + growth.reliable_rows, FaultPlace::in_run};
    for (int lane = 0; lane < tile_.lanes; ++lane)
      pass_.faults.report(tile_.line + lane, growth, place);
  }

  const System& system_;
  const PassOver<System>& pass_;
  int strip_rows_;
  Index pitch_;
  Index kept_pitch_;  // 0 if nothing is kept: both passes still run the same instructions
  Source source_;
  Sink sink_;
  // [vector], or [run][vector] and [row][vector]
  typename Op::State* states_;
  Segment<Coef, Value>* merged_;
  Ends<Value>* ends_;
  Ends<Value>* run_ends_;
  PivotRow<Coef, Value>* merge_pivots_;
  typename Op::Kept* kept_;

  Tile tile_;
  TileVectors<V::lanes> vectors_{0};
};

template <int Bytes, template <class, class> class Operation, class System>
void sweep_with(const System& system, const PassOver<System>& pass, const KernelChoice& choice,
                int worker, const Arena& arena) {
  sweep_own_tiles<TileSweep<Bytes, System, Operation>>(
      Tiling(choice, {0, system.lines}, {system.first_row, system.length}), worker, system, pass,
      choice, arena);
}

template <int Bytes, class System>
// NOLINTNEXTLINE(misc-use-internal-linkage): HostKernels.hpp declares it
void sweep_tiles(const System& system, const PassOver<System>& pass, const KernelChoice& choice,
                 int worker, const Arena& arena) {
  if constexpr (!has_sum<typename System::Value>) {
    if (choice.operation == Operation::substitute) {
      return sweep_with<Bytes, Substitution>(system, pass, choice, worker, arena);
    }
  }
  if (pass.closes_lines() && !pass.cyclic) {
    sweep_with<Bytes, OpenElimination>(system, pass, choice, worker, arena);
  } else {
    sweep_with<Bytes, BorderedElimination>(system, pass, choice, worker, arena);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define PASCALTDMA_SWEEP(Bytes, Entry, Value)                                                      \
  template void sweep_tiles<Bytes>(const HostSystem<Entry, Value>&,                                \
                                   const PassOver<HostSystem<Entry, Value>>&, const KernelChoice&, \
                                   int, const Arena&);
#define PASCALTDMA_SWEEPS(Bytes, Narrow, Wide)                            \
  PASCALTDMA_SWEEP(Bytes, Narrow, Wide)                                   \
  PASCALTDMA_SWEEP(Bytes, Narrow, Kokkos::complex<Wide>)                  \
  PASCALTDMA_SWEEP(Bytes, Kokkos::complex<Narrow>, Kokkos::complex<Wide>) \
  PASCALTDMA_SWEEP(Bytes, Narrow, WithSum<Wide>)                          \
  PASCALTDMA_SWEEP(Bytes, Narrow, WithSum<Kokkos::complex<Wide>>)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace PascalTDMA::detail
