#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/input/RowSystem.hpp>
#include <PascalTDMA/detail/kernels/cpu/ChunkTiling.hpp>
#include <PascalTDMA/detail/kernels/cpu/Vector.hpp>
#include <PascalTDMA/detail/kernels/cpu/VectorSweeps.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>
#include <array>

namespace PascalTDMA::detail {

/// Whether VectorTiles can sweep a system.
template <class T>
bool suits_vectors(const StoredSystem<T, T>& system) {
  const auto contiguous = [](const auto&... array) {
    return ((array.cells.row_stride == 1) && ...);
  };
  return contiguous(system.lower, system.diagonal, system.upper, system.rhs, system.output) &&
         !system.output.scales;
}

/// One thread's CPU kernel for real arrays whose rows are all contiguous. A tile is one Vector of
/// chunks: it is transposed in registers, and stays in the nearest caches.
template <class T, template <class> class Sweep>
class VectorTiles {
  using System = StoredSystem<T, T>;
  using V = Vector<T>;
  using Block = V[V::rows];
  using Tiling = ChunkTiling<V::lanes>;
  using Tile = typename Tiling::Tile;

 public:
  static Index count(const System& system, const Chunking& chunking, int /*width*/) {
    return Tiling(system, chunking).count();
  }

  VectorTiles(const System& system, const EliminationPass<T, T>& pass, const Chunking& chunking,
              int /*width*/, Arena arena)
      : system_(system),
        pass_(pass),
        tiling_(system, chunking),
        pivots_(arena.take<typename Sweep<V>::Kept>(chunking.rows)) {}

  void solve(Index index) const {
    const Tile tile = tiling_.tile(index);
    Growth<V> health;
    const Tile later = tiling_.tile(index + divide_up(128, tile.rows));
    const Segment<V, V> all = sweep_forward(tile, Prefetcher(system_, later), health);
    const Ends<V> ends = conclude(tile, all, health);
    // Anything that is not finite has spread to the first unknown.
    if (pass_.step != Step::reduce) health.require_finite(sweep_back(tile, ends));
    for (int lane = 0; lane < tile.lanes; ++lane) {
      pass_.alarm.report(tile.line[lane], Growth<T>{health.growth[lane]});
    }
  }

 private:
  /// Walks through a later tile in the order of memory, as fast as the sweep reads.
  class Prefetcher {
   public:
    Prefetcher(const System& system, const Tile& tile) : system_(system), tile_(tile) {}

    void advance() {
      constexpr int cells = V::lanes * V::rows;
      if (left_ <= 0) {
        if (lane_ == tile_.lanes) return;
        const auto start = [&](const Stored<T>& array) {
          return array.cells.at(tile_.line[lane_], tile_.first_row[lane_]);
        };
        starts_ = {start(system_.lower), start(system_.diagonal), start(system_.upper),
                   start(system_.rhs)};
        left_ = tile_.rows;
        ++lane_;
      }
      for (const T* start : starts_) prefetch(start + (tile_.rows - left_), cells);
      left_ -= cells;
    }

   private:
    const System& system_;
    const Tile& tile_;
    int lane_ = 0;
    Index left_ = 0;
    std::array<const T*, 4> starts_{};
  };

  template <class Cell>
  static std::array<Cell*, V::lanes> starts_of(const Lines<Cell>& array, const Tile& tile) {
    std::array<Cell*, V::lanes> starts{};
    for (int lane = 0; lane < V::lanes; ++lane)
      starts[lane] = array.at(tile.line[lane], tile.first_row[lane]);
    return starts;
  }

  Row<V, V> as_first(const Tile& tile, const Row<V, V>& given) const {
    Row<V, V> row = given;
    for (int lane = 0; system_.starts_lines && lane < V::lanes; ++lane) {
      if (tile.chunk[lane] != 0) continue;
      const Row<T, T> first = system_.first_row(
          tile.line[lane], Row<T, T>{row.a[lane], row.b[lane], row.c[lane], row.d[lane]});
      row.a.set(lane, first.a);
      row.b.set(lane, first.b);
      row.c.set(lane, first.c);
      row.d.set(lane, first.d);
    }
    return row;
  }

