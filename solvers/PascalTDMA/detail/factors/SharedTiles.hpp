#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/factors/FactoredSystem.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileBuffer.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>
#include <array>

namespace PascalTDMA::detail {

/// A pivot row, with what the run's first unknown takes from it and what it takes from x_before.
template <class Coef>
struct Multipliers : FactoredRow<Coef> {
  Coef first_c, before_a;
};

template <int Length, class Coef>
std::array<Multipliers<Coef>, Length> multipliers_of(const RunWords<Coef>& stored) {
  std::array<Multipliers<Coef>, Length> rows{};
  Coef first_c(-1);
  Coef before_a(-1);
  for (int k = 0; k < Length - 1; ++k) {
    before_a = -before_a * stored.row(k).a;
    rows[k] = {stored.row(k), first_c, before_a};
    first_c = -first_c * stored.row(k).c;
  }
  rows.back() = {stored.row(Length - 1), Coef(0), Coef(0)};
  return rows;
}

/// Whether neighbouring lines lie side by side in both fields.
template <class Value>
bool has_adjacent_lines(const Fields<Value>& fields) {
  return fields.rhs.cells.line_offset.inner_stride == 1 &&
         fields.output.cells.line_offset.inner_stride == 1;
}

/// The lines that one tile may take its lanes from, since they share their factors.
template <class System>
Index sharing_lines(const System& system) {
  const LineMap& matrix = system.table.line_to_matrix;
  if (matrix.inner_stride != 0) return 1;
  const Index sharing = std::min(system.lines, matrix.inner_lines.value);
  if (!has_adjacent_lines(system)) return sharing;
  return std::min({sharing, system.rhs.cells.line_offset.inner_lines.value,
                   system.output.cells.line_offset.inner_lines.value});
}

/// Adjacent lines are swept in the fields themselves, unless x must keep its values for `into`.
template <class Value>
bool needs_buffer(const Fields<Value>& fields) {
  return !has_adjacent_lines(fields) || fields.output.scales;
}

/// One thread's CPU kernel for lines that share their factors. It does what reduce_run and
/// finish_run do, four rows at a time: one row keeps too few loads in flight, and sixteen evict
/// each other when their stride is a power of two.
template <class System>
class SharedTiles {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  static constexpr int run_length = System::run_length;
  static constexpr int block = 4;

 public:
  static Index count(const System& system, const Chunking& chunking, int width) {
    return SpanTiling(system.lines, sharing_lines(system), width).count() * chunking.chunks;
  }

  SharedTiles(const System& system, const SubstitutePass<Value>& pass, const Chunking& chunking,
              int width, Arena arena)
      : system_(system),
        pass_(pass),
        chunking_(chunking),
        tiling_(system.lines, sharing_lines(system), width),
        width_(width),
        adjacent_(has_adjacent_lines(system)),
        buffer_(arena, width, needs_buffer(system) ? chunking.rows : 1),
        slots_(arena.take<SegmentRhs<Value>>(width * (chunking.rows / run_length + 1))),
        carried_(arena.take<Value>(skewed_lanes(width))),
        outer_(arena.take<Value>(width)) {}

  void solve(Index index) const {
    const Tile tile = find_tile(index);
    const Tile next = find_tile(std::min(index + 1, tiling_.count() * chunking_.chunks - 1));
    const int steps = (pass_.step == Step::reduce ? 1 : 2) * tile.runs;
    if (!adjacent_) buffer_.load(system_.rhs.cells, window(tile, 0, tile.runs));
    for (int run = 0; run < tile.runs; ++run) {
      prefetch_part(next, run, steps);
      reduce(tile, run);
    }
    for_each_merge(tile.runs, [&](int run, int gap) {
      for_each_lane(tile.lanes,
                    [*this, runs = tile.runs, run, gap, joint = words(tile, run).joint()](
                        int lane) { tree(runs, lane).merge(run, gap, joint); });
    });
    for (int lane = 0; lane < tile.lanes; ++lane) {
      const RhsTree<Value> line = tree(tile.runs, lane);
      line.set_ends(conclude_chunk(pass_, tile.line + lane, tile.chunk, line.slot(0),
                                   chunking_.chunks == 1, system_.table.at(tile.matrix, 0)));
    }
    if (pass_.step == Step::reduce) return;
    for_each_split(tile.runs, [&](int run, int gap) {
      for_each_lane(tile.lanes,
                    [*this, runs = tile.runs, run, gap, joint = words(tile, run).joint()](
                        int lane) { tree(runs, lane).split(run, gap, joint); });
    });
    for (int run = tile.runs - 1; run >= 0; --run) {
      prefetch_part(next, steps - 1 - run, steps);
      finish(tile, run);
      if (adjacent_ && system_.output.scales) buffer_.store(system_.output, window(tile, run, 1));
    }
    if (!adjacent_) buffer_.store(system_.output, window(tile, 0, tile.runs));
  }

 private:
  struct Tile {
    Index line, matrix, chunk;
    Index first_row;  // of the field, so negative where the first run is padded
    int lanes, runs;
  };

  /// Consecutive rows of all lanes.
  template <class T>
  struct Rows {
    T* first;
    Index pitch;
  };

  Tile find_tile(Index index) const {
    const Share lines = tiling_.lines_of(index / chunking_.chunks);
    const Index chunk = index % chunking_.chunks;
    const Index first_row = chunk * chunking_.rows - system_.padding();
    return {lines.first,
            system_.table.matrix_of(lines.first),
            chunk,
            first_row,
            static_cast<int>(lines.count),
            static_cast<int>(std::min(chunking_.rows, system_.length - first_row) / run_length)};
  }

