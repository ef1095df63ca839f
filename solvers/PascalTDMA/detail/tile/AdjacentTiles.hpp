#pragma once

#include <PascalTDMA/detail/Arena.hpp>
#include <PascalTDMA/detail/CompilerHints.hpp>
#include <PascalTDMA/detail/Diagonals.hpp>
#include <PascalTDMA/detail/Interface.hpp>
#include <PascalTDMA/detail/tile/TileShape.hpp>
#include <PascalTDMA/detail/tile/TileSweep.hpp>

#include <algorithm>
#include <type_traits>

namespace PascalTDMA::detail {

/// The lines over which an array keeps one stride from line to line.
template <class T>
Index even_span(const Stored<T>& array) {
  return array.cells.line_offset.inner_extent;
}

template <class T, class Function, int Rank>
Index even_span(const Computed<T, Function, Rank>& /*diagonal*/) {
  return LineMap{}.inner_extent;
}

/// The lines that one tile may take its lanes from. The spans divide each other.
template <class System>
Index adjacent_lines(const System& system) {
  return std::min({system.lines, system.output.cells.line_offset.inner_extent,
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

 public:
  static Index count(const System& system, const Chunking& chunking, int width) {
    const Index span = adjacent_lines(system);
    return system.lines / span * divide_up(span, width) * chunking.chunks;
  }

  AdjacentTiles(const System& system, const EliminationPass<Coef, Value>& pass,
                const Chunking& chunking, int width, Arena arena)
      : system_(system),
        pass_(pass),
        chunking_(chunking),
        width_(width),
        span_(adjacent_lines(system)),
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
    const Index tiles_per_span = divide_up(span_, width_);
    const Index tiles_per_chunk = system_.lines / span_ * tiles_per_span;
    const Index chunk = index / tiles_per_chunk;
    const Index in_span = index % tiles_per_span * width_;
    const Index first_row = chunk * chunking_.rows;
    return {index % tiles_per_chunk / tiles_per_span * span_ + in_span, chunk, first_row,
            std::min(chunking_.rows, system_.length - first_row),
            static_cast<int>(std::min<Index>(width_, span_ - in_span))};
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

  void sweep_forward(const Tile& tile) {
    if (system_.is_shifted) {
      for (int lane = 0; lane < tile.lanes; ++lane) {
        shifts_[lane] = system_.shift.at(tile.line + lane, 0);
      }
    }
    sweep_.start(tile.lanes);
    const Index last = tile.rows - 1;
    for (Index row = 0; row < last; ++row) {
      const TileRow<Coef, Value> given = read_row(tile, tile.first_row + row);
      const Index ahead = tile.first_row + std::min(row + rows_ahead(tile), last);
      const TileRow<Coef, Value> next{
          lower_.in_place(tile.line, ahead), diagonal_.in_place(tile.line, ahead),
          upper_.in_place(tile.line, ahead), rhs_.in_place(tile.line, ahead)};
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
    const Output<Value>& output = system_.output;
    const Index stride = output.cells.line_offset.inner_stride;
    const bool in_place = stride == 1 && !output.scales;
    const Index last = tile.rows - 1;
    const Value* after = nullptr;
    for (Index row = last; row >= 0; --row) {
      Value* const cells = output.cells.at(tile.line, tile.first_row + row);
      Value* const x = in_place && row < last ? cells : sweep_.solution(row);
      if (row < last) {
        const Value* const next = cells - std::min(row, rows_ahead(tile)) * output.cells.row_stride;
        sweep_.substitute(row, after, x, [&](const auto& work) {
          for_each_strip(tile, [&](int lane, int count) {
            if (stride == 1) prefetch(next + lane, count);
            work(lane, count);
          });
        });
      }
      if (x != cells) {
        for_each_lane(tile.lanes, [output, x, cells, stride](int lane) {
          cells[lane * stride] = output.blend(x[lane], cells + lane * stride);
        });
      }
      after = x;
    }
    return after;
  }

  const System& system_;
  const EliminationPass<Coef, Value>& pass_;
  Chunking chunking_;
  int width_;
  Index span_;
  TileSweep<Coef, Value> sweep_;
  LaneReader<Coef, decltype(System::lower)> lower_;
  LaneReader<Coef, decltype(System::diagonal)> diagonal_;
  LaneReader<Coef, decltype(System::upper)> upper_;
  LaneReader<Value, decltype(System::rhs)> rhs_;
  Coef* shifts_;
};

}  // namespace PascalTDMA::detail
