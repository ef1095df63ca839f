#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/kernels/cpu/OpenBlocks.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileSweep.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>
#include <array>
#include <type_traits>

namespace PascalTDMA::detail {

/// The lines over which an array keeps one stride from line to line.
template <class T>
Index even_span(const Stored<T>& array) {
  return array.cells.line_offset.inner_lines.value;
}

template <class T, class Function, int Rank>
Index even_span(const Computed<T, Function, Rank>& /*diagonal*/) {
  return LineMap::endless;
}

/// The lines that one tile may take its lanes from. The spans divide each other.
template <class System>
Index adjacent_lines(const System& system) {
  return std::min({system.lines, system.output.cells.line_offset.inner_lines.value,
                   even_span(system.lower), even_span(system.diagonal), even_span(system.upper),
                   even_span(system.rhs)});
}

/// Reads an array across the lanes of a tile: in place where it is contiguous, else into a buffer.
template <class T, class Array>
class LaneReader {
 public:
  LaneReader(const Array& array, Arena& arena, int width)
      : array_(&array), buffer_(arena.take<T>(width)) {}

  T* buffer() const { return buffer_; }

  /// Null unless the lanes are contiguous in memory.
  const T* in_place(Index line, Index row) const {
    if constexpr (std::is_same_v<Array, Stored<T>>) {
      if (array_->cells.line_offset.inner_stride == 1) return array_->cells.at(line, row);
    }
    return nullptr;
  }

  const T* read(Index line, Index row, int lanes) const {
    if (const T* cells = in_place(line, row)) return cells;
    fill(*array_, line, row, lanes);
    return buffer_;
  }

 private:
  template <class Entry>
  void fill(const Stored<Entry>& array, Index line, Index row, int lanes) const {
    const Entry* const first = array.from(line, row).first;
    const Index stride = array.cells.line_offset.inner_stride;
    if (stride == 0) {
      std::fill_n(buffer_, lanes, T(*first));
    } else {
      for (int lane = 0; lane < lanes; ++lane) buffer_[lane] = first[lane * stride];
    }
  }

  template <class Diagonal>
  void fill(const Diagonal& diagonal, Index line, Index row, int lanes) const {
    for (int lane = 0; lane < lanes; ++lane) buffer_[lane] = diagonal.from(line + lane, row)[0];
  }

  const Array* array_;
  T* buffer_;
};

/// One thread's CPU kernel for lines that lie side by side in memory. A tile is a chunk of
/// neighbouring lines, swept straight from the user's arrays.
template <class System>
class AdjacentTiles {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;
  static constexpr int back_rows = 4;

 public:
  static Index count(const System& system, const Chunking& chunking, int width) {
    return SpanTiling(system.lines, adjacent_lines(system), width).count() * chunking.chunks;
  }

  AdjacentTiles(const System& system, const EliminationPass<Coef, Value>& pass,
                const Chunking& chunking, int width, Arena arena)
      : system_(system),
        pass_(pass),
        chunking_(chunking),
        tiling_(system.lines, adjacent_lines(system), width),
        sweep_(arena, skewed_lanes(width), pass.step == Step::reduce ? 0 : chunking.rows,
               pass.is_bordered()),
        lower_(system.lower, arena, width),
        diagonal_(system.diagonal, arena, width),
        upper_(system.upper, arena, width),
        rhs_(system.rhs, arena, width),
        shifts_(arena.take<Coef>(width)) {}

  void solve(Index index) {
    const Tile tile = find_tile(index);
    sweep_forward(tile);
    const Value* const x = pass_.step == Step::reduce ? nullptr : sweep_back(tile);
    for (int lane = 0; lane < tile.lanes; ++lane) {
      auto health = sweep_.health(lane);
      // Anything that is not finite has spread to the first unknown.
      if (x != nullptr) health.require_finite(x[lane]);
      pass_.alarm.report(tile.line + lane, health);
    }
  }

