#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/kernels/cpu/ChunkTiling.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileSweep.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

namespace PascalTDMA::detail {

struct Spot {
  Index line, row;
};

/// Reading a block of four lanes prefetches as many cells, from one line.
inline constexpr int prefetched_rows = 4 * gathered_rows;

template <int Lanes>
using Ahead = std::array<Spot, Lanes / 4>;

/// Transposes blocks of an array's rows from the lanes of a tile into vectors.
template <class T, class Array, int Lanes>
class BlockReader {
 public:
  explicit BlockReader(const Array& array) : array_(&array) {}

  void aim(int lane, Index line, Index row) { cursors_[lane] = array_->from(line, row); }

  T* operator[](int row) { return block_[row]; }

  /// Between transposes it prefetches `ahead`, which spreads the requests over the time of a tile.
  void read(Index first_row, int rows, const Ahead<Lanes>& ahead) {
    using Entry = typename Array::Entry;
    if constexpr (std::is_same_v<Array, Stored<Entry>>) {
      if (array_->cells.row_stride == 1 && rows == gathered_rows) {
        if constexpr (std::is_same_v<Entry, T>) {
          transpose(first_row, ahead, block_);
        } else {
          Entry stored[gathered_rows][Lanes];
          transpose(first_row, ahead, stored);
          for (int row = 0; row < rows; ++row) std::copy_n(stored[row], Lanes, block_[row]);
        }
        return;
      }
    }
    for (int lane = 0; lane < Lanes; ++lane) {
      for (int row = 0; row < rows; ++row) block_[row][lane] = cursors_[lane][first_row + row];
    }
  }

 private:
  template <class Entry>
  void transpose(Index first_row, const Ahead<Lanes>& ahead,
                 Entry (&to)[gathered_rows][Lanes]) const {
    for (int lane = 0; lane < Lanes; lane += 4) {
      const Spot wanted = ahead[lane / 4];
      prefetch(array_->cells.at(wanted.line, wanted.row), prefetched_rows);
      for (int row = 0; row < gathered_rows; row += 4) {
        transpose_4x4<Entry>([&](int k) { return cursors_[lane + k].first + first_row + row; },
                             [&](int k) { return to[row + k] + lane; });
      }
    }
  }

  const Array* array_;
  std::array<typename Array::Cursor, Lanes> cursors_{};
  alignas(Arena::alignment) T block_[gathered_rows][Lanes];
};

/// One thread's CPU kernel for any scalar, form and layout. It transposes through memory.
template <class System>
class GatheredTiles {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;
  static constexpr int width = gathered_lanes<Value>;
  using Tile = typename ChunkTiling<width>::Tile;

 public:
  static Index count(const System& system, const Chunking& chunking, int /*width*/) {
    return ChunkTiling<width>(system, chunking).count();
  }

  GatheredTiles(const System& system, const EliminationPass<Coef, Value>& pass,
                const Chunking& chunking, int /*width*/, Arena arena)
      : system_(system),
        pass_(pass),
        tiling_(system, chunking),
        sweep_(arena, width, pass.step == Step::reduce ? 0 : chunking.rows, pass.is_bordered()),
        lower_(system.lower),
        diagonal_(system.diagonal),
        upper_(system.upper),
        rhs_(system.rhs) {}

  void solve(Index index) {
    const Tile tile = tiling_.tile(index);
    sweep_forward(tile, tiling_.tile(index + 1));
    if (pass_.step != Step::reduce) sweep_back(tile);
    for (int lane = 0; lane < tile.lanes; ++lane) {
      auto health = sweep_.health(lane);
      // Anything that is not finite has spread to the first unknown.
      if (pass_.step != Step::reduce) health.require_finite(solved(0)[lane]);
      pass_.alarm.report(tile.line[lane], health);
    }
  }

 private:
  static constexpr auto all_lanes = [](const auto& work) { work(0, width); };

  TileRow<Coef, Value> staged(int row) {
    return {lower_[row], diagonal_[row], upper_[row], rhs_[row]};
  }

  void aim(const Tile& tile) {
    for (int lane = 0; lane < width; ++lane) {
      const Index line = tile.line[lane];
      const Index row = tile.first_row[lane];
      lower_.aim(lane, line, row);
      diagonal_.aim(lane, line, row);
      upper_.aim(lane, line, row);
      rhs_.aim(lane, line, row);
      if (system_.is_shifted) shifts_[lane] = system_.shift.at(line, 0);
    }
  }

  void read_block(const Tile& tile, Index first_row, int rows, const Ahead<width>& ahead) {
    lower_.read(first_row, rows, ahead);
    diagonal_.read(first_row, rows, ahead);
    upper_.read(first_row, rows, ahead);
    rhs_.read(first_row, rows, ahead);
    for (int row = 0; system_.is_shifted && row < rows; ++row) {
      for_each_lane(width, [&](int lane) { diagonal_[row][lane] += shifts_[lane]; });
    }
    if (!system_.starts_lines || first_row != 0) return;
    for (int lane = 0; lane < width; ++lane) {
      if (tile.chunk[lane] != 0) continue;
      const Row<Coef, Value> first = system_.first_row(tile.line[lane], staged(0)[lane]);
      lower_[0][lane] = first.a;
      diagonal_[0][lane] = first.b;
      upper_[0][lane] = first.c;
      rhs_[0][lane] = first.d;
    }
  }

