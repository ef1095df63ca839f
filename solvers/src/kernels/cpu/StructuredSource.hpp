#pragma once

#include "kernels/cpu/ComponentArray.hpp"
#include "kernels/cpu/TileSource.hpp"

#include <PascalTDMA/detail/algebra/BandRows.hpp>
#include <PascalTDMA/detail/structured/StructuredSystem.hpp>

#include <memory>

namespace PascalTDMA::detail {

template <class CellType, class T>
struct StructuredNumbers {
  using Entry = CellType;
  using Cell = CellType;
  using Coef = T;
  using Value = T;
};

/// Gives a sweep the rows of a tile: blocks of `Components`, or with 0 five diagonals.
template <int Bytes, class Cell, class T, int Components>
class StructuredSource {
  using V = VectorsOf<Bytes, StructuredNumbers<Cell, T>>;
  using Number = typename V::Coef;
  using Input = typename V::template Array<const Cell>;
  using Packed = ComponentArray<RealOf<Cell>, V::lanes>;

  static constexpr bool has_blocks = Components > 0;
  static constexpr int m = has_blocks ? Components : 1;
  /// The diagonals, and then the right-hand side.
  static constexpr int operands = has_blocks ? 4 : 6;
  static constexpr int entries = (operands - 1) * m * m;

 public:
  /// Of each diagonal's entries in turn, and then of the right-hand side.
  struct Strips {
    Strip<const Cell> of[entries + m];
    bool are_alike;  ///< whether five diagonals have the offsets of the right-hand side
  };

  /// With a table of factors, a sweep reads only the right-hand side.
  StructuredSource(const StructuredSystem<Cell>& system, const KernelChoice& choice, Arena& arena)
      : system_(system),
        first_operand_(choice.operation == Operation::substitute ? operands - 1 : 0),
        arrays_(arena.take<Stored<Cell>>(entries + m)),
        inputs_(arena.take<Input>(entries + m)),
        terms_(arena.take<LineTerms>(divide_up(choice.lanes, V::lanes))) {
    for (int o = first_operand_; o < operands; ++o) {
      if constexpr (m > 1) {
        if (is_packed(o)) {
          auto* const place = arena.take<Packed>(1);
          packed_[o] = std::construct_at(place, operand(o).cells, words(o), choice, arena);
          continue;
        }
      }
      for (int w = 0; w < words(o); ++w) {
        const int k = o * m * m + w;
        new (arrays_ + k) Stored<Cell>(operand(o).entry(equation(o, w), unknown(o, w)));
        new (inputs_ + k) Input(arrays_[k], nullptr, choice, arena);
      }
    }
  }

  void aim(const Tile& tile, const Tile& next) {
    vectors_ = TileVectors<V::lanes>(tile.lanes);
    for (int o = first_operand_; o < operands; ++o) {
      if constexpr (m > 1) {
        if (packed_[o] != nullptr) packed_[o]->aim(tile, next);
      }
      for (int w = 0; w < words(o) && packed_[o] == nullptr; ++w)
        inputs_[o * m * m + w].aim(tile, next);
    }
    if constexpr (!has_blocks) read_terms(tile);
  }

  void read(int row, int rows, Strips& strips) const {
    for (int o = first_operand_; o < operands; ++o) {
      Strip<const Cell>* const own = strips.of + o * (m * m);
      if constexpr (m > 1) {
        if (packed_[o] != nullptr) {
          packed_[o]->fill(row, rows);
          for (int w = 0; w < words(o); ++w) own[w] = packed_[o]->word(place_in_cell(o, w));
          continue;
        }
      }
      for (int w = 0; w < words(o); ++w) own[w] = inputs_[o * m * m + w].read(row, rows);
    }
    strips.are_alike = !has_blocks;
    for (int o = first_operand_; o < operands && strips.are_alike; ++o)
      strips.are_alike = strips.of[o].has_offsets_of(strips.of[entries]);
  }

  PASCALTDMA_INLINE LaneMask pinned_in(Index own, int vector) const {
    return own == system_.ends.pinned_row() ? terms_[vector].pinned : LaneMask();
  }

  PASCALTDMA_INLINE Number rhs(const Strips& strips, int k, int vector) const {
    return load(strips.of[entries], strips.of[entries], k, vectors_.start(vector));
  }

  /// These two take any of this rank's rows. What the line's ends and pins ignore may be a
  /// signalling NaN, so it goes before any arithmetic or conversion.
  PASCALTDMA_INLINE Number completed_rhs(const Strips& strips, int k, int vector, Index own) const {
    return load_unless(pinned_in(own, vector), strips.of[entries], k, vector);
  }

