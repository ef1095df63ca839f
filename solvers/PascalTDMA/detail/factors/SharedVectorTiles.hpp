#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/factors/FactoredSystem.hpp>
#include <PascalTDMA/detail/factors/SharedTiles.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/kernels/cpu/Vector.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>
#include <array>

namespace PascalTDMA::detail {

/// Whether SharedVectorTiles can sweep a system.
template <class T>
bool suits_vectors(const FactoredRows<T, T>& system) {
  return system.rhs.cells.row_stride == 1 && system.output.cells.row_stride == 1 &&
         !system.output.scales && sharing_lines(system) >= Vector<T>::lanes;
}

/// SharedTiles for real lines with contiguous rows. A tile is a chunk of two Vectors of lines,
/// which hide each other's latency. It is transposed in registers, and stays in the nearest caches.
template <class T>
class SharedVectorTiles {
  using System = FactoredRows<T, T>;
  using V = Vector<T>;
  using Block = V[V::rows];
  static constexpr int run_length = System::run_length;
  static constexpr int groups = 2;
  static constexpr int width = groups * V::lanes;

 public:
  static Index count(const System& system, const Chunking& chunking, int /*width*/) {
    return SpanTiling(system.lines, sharing_lines(system), width).count() * chunking.chunks;
  }

  SharedVectorTiles(const System& system, const SubstitutePass<T>& pass, const Chunking& chunking,
                    int /*width*/, Arena arena)
      : system_(system),
        pass_(pass),
        chunking_(chunking),
        tiling_(system.lines, sharing_lines(system), width),
        multipliers_(arena.take<RunMultipliers>(chunking.rows / run_length)),
        kept_(arena.take<V>(groups * chunking.rows)),
        slots_(arena.take<SegmentRhs<V>>(groups * (chunking.rows / run_length + 1))) {}

  void solve(Index index) {
    const Tile tile = find_tile(index);
    const Tile later = find_tile(
        std::min(index + divide_up(128, chunking_.rows), count(system_, chunking_, width) - 1));
    Prefetcher prefetcher{starts_of(system_.rhs.cells, later), later,
                          pass_.step == Step::reduce ? width : width / 2};
    if (words(tile, 0).words != multiplied_) {
      for (int run = 0; run < tile.runs; ++run)
        multipliers_[run] = multipliers_of<run_length>(words(tile, run));
      multiplied_ = words(tile, 0).words;
    }

    const auto given = starts_of(system_.rhs.cells, tile);
    for (int run = 0; run < tile.runs; ++run) reduce(tile, run, given, prefetcher);
    for_each_merge(tile.runs, [&](int run, int gap) {
      const MergeFactors<T> joint = words(tile, run).joint();
      for (int group = 0; group < groups; ++group) tree(tile, group).merge(run, gap, joint);
    });
    for (int group = 0; group < groups; ++group) conclude(tile, group);
    if (pass_.step == Step::reduce) return;
    for_each_split(tile.runs, [&](int run, int gap) {
      const MergeFactors<T> joint = words(tile, run).joint();
      for (int group = 0; group < groups; ++group) tree(tile, group).split(run, gap, joint);
    });

    const auto output = starts_of(system_.output.cells, tile);
    Growth<V> health[groups];
    for (int run = tile.runs - 1; run >= 0; --run) finish(tile, run, output, prefetcher, health);
    for (int lane = 0; lane < tile.lanes; ++lane) {
      pass_.alarm.report(tile.line + lane,
                         Growth<T>{health[lane / V::lanes].growth[lane % V::lanes]});
    }
  }

 private:
  struct Tile {
    Index line, chunk;
    Index first_row;  // of the field, so negative where the first run is padded
    int lanes, runs;
    RunWords<T> first_run;  // of the whole line
  };

  template <class Cell>
  using Starts = std::array<Cell*, width>;
  using RunMultipliers = std::array<Multipliers<T>, run_length>;

  /// Walks through a later tile in the order of memory, as fast as the sweeps go.
  struct Prefetcher {
    void advance() {
      if (lane == width) return;
      const int rows = blocks_at_once * V::rows;
      prefetch(starts[lane] + std::max<Index>(tile.first_row + row, 0), rows);
      row += rows;
      if (row < tile.runs * run_length) return;
      row = 0;
      ++lane;
    }

    Starts<const T> starts;
    const Tile& tile;
    int blocks_at_once;
    int lane = 0, row = 0;
  };

  /// Tiles that follow each other have the same chunk, and so mostly the same Multipliers.
  Tile find_tile(Index index) const {
    const Share lines = tiling_.lines_of(index % tiling_.count());
    const Index chunk = index / tiling_.count();
    const Index first_row = chunk * chunking_.rows - system_.padding();
    return {lines.first,
            chunk,
            first_row,
            static_cast<int>(lines.count),
            static_cast<int>(std::min(chunking_.rows, system_.length - first_row) / run_length),
            system_.table.at(system_.table.matrix_of(lines.first), 0)};
  }