  RhsTree<Value> tree(int runs, int lane) const { return {slots_ + lane, width_, runs}; }

  RunWords<Coef> words(const Tile& tile, int run) const {
    return system_.table.at(tile.matrix, tile.chunk * (chunking_.rows / run_length) + run);
  }

  static int padding(const Tile& tile, int run) {
    return run == 0 ? static_cast<int>(std::max<Index>(-tile.first_row, 0)) : 0;
  }

  static TileWindow window(const Tile& tile, int run, int runs) {
    const Index row = Index{run} * run_length + padding(tile, run);
    return {tile.line, tile.lanes, tile.first_row + row, row, Index{run + runs} * run_length - row};
  }

  /// Contiguous rows arrive in even parts while the tile before theirs is swept.
  void prefetch_part(const Tile& tile, int part, int parts) const {
    const Lines<const Value>& rhs = system_.rhs.cells;
    if (rhs.row_stride != 1) return;
    const TileWindow all = window(tile, 0, tile.runs);
    for (int lane = part * tile.lanes / parts; lane < (part + 1) * tile.lanes / parts; ++lane) {
      prefetch(rhs.at(tile.line + lane, all.first_row), static_cast<int>(all.rows));
    }
  }

  Rows<const Value> given(const Tile& tile, int run, int k) const {
    const Index row = Index{run} * run_length + k;
    if (!adjacent_) return {buffer_.row(row), buffer_.pitch()};
    const Lines<const Value>& rhs = system_.rhs.cells;
    return {rhs.at(tile.line, tile.first_row + row), rhs.row_stride};
  }

  /// Where the pivot rows' d wait for the way back.
  Rows<Value> kept(const Tile& tile, int run, int k) const {
    if (pass_.step == Step::reduce) return {buffer_.row(0), 0};
    const Index row = Index{run} * run_length + k;
    if (!adjacent_ || system_.output.scales) return {buffer_.row(row), buffer_.pitch()};
    const Lines<Value>& x = system_.output.cells;
    return {x.at(tile.line, tile.first_row + row), x.row_stride};
  }

  void reduce(const Tile& tile, int run) const {
    const auto rows = multipliers_of<run_length>(words(tile, run));
    std::fill_n(carried_, tile.lanes, Value(0));
    std::fill_n(outer_, tile.lanes, Value(0));
    int k = padding(tile, run);
    if (tile.chunk == 0 && run == 0 && system_.is_pinned(words(tile, 0))) {
      std::fill_n(kept(tile, run, k++).first, tile.lanes, Value(0));
    }
    for (; k % block != 0; ++k)
      eliminate<1>(&rows[k], tile.lanes, given(tile, run, k), kept(tile, run, k));
    for (; k < run_length; k += block) {
      eliminate<block>(&rows[k], tile.lanes, given(tile, run, k), kept(tile, run, k));
    }
    for_each_lane(tile.lanes, [*this, slots = &tree(tile.runs, 0).slot(run)](int lane) {
      slots[lane].first = outer_[lane];
      slots[lane].last = carried_[lane];
    });
  }

  template <int Count>
  void eliminate(const Multipliers<Coef>* first_row, int lanes, Rows<const Value> d,
                 Rows<Value> y) const {
    std::array<Multipliers<Coef>, Count> rows{};
    std::copy_n(first_row, Count, rows.begin());
    for_each_lane(lanes, [rows, d, y, previous = carried_, firsts = outer_](int lane) {
      Value value = previous[lane];
      Value first = firsts[lane];
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int k = 0; k < Count; ++k) {
        value = d.first[k * d.pitch + lane] * rows[k].inverse - rows[k].a * value;
        first -= rows[k].first_c * value;
        y.first[k * y.pitch + lane] = value;
      }
      previous[lane] = value;
      firsts[lane] = first;
    });
  }

  void finish(const Tile& tile, int run) const {
    const auto rows = multipliers_of<run_length>(words(tile, run));
    for_each_lane(tile.lanes, [*this, runs = tile.runs, run,
                               last = kept(tile, run, run_length - 1).first](int lane) {
      const Ends<Value> ends = tree(runs, lane).ends(run);
      outer_[lane] = ends.before;
      carried_[lane] = last[lane] = ends.last;
    });
    const int first = padding(tile, run);
    int k = run_length;
    for (; k - block >= first; k -= block) {
      substitute<block>(&rows[k - block], tile.lanes, kept(tile, run, k - block));
    }
    for (; k > first; --k) substitute<1>(&rows[k - 1], tile.lanes, kept(tile, run, k - 1));
    // Anything that is not finite has spread to the run's first unknown.
    pass_.alarm.template require_finite_as<Value>(tile.line, carried_, tile.lanes);
  }

  template <int Count>
  void substitute(const Multipliers<Coef>* first_row, int lanes, Rows<Value> x) const {
    std::array<Multipliers<Coef>, Count> rows{};
    std::copy_n(first_row, Count, rows.begin());
    for_each_lane(lanes, [rows, x, after = carried_, befores = outer_](int lane) {
      const Value before = befores[lane];
      Value value = after[lane];
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int k = Count - 1; k >= 0; --k) {
        Value& cell = x.first[k * x.pitch + lane];
        cell = value = cell - rows[k].before_a * before - rows[k].c * value;
      }
      after[lane] = value;
    });
  }

  const System& system_;
  const SubstitutePass<Value>& pass_;
  Chunking chunking_;
  SpanTiling tiling_;
  int width_;
  bool adjacent_;
  TileBuffer<Value> buffer_;
  SegmentRhs<Value>* slots_;
  Value* carried_;  // from row to row
  Value* outer_;    // the run's first d on the way forward, and its x_before on the way back
};

}  // namespace PascalTDMA::detail