  PASCALTDMA_INLINE auto completed_row(const Strips& strips, int k, int vector, Index own) const {
    if constexpr (has_blocks) {
      BlockRow<Number, m> given = row(strips, k, vector);
      if (system_.ignores(own, -1)) given.a = Block<Number, m>(0);
      if (system_.ignores(own, 1)) given.c = Block<Number, m>(0);
      return given;
    } else {
      const LaneMask pinned = pinned_in(own, vector);
      Number cells[5];
      for (int o = 0; o < 5; ++o)
        cells[o] = load_unless(system_.ignores(own, o - 2) ? LaneMask{~0U} : pinned, strips.of[o],
                               k, vector);
      return FiveRow<Number>{
          cells[0], cells[1], select(pinned, Number(1), cells[2] + terms_[vector].shift),
          cells[3], cells[4], completed_rhs(strips, k, vector, own)};
    }
  }

  PASCALTDMA_INLINE auto row(const Strips& strips, int k, int vector) const {
    const int lane = vectors_.start(vector);
    if constexpr (has_blocks) {
      return BlockRow<Number, m>{load<m>(strips, 0, k, lane), load<m>(strips, m * m, k, lane),
                                 load<m>(strips, 2 * m * m, k, lane),
                                 load<1>(strips, entries, k, lane)};
    } else {
      Number cells[6];
      if (strips.are_alike) {
#pragma GCC unroll 6
        for (int o = 0; o < 6; ++o) cells[o] = load(strips.of[o], strips.of[5], k, lane);
      } else {
#pragma GCC unroll 6
        for (int o = 0; o < 6; ++o) cells[o] = load(strips.of[o], strips.of[o], k, lane);
      }
      return FiveRow<Number>{cells[0], cells[1], cells[2] + terms_[vector].shift,
                             cells[3], cells[4], cells[5]};
    }
  }

 private:
  struct LineTerms {
    Number shift;
    LaneMask pinned;
  };

  static constexpr bool is_rhs(int o) { return o == operands - 1; }
  static constexpr int words(int o) { return is_rhs(o) ? m : m * m; }
  static constexpr int equation(int o, int w) { return is_rhs(o) ? w : w / m; }
  static constexpr int unknown(int o, int w) { return is_rhs(o) ? 0 : w % m; }

  const Operand<Cell>& operand(int o) const {
    const int first = has_blocks ? Operands::lower : Operands::lower2;
    return system_.operands[is_rhs(o) ? Operands::rhs : first + o];
  }

  int place_in_cell(int o, int w) const {
    return static_cast<int>(equation(o, w) * operand(o).equation_stride +
                            unknown(o, w) * operand(o).unknown_stride);
  }

  /// Whether the words of a cell are contiguous. One that all lines share is broadcast instead.
  bool is_packed(int o) const {
    const Operand<Cell>& own = operand(o);
    if (own.is_number() || own.cells.line_offset.inner_stride == 0) return false;
    if (is_rhs(o)) return own.equation_stride == 1;
    return (own.equation_stride == 1 && own.unknown_stride == m) ||
           (own.equation_stride == m && own.unknown_stride == 1);
  }

  void read_terms(const Tile& tile) {
    const Stored<Cell>& shift = system_.operands[Operands::shift];
    const bool has_pins = system_.pins_zero_shift || !system_.pinned.is_number();
    for (int vector = 0; vector < vectors_.count; ++vector) {
      LineTerms terms{Number(convert<T>(shift.number)), {}};
      for (int k = 0; k < V::lanes && (has_pins || !shift.is_number()); ++k) {
        const Index line = tile.line_of(least(vectors_.start(vector) + k, tile.lanes - 1));
        terms.shift.set(k, convert<T>(shift.at(line, 0)));
        if (system_.is_pinned(line)) terms.pinned.bits |= 1U << k;
      }
      terms_[vector] = terms;
    }
  }

  PASCALTDMA_INLINE Number load_unless(LaneMask ignored, const Strip<const Cell>& strip, int k,
                                       int vector) const {
    using Cells = typename V::Cell;
    return convert<Number>(
        select(ignored, Cells(0), Cells::load(strip.at(k, vectors_.start(vector)))));
  }

  /// With the offsets of `like`, which are then computed once for several strips.
  PASCALTDMA_INLINE static Number load(const Strip<const Cell>& strip,
                                       const Strip<const Cell>& like, int k, int lane) {
    const Index own = lane & like.lane_mask;
    return convert<Number>(V::Cell::load(strip.fetch(k * like.row_stride + own)));
  }

  template <int Columns>
  PASCALTDMA_INLINE static Block<Number, m, Columns> load(const Strips& strips, int first, int k,
                                                          int lane) {
    Block<Number, m, Columns> block;
#pragma GCC unroll 2
    for (int p = 0; p < m; ++p) {
#pragma GCC unroll 8
      for (int q = 0; q < Columns; ++q)
        block.at[p][q] = load(strips.of[first + p * Columns + q], strips.of[first], k, lane);
    }
    return block;
  }

  const StructuredSystem<Cell>& system_;
  int first_operand_;
  Stored<Cell>* arrays_;
  Input* inputs_;
  Packed* packed_[operands] = {};  // in place of an Input for each word
  LineTerms* terms_;               // [vector]
  TileVectors<V::lanes> vectors_{0};
};

}  // namespace PascalTDMA::detail