  /// Spare lanes repeat the last line.
  static Index line_of(const Tile& tile, int lane) {
    return tile.line + std::min(lane, tile.lanes - 1);
  }

  template <class Cell>
  static Starts<Cell> starts_of(const Lines<Cell>& array, const Tile& tile) {
    Starts<Cell> starts{};
    for (int lane = 0; lane < width; ++lane) starts[lane] = array.at(line_of(tile, lane), 0);
    return starts;
  }

  RunWords<T> words(const Tile& tile, int run) const {
    const Index runs_before = tile.chunk * (chunking_.rows / run_length) + run;
    return {tile.first_run.words + runs_before * system_.table.layout.run_stride,
            tile.first_run.stride};
  }

  RhsTree<V> tree(const Tile& tile, int group) const { return {slots_ + group, groups, tile.runs}; }

  /// Rows before `first_given` are 0.
  static void load(const T* const* lines, Index row, Index first_given, Block& block) {
    if (row >= first_given) {
      V::gather([&](int lane) { return lines[lane] + row; }, block);
      return;
    }
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int k = 0; k < V::rows; ++k) {
      block[k] = row + k < first_given ? 0 : V::of([&](int lane) { return lines[lane][row + k]; });
    }
  }

  static void store(Block& block, T* const* lines, Index row) {
    if (row >= 0) {
      V::scatter(block, [&](int lane) { return lines[lane] + row; });
      return;
    }
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int k = 1; k < V::rows; ++k) {
      if (row + k < 0) continue;
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int lane = 0; lane < V::lanes; ++lane) lines[lane][row + k] = block[k][lane];
    }
  }

  void reduce(const Tile& tile, int run, const Starts<const T>& lines, Prefetcher& later) const {
    const Index first_row = tile.first_row + Index{run} * run_length;
    const Index first_given = first_row <= 0 && system_.is_pinned(tile.first_run) ? 1 : 0;
    const Multipliers<T>* const rows = multipliers_[run].data();
    V* const kept = kept_ + Index{run} * run_length * groups;
    SegmentRhs<V> sums[groups] = {};
    for (int row = 0; row < run_length; row += V::rows) {
      later.advance();
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int group = 0; group < groups; ++group) {
        auto& [first, y] = sums[group];
        Block d;
        load(&lines[group * V::lanes], first_row + row, first_given, d);
        PASCALTDMA_UNROLL_EVERYWHERE
        for (int k = 0; k < V::rows; ++k) {
          y = d[k] * rows[row + k].inverse - rows[row + k].a * y;
          first -= rows[row + k].first_c * y;
          kept[(row + k) * groups + group].values = y.values;
        }
      }
    }
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int group = 0; group < groups; ++group)
      tree(tile, group).slot(run) = {sums[group].first, sums[group].last};
  }

  void conclude(const Tile& tile, int group) const {
    const SegmentRhs<V>& all = tree(tile, group).slot(0);
    std::array<Ends<T>, V::lanes> ends{};
    for (int lane = 0; lane < V::lanes; ++lane) {
      ends[lane] = conclude_chunk(pass_, line_of(tile, group * V::lanes + lane), tile.chunk,
                                  SegmentRhs<T>{all.first[lane], all.last[lane]},
                                  chunking_.chunks == 1, tile.first_run);
    }
    tree(tile, group)
        .set_ends({V::of([&](int lane) { return ends[lane].before; }),
                   V::of([&](int lane) { return ends[lane].last; })});
  }

  void finish(const Tile& tile, int run, const Starts<T>& lines, Prefetcher& later,
              Growth<V> (&health)[groups]) const {
    const Multipliers<T>* const rows = multipliers_[run].data();
    V* const kept = kept_ + Index{run} * run_length * groups;
    Ends<V> ends[groups];
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int group = 0; group < groups; ++group) {
      ends[group] = tree(tile, group).ends(run);
      kept[(run_length - 1) * groups + group].values = ends[group].last.values;
    }
    for (int row = run_length - V::rows; row >= 0; row -= V::rows) {
      later.advance();
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int group = 0; group < groups; ++group) {
        auto& [before, x] = ends[group];
        Block block;
        PASCALTDMA_UNROLL_EVERYWHERE
        for (int k = V::rows - 1; k >= 0; --k) {
          block[k] = x = kept[(row + k) * groups + group] - rows[row + k].before_a * before -
                         rows[row + k].c * x;
        }
        store(block, &lines[group * V::lanes], tile.first_row + Index{run} * run_length + row);
      }
    }
    // Anything that is not finite has spread to the run's first unknown.
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int group = 0; group < groups; ++group) health[group].require_finite(ends[group].last);
  }

  const System& system_;
  const SubstitutePass<T>& pass_;
  Chunking chunking_;
  SpanTiling tiling_;
  RunMultipliers* multipliers_;
  const T* multiplied_ = nullptr;  // the first of the words that they come from
  V* kept_;                        // [row][group]
  SegmentRhs<V>* slots_;
};

}  // namespace PascalTDMA::detail
