#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/factors/FactoredSystem.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileBuffer.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// Scratch per cell: its value, with room for the buffer's padding and the tree.
template <class Value>
inline constexpr Index replay_cell_bytes = 3 * sizeof(Value);

/// One thread's CPU kernel for factors. A tile is a chunk of consecutive lines, copied to scratch
/// with one line per SIMD lane.
template <class System>
class SubstituteTiles {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Words = RunWords<Coef>;
  static constexpr int run_length = System::run_length;

 public:
  static Index count(const System& system, const Chunking& chunking, int width) {
    return divide_up(system.lines, width) * chunking.chunks;
  }

  SubstituteTiles(const System& system, const SubstitutePass<Value>& pass, const Chunking& chunking,
                  int width, Arena arena)
      : system_(system),
        pass_(pass),
        chunking_(chunking),
        width_(width),
        buffer_(arena, static_cast<int>(std::min<Index>(width, system.lines)), chunking.rows),
        slots_(arena.take<SegmentRhs<Value>>(width * (chunking.rows / run_length + 1))) {}

  void solve(Index index) const {
    const Tile tile = find_tile(index);
    reduce_runs(tile);
    for_each_merge(tile.runs, [&](int run, int gap) {
      across_lanes<Words::joint_words>(
          tile, run, [tree = trees(tile), run, gap](int lane, const Words& words) {
            tree.of(lane).merge(run, gap, words.joint());
          });
    });
    for (int lane = 0; lane < tile.lanes; ++lane) {
      const RhsTree<Value> tree = trees(tile).of(lane);
      tree.set_ends(conclude_chunk(pass_, tile.line + lane, tile.chunk, tree.slot(0),
                                   chunking_.chunks == 1, first_run(tile, lane)));
    }
    if (pass_.step == Step::reduce) return;
    for_each_split(tile.runs, [&](int run, int gap) {
      across_lanes<Words::joint_words>(
          tile, run, [tree = trees(tile), run, gap](int lane, const Words& words) {
            tree.of(lane).split(run, gap, words.joint());
          });
    });
    finish_runs(tile);
  }

 private:
  static constexpr int block = table_block_bytes / sizeof(Coef);
  static constexpr int run_words = Words::joint_words + Words::row_words * run_length;

  struct Tile {
    Index line, chunk;
    Index first_row;  // of the field, so negative where the first run is padded
    int lanes, runs;
  };

  struct Trees {
    RhsTree<Value> first;

    RhsTree<Value> of(int lane) const { return {first.slots + lane, first.stride, first.runs}; }
  };

  Trees trees(const Tile& tile) const { return {{slots_, width_, tile.runs}}; }

  Tile find_tile(Index index) const {
    const Index line = index / chunking_.chunks * width_;
    const Index chunk = index % chunking_.chunks;
    const Index first_row = chunk * chunking_.rows - system_.padding();
    return {line, chunk, first_row, static_cast<int>(std::min<Index>(width_, system_.lines - line)),
            static_cast<int>(std::min(chunking_.rows, system_.length - first_row) / run_length)};
  }

  Words first_run(const Tile& tile, int lane) const {
    return system_.table.at(system_.table.matrix_of(tile.line + lane), 0);
  }

  /// Calls body(lane, its Words) in vector loops: over lines that share a matrix, or whose matrices
  /// lie side by side. It reads the first Count words.
  template <int Count, class Body>
  void across_lanes(const Tile& tile, int run, const Body& body) const {
    const FactorTable<Coef>& table = system_.table;
    const Index step = table.line_to_matrix.inner_stride;
    for (int first = 0, count = 0; first < tile.lanes; first += count) {
      const Index matrix = table.matrix_of(tile.line + first);
      const Words words = table.at(matrix, tile.chunk * (chunking_.rows / run_length) + run);
      count = table.line_to_matrix.even_lines(tile.line + first, tile.lanes - first);
      if (step == 0 && count > 1) {
        // A copy, which the compiler knows that the loop does not write.
        Coef shared[Count];
        for (int word = 0; word < Count; ++word) shared[word] = words[word];
        for_each_lane(count, [&shared, body, first](int k) { body(first + k, Words{shared, 1}); });
      } else if (step == 1 && table.layout.block() == block) {
        count = std::min(count, block - static_cast<int>(matrix % block));
        // The loop reads these words far from in order.
        if (Count == run_words) prefetch(words.words, run_words * block);
        for_each_lane(
            count, [words, body, first](int k) { body(first + k, Words{words.words + k, block}); });
      } else {
        count = 1;
        body(first, words);
      }
    }
  }