  Segment<V, V> sweep_forward(const Tile& tile, Prefetcher later, Growth<V>& health) const {
    Sweep<V> sweep(pivots_);
    const auto a = starts_of(system_.lower.cells, tile);
    const auto b = starts_of(system_.diagonal.cells, tile);
    const auto c = starts_of(system_.upper.cells, tile);
    const auto d = starts_of(system_.rhs.cells, tile);
    const V shift = system_.is_shifted
                        ? V::of([&](int lane) { return system_.shift.at(tile.line[lane], 0); })
                        : 0;
    const auto single_row = [&](Index row) -> Row<V, V> {
      const auto cells = [row](const auto& starts) {
        return V::of([&](int lane) { return starts[lane][row]; });
      };
      return {cells(a), cells(b) + shift, cells(c), cells(d)};
    };
    const auto block_of = [&](Index row, const auto& use) {
      later.advance();
      Row<Block, Block> rows;
      V::gather([&](int lane) { return a[lane] + row; }, rows.a);
      V::gather([&](int lane) { return b[lane] + row; }, rows.b);
      V::gather([&](int lane) { return c[lane] + row; }, rows.c);
      V::gather([&](int lane) { return d[lane] + row; }, rows.d);
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int k = 0; k < V::rows; ++k)
        use(k, Row<V, V>{rows.a[k], rows.b[k] + shift, rows.c[k], rows.d[k]});
    };

    const Index length = tile.rows;
    Index row = length < V::rows ? 1 : V::rows;
    if (length < V::rows) {
      sweep.start(as_first(tile, single_row(0)));
    } else {
      block_of(0, [&](int k, const Row<V, V>& given) {
        k == 0 ? sweep.start(as_first(tile, given)) : sweep.add(k, given);
      });
    }
    for (; row + V::rows <= length; row += V::rows) {
      block_of(row, [&](int k, const Row<V, V>& given) { sweep.add(row + k, given); });
    }
    for (; row < length; ++row) sweep.add(row, single_row(row));
    const Segment<V, V> all = sweep.close(length);
    health = sweep.health;
    return all;
  }

  Ends<V> conclude(const Tile& tile, const Segment<V, V>& all, Growth<V>& health) const {
    if (pass_.step == Step::whole) return close_line(all, pass_.cyclic, health);
    Ends<V> ends{0, 0};
    for (int lane = 0; lane < V::lanes; ++lane) {
      const auto& [first, last] = all;
      const Segment<T, T> own{{first.a[lane], first.c[lane], first.d[lane]},
                              {last.a[lane], last.b[lane], last.c[lane], last.d[lane]}};
      const Index line = tile.line[lane];
      const Index chunk = tile.chunk[lane];
      Growth<T> own_health{health.growth[lane]};
      const Ends<T> own_ends =
          conclude_chunk(pass_, line, chunk, own, pass_.given_ends(line, chunk), own_health);
      health.growth.set(lane, own_health.growth);
      ends.before.set(lane, own_ends.before);
      ends.last.set(lane, own_ends.last);
    }
    return ends;
  }

  /// Returns the first unknowns. Spare lanes store what the last one does.
  V sweep_back(const Tile& tile, const Ends<V>& ends) const {
    Sweep<V> sweep(pivots_);
    const auto starts = starts_of(system_.output.cells, tile);
    Index row = tile.rows - 1;
    V x = sweep.turn(tile.rows, ends);
    while (true) {
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int lane = 0; lane < V::lanes; ++lane) starts[lane][row] = x[lane];
      if (row % V::rows == 0) break;
      x = sweep.solve(--row);
    }
    for (row -= V::rows; row >= 0; row -= V::rows) {
      Block block;
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int k = V::rows - 1; k >= 0; --k) block[k] = x = sweep.solve(row + k);
      V::scatter(block, [&](int lane) { return starts[lane] + row; });
    }
    return x;
  }

  const System& system_;
  const EliminationPass<T, T>& pass_;
  Tiling tiling_;
  typename Sweep<V>::Kept* pivots_;
};

}  // namespace PascalTDMA::detail