 private:
  struct Tile {
    Index line, chunk, first_row, rows;
    int lanes;
  };

  /// Calls work(first lane, count) on a few cache lines at a time, so prefetches are spread out.
  template <class Work>
  static void for_each_strip(const Tile& tile, const Work& work) {
    constexpr int strip = 256 / sizeof(Value);
    int lane = 0;
    for (; lane + strip <= tile.lanes; lane += strip) work(lane, strip);
    work(lane, tile.lanes - lane);
  }

  /// Hardware prefetchers lose their streams at the end of each row of a tile, so the sweeps ask
  /// for a later row themselves.
  static Index rows_ahead(const Tile& tile) { return divide_up(512, tile.lanes); }

  Tile find_tile(Index index) const {
    const Share lines = tiling_.lines_of(index % tiling_.count());
    const Index chunk = index / tiling_.count();
    const Index first_row = chunk * chunking_.rows;
    return {lines.first, chunk, first_row, std::min(chunking_.rows, system_.length - first_row),
            static_cast<int>(lines.count)};
  }

  TileRow<Coef, Value> read_row(const Tile& tile, Index row) const {
    TileRow<Coef, Value> given{
        lower_.read(tile.line, row, tile.lanes), diagonal_.read(tile.line, row, tile.lanes),
        upper_.read(tile.line, row, tile.lanes), rhs_.read(tile.line, row, tile.lanes)};
    if (system_.is_shifted) {
      for_each_lane(tile.lanes, [b = given.b, sum = diagonal_.buffer(), shifts = shifts_](
                                    int lane) { sum[lane] = b[lane] + shifts[lane]; });
      given.b = diagonal_.buffer();
    }
    if (!system_.starts_lines || row != 0) return given;
    for (int lane = 0; lane < tile.lanes; ++lane) {
      const Row<Coef, Value> first = system_.first_row(tile.line + lane, given[lane]);
      lower_.buffer()[lane] = first.a;
      diagonal_.buffer()[lane] = first.b;
      upper_.buffer()[lane] = first.c;
      rhs_.buffer()[lane] = first.d;
    }
    return {lower_.buffer(), diagonal_.buffer(), upper_.buffer(), rhs_.buffer()};
  }

  /// Null where an array's lanes are not contiguous. Past the tile's end, this is its last row.
  TileRow<Coef, Value> row_in_place(const Tile& tile, Index row) const {
    const Index at = tile.first_row + std::min(row, tile.rows - 1);
    return {lower_.in_place(tile.line, at), diagonal_.in_place(tile.line, at),
            upper_.in_place(tile.line, at), rhs_.in_place(tile.line, at)};
  }

  /// Two rows keep more loads in flight than one. More would evict each other from the cache.
  void eliminate_pair(const Tile& tile, Index row) const {
    const std::array given{row_in_place(tile, row), row_in_place(tile, row + 1)};
    const Index ahead = row + round_up(rows_ahead(tile), 2);
    const std::array next{row_in_place(tile, ahead), row_in_place(tile, ahead + 1)};
    for_each_strip(tile, [&, kept = sweep_.open_rows(row)](int lane, int count) {
      for (const auto& wanted : next) prefetch_strip(wanted, lane, count);
      eliminate_rows(given, kept, lane, count);
    });
  }