  /// Calls work(Words, y, RhsTree) on each lane's rows of a run.
  template <class Work>
  void update_run(const Tile& tile, int run, const Work& work) const {
    across_lanes<run_words>(tile, run,
                            [rows = buffer_.row(Index{run} * run_length), pitch = buffer_.pitch(),
                             tree = trees(tile), work](int lane, const Words& words) {
                              Value y[run_length];
                              PASCALTDMA_UNROLL_EVERYWHERE
                              for (int k = 0; k < run_length; ++k) y[k] = rows[k * pitch + lane];
                              work(words, y, tree.of(lane));
                              PASCALTDMA_UNROLL_EVERYWHERE
                              for (int k = 0; k < run_length; ++k) rows[k * pitch + lane] = y[k];
                            });
  }

  /// Lines that lie side by side move run by run, while the run is in the level-1 cache. Others
  /// move whole, which reads memory in order.
  int runs_per_move(const Tile& tile) const { return system_.rows_are_fastest ? tile.runs : 1; }

  TileWindow window(const Tile& tile, int run) const {
    const Index first = Index{run} * run_length;
    const Index padding = std::max<Index>(-(tile.first_row + first), 0);
    return {tile.line, tile.lanes, tile.first_row + first + padding, first + padding,
            Index{runs_per_move(tile)} * run_length - padding};
  }

  void reduce_runs(const Tile& tile) const {
    for (int run = 0; run < tile.runs; ++run) {
      if (run % runs_per_move(tile) == 0) buffer_.load(system_.rhs.cells, window(tile, run));
      if (run == 0 && tile.chunk == 0) clear_unused_rows(tile);
      update_run(tile, run, [run](const Words& words, auto& y, const RhsTree<Value>& tree) {
        const SegmentRhs<Value> reduced = reduce_run(words, y);
        tree.slot(run).first = reduced.first;
        tree.slot(run).last = reduced.last;
      });
    }
  }

  void clear_unused_rows(const Tile& tile) const {
    const int padding = system_.padding();
    for (int row = 0; row < padding; ++row) std::fill_n(buffer_.row(row), tile.lanes, Value(0));
    for (int lane = 0; lane < tile.lanes; ++lane) {
      if (system_.is_pinned(first_run(tile, lane))) buffer_.row(padding)[lane] = Value(0);
    }
  }

  /// Last run first: it is the likeliest to be in the cache still.
  void finish_runs(const Tile& tile) const {
    for (int run = tile.runs - 1; run >= 0; --run) {
      update_run(tile, run, [run](const Words& words, auto& y, const RhsTree<Value>& tree) {
        finish_run(words, tree.ends(run), y);
      });
      // Anything that is not finite has spread to the run's first unknown, unless it is rounding
      // to a Cell that overflows.
      for (int k = 0; k < (is_extended<System> ? run_length : 1); ++k) {
        pass_.alarm.template require_finite_as<typename System::Cell>(
            tile.line, buffer_.row(Index{run} * run_length + k), tile.lanes);
      }
      if (run % runs_per_move(tile) == 0) buffer_.store(system_.output, window(tile, run));
    }
  }

  const System& system_;
  const SubstitutePass<Value>& pass_;
  Chunking chunking_;
  int width_;
  TileBuffer<Value> buffer_;
  SegmentRhs<Value>* slots_;
};

}  // namespace PascalTDMA::detail
