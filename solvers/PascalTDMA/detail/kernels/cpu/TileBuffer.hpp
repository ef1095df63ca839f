#pragma once

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <array>

namespace PascalTDMA::detail {

/// Some rows of consecutive lines of a field, and the buffer row that they start at.
struct TileWindow {
  Index line;
  int lanes;
  Index first_row, buffer_row, rows;
};

/// Scratch that holds rows of a field with one line per lane, whatever the field's layout.
template <class Value>
class TileBuffer {
 public:
  /// A wide pitch is an odd number of cache lines, so that a run's rows fall in different cache
  /// sets.
  TileBuffer(Arena& arena, int width, Index rows)
      : pitch_(width < per_cache_line ? width
                                      : (divide_up(width, per_cache_line) | 1) * per_cache_line),
        cells_(arena.take<Value>(pitch_ * rows)) {}

  Index pitch() const { return pitch_; }
  Value* row(Index index) const { return cells_ + index * pitch_; }

  template <class Cell>
  void load(const Lines<const Cell>& field, const TileWindow& window) const {
    visit(
        field, window, true,
        [](const auto& in_field, const auto& in_buffer) {
          transpose_4x4<Value>(in_field, in_buffer);
        },
        [](const Cell& cell, Value& buffered) { buffered = cell; });
  }

  template <class Cell>
  void store(const Output<Cell>& output, const TileWindow& window) const {
    const auto transpose = [](const auto& in_field, const auto& in_buffer) {
      transpose_4x4<Value>(in_buffer, in_field);
    };
    if (output.scales) {
      visit(output.cells, window, false, transpose,
            [output](Cell& cell, const Value& x) { cell = output.blend(convert<Cell>(x), &cell); });
    } else {
      visit(output.cells, window, true, transpose,
            [](Cell& cell, const Value& x) { cell = convert<Cell>(x); });
    }
  }

 private:
  static constexpr int per_cache_line = 64 / sizeof(Value);

  template <class T, class Copy>
  void visit_adjacent(T* first, Index row_stride, Value* buffered, int lanes, Index rows,
                      const Copy& copy) const {
    for (Index k = 0; k < rows; ++k) {
      // Hardware prefetchers lose their stream at the end of each row.
      if (k + 1 < rows) prefetch(first + (k + 1) * row_stride, lanes);
      for_each_lane(lanes, [copy, cells = first + k * row_stride,
                            to = buffered + k * pitch_](int i) { copy(cells[i], to[i]); });
    }
  }

  /// Calls copy(field's cell, buffer's cell) on the window, or where it may, block(...) on 4 x 4.
  template <class T, class Block, class Copy>
  void visit(const Lines<T>& field, const TileWindow& window, bool may_transpose,
             const Block& block, const Copy& copy) const {
    for (int lane = 0, count = 0; lane < window.lanes; lane += count) {
      T* const first = field.at(window.line + lane, window.first_row);
      Value* const buffered = row(window.buffer_row) + lane;
      if (field.line_offset.inner_stride == 1) {
        count = field.line_offset.even_lines(window.line + lane, window.lanes - lane);
        visit_adjacent(first, field.row_stride, buffered, count, window.rows, copy);
        continue;
      }
      const bool transposes = may_transpose && field.row_stride == 1 && lane + 4 <= window.lanes;
      count = transposes ? 4 : 1;
      std::array<T*, 4> lines{first};
      for (int i = 1; i < count; ++i) lines[i] = field.at(window.line + lane + i, window.first_row);
      const Index pitch = pitch_;
      Index k = 0;
      if constexpr (sizeof(T) == sizeof(Value)) {
        for (; transposes && k + 4 <= window.rows; k += 4) {
          block([&](int i) { return lines[i] + k; },
                [&](int i) { return buffered + (k + i) * pitch; });
        }
      }
      for (; k < window.rows; ++k) {
        for (int i = 0; i < count; ++i)
          copy(lines[i][k * field.row_stride], buffered[k * pitch + i]);
      }
    }
  }

  Index pitch_;
  Value* cells_;
};

}  // namespace PascalTDMA::detail