  /// The next cells to prefetch. It runs one panel of rows ahead of the sweep, into the next tile
  /// at the end, and takes a panel line by line: memory is faster in that order than in the
  /// sweep's.
  struct Lookahead {
    const Tile* tile;
    Index panel, row;
    int lane;
  };

  static constexpr Index panel_rows = 256;

  Lookahead panel_after(const Tile& tile, const Tile& next, Index row) const {
    const Index panel = row + panel_rows;
    return panel < tile.rows ? Lookahead{&tile, panel, panel, 0} : Lookahead{&next, 0, 0, 0};
  }

  Ahead<width> advance(Lookahead& at) const {
    Ahead<width> cells{};
    for (Spot& cell : cells) {
      cell = {at.tile->line[at.lane], at.tile->first_row[at.lane] + at.row};
      at.row += prefetched_rows;
      if (at.row >= std::min(at.panel + panel_rows, at.tile->rows)) {
        at.row = at.panel;
        at.lane = std::min(at.lane + 1, width - 1);
      }
    }
    return cells;
  }

  void sweep_forward(const Tile& tile, const Tile& next) {
    aim(tile);
    sweep_.start(width);
    const Index last = tile.rows - 1;
    Lookahead lookahead{};
    for (Index first_row = 0; first_row <= last; first_row += gathered_rows) {
      if (first_row % panel_rows == 0) lookahead = panel_after(tile, next, first_row);
      read_block(tile, first_row,
                 static_cast<int>(std::min<Index>(gathered_rows, tile.rows - first_row)),
                 advance(lookahead));
      for (int row = 0; row < gathered_rows && first_row + row < last; ++row) {
        sweep_.eliminate(first_row + row, staged(row), all_lanes);
      }
    }
    const TileRow<Coef, Value> given = staged(static_cast<int>(last % gathered_rows));
    for (int lane = 0; lane < tile.lanes; ++lane) {
      const Index line = tile.line[lane];
      const Index chunk = tile.chunk[lane];
      sweep_.close(last, lane, given[lane], [&](const auto& reduced, auto& health) {
        return conclude_chunk(pass_, line, chunk, reduced, pass_.given_ends(line, chunk), health);
      });
    }
  }

  void sweep_back(const Tile& tile) const {
    // Carried in registers: through memory, each row would wait for the store of the one before.
    std::array<Value, width> x{};
    std::copy_n(sweep_.solution(tile.rows - 1), tile.lanes, x.begin());
    for (Index row = tile.rows - 2; row >= 0; --row) {
      sweep_.substitute(row, x.data(), x.data(), all_lanes);
      for_each_lane(width, [&x, kept = sweep_.solution(row)](int lane) { kept[lane] = x[lane]; });
    }
    if constexpr (is_extended<System>) narrow(tile);
    store(tile);
  }

  /// Row `row` of the solution, once it is narrowed.
  const Cell* solved(Index row) const {
    return reinterpret_cast<const Cell*>(sweep_.solution(row));
  }

  /// Rounds each row of the solution in its place. That can overflow, and spreads to no other row.
  void narrow(const Tile& tile) const {
    std::array<Growth<RealOf<Cell>>, width> health{};
    for (Index row = 0; row < tile.rows; ++row) {
      std::array<Cell, width> cells{};
      for_each_lane(width, [&, x = sweep_.solution(row)](int lane) {
        health[lane].require_finite(cells[lane] = convert<Cell>(x[lane]));
      });
      std::memcpy(static_cast<void*>(sweep_.solution(row)), cells.data(), sizeof(cells));
    }
    for (int lane = 0; lane < tile.lanes; ++lane) pass_.alarm.report(tile.line[lane], health[lane]);
  }

  void store(const Tile& tile) const {
    const Output<Cell> output = system_.output;
    const Index stride = output.cells.row_stride;
    std::array<Cell*, width> cells{};
    for (int lane = 0; lane < tile.lanes; ++lane) {
      cells[lane] = output.cells.at(tile.line[lane], tile.first_row[lane]);
    }
    const bool transposes = stride == 1 && !output.scales && tile.lanes == width;
    const Index transposed = transposes ? tile.rows / 4 * 4 : 0;
    for (int lane = 0; lane < width; lane += 4) {
      for (Index row = 0; row < transposed; row += 4) {
        transpose_4x4<Cell>([&](int k) { return solved(row + k) + lane; },
                            [&](int k) { return cells[lane + k] + row; });
      }
    }
    for (int lane = 0; lane < tile.lanes; ++lane) {
      for (Index row = transposed; row < tile.rows; ++row) {
        Cell* const cell = cells[lane] + row * stride;
        *cell = output.blend(solved(row)[lane], cell);
      }
    }
  }

  const System& system_;
  const EliminationPass<Coef, Value>& pass_;
  ChunkTiling<width> tiling_;
  TileSweep<Coef, Value> sweep_;
  BlockReader<Coef, decltype(System::lower), width> lower_;
  BlockReader<Coef, decltype(System::diagonal), width> diagonal_;
  BlockReader<Coef, decltype(System::upper), width> upper_;
  BlockReader<Value, decltype(System::rhs), width> rhs_;
  std::array<Coef, width> shifts_{};
};

}  // namespace PascalTDMA::detail