  void sweep_forward(const Tile& tile) {
    if (system_.is_shifted) {
      for (int lane = 0; lane < tile.lanes; ++lane) {
        shifts_[lane] = system_.shift.at(tile.line + lane, 0);
      }
    }
    sweep_.start(tile.lanes);
    const Index last = tile.rows - 1;
    const auto [a, b, c, d] = row_in_place(tile, 0);
    const bool in_place =
        a != nullptr && b != nullptr && c != nullptr && d != nullptr && !system_.is_shifted;
    for (Index row = 0; row < last; ++row) {
      if (in_place && row > 0 && row + 1 < last && sweep_.is_open(row)) {
        eliminate_pair(tile, row++);
        continue;
      }
      const TileRow<Coef, Value> given = read_row(tile, tile.first_row + row);
      const TileRow<Coef, Value> next = row_in_place(tile, row + rows_ahead(tile));
      sweep_.eliminate(row, given, [&](const auto& work) {
        for_each_strip(tile, [&](int lane, int count) {
          prefetch_strip(next, lane, count);
          work(lane, count);
        });
      });
    }
    const TileRow<Coef, Value> given = read_row(tile, tile.first_row + last);
    for (int lane = 0; lane < tile.lanes; ++lane) {
      const Index line = tile.line + lane;
      sweep_.close(last, lane, given[lane], [&](const auto& chunk, auto& health) {
        return conclude_chunk(pass_, line, tile.chunk, chunk, pass_.given_ends(line, tile.chunk),
                              health);
      });
    }
  }

  static void prefetch_strip(const TileRow<Coef, Value>& row, int lane, int count) {
    if (row.a != nullptr) prefetch(row.a + lane, count);
    if (row.b != nullptr) prefetch(row.b + lane, count);
    if (row.c != nullptr) prefetch(row.c + lane, count);
    if (row.d != nullptr) prefetch(row.d + lane, count);
  }

  /// Returns the first row of the solution.
  const Value* sweep_back(const Tile& tile) const {
    const Output<Cell>& output = system_.output;
    const Index last = tile.rows - 1;
    const bool in_place = solution_in_place(tile, 0) != nullptr;
    const Value* after = store(tile, last, sweep_.solution(last));
    Index row = last;
    for (; in_place && row >= back_rows && sweep_.is_open(row - back_rows); row -= back_rows) {
      Value* const x = solution_in_place(tile, row - back_rows);
      substitute_rows<back_rows>(sweep_.open_rows(row - back_rows), x, output.cells.row_stride,
                                 tile.lanes);
      after = x;
    }
    while (row-- > 0) {
      const Cell* const next =
          output.cells.at(tile.line, tile.first_row + row - std::min(row, rows_ahead(tile)));
      Value* const x = in_place ? solution_in_place(tile, row) : sweep_.solution(row);
      sweep_.substitute(row, after, x, [&](const auto& work) {
        for_each_strip(tile, [&](int lane, int count) {
          if (output.cells.line_offset.inner_stride == 1) prefetch(next + lane, count);
          work(lane, count);
        });
      });
      after = in_place ? x : store(tile, row, x);
    }
    return after;
  }

  /// Null unless the output can take a row of the solution as it is.
  Value* solution_in_place(const Tile& tile, Index row) const {
    if constexpr (!is_extended<System>) {
      const Output<Cell>& output = system_.output;
      if (output.cells.line_offset.inner_stride == 1 && !output.scales) {
        return output.cells.at(tile.line, tile.first_row + row);
      }
    }
    return nullptr;
  }

  const Value* store(const Tile& tile, Index row, const Value* x) const {
    const Output<Cell>& output = system_.output;
    for_each_lane(tile.lanes, [output, x, cells = output.cells.at(tile.line, tile.first_row + row),
                               stride = output.cells.line_offset.inner_stride](int lane) {
      cells[lane * stride] = output.blend(convert<Cell>(x[lane]), cells + lane * stride);
    });
    if (is_extended<System>) pass_.alarm.template require_finite_as<Cell>(tile.line, x, tile.lanes);
    return x;
  }

  const System& system_;
  const EliminationPass<Coef, Value>& pass_;
  Chunking chunking_;
  SpanTiling tiling_;
  TileSweep<Coef, Value> sweep_;
  LaneReader<Coef, decltype(System::lower)> lower_;
  LaneReader<Coef, decltype(System::diagonal)> diagonal_;
  LaneReader<Coef, decltype(System::upper)> upper_;
  LaneReader<Value, decltype(System::rhs)> rhs_;
  Coef* shifts_;
};

}  // namespace PascalTDMA::detail
