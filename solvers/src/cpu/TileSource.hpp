#pragma once

// The one way by which rows enter a CPU's sweep, and the one by which the solution leaves it.

#include "TileArray.hpp"

#include <PascalTDMA/detail/input/RowSystem.hpp>

namespace PascalTDMA::detail {

/// The vectors of a System's numbers, in registers of Bytes.
template <int Bytes, class System>
struct VectorsOf {
  static constexpr int lanes = Bytes / sizeof(RealOf<typename System::Value>);

  using Entry = Vector<typename System::Entry, lanes>;
  using Cell = Vector<typename System::Cell, lanes>;
  using Coef = Vector<typename System::Coef, lanes>;
  using Value = Vector<typename System::Value, lanes>;

  template <class T>
  using Array = TileArray<T, lanes, Bytes>;
};

/// What a sweep may assume of a block's three diagonals. In the cache its speed is bound by
/// instructions, and the usual cases need half as many.
enum class Diagonals {
  any,
  like_rhs,  ///< they have the offsets of the right-hand side
  shared,    ///< all lanes have the same entries
};

/// With factors a sweep reads only the right-hand side.
template <int Bytes, class System, bool ReadsMatrix>
class TileSource {
  using V = VectorsOf<Bytes, System>;
  using Entry = typename System::Entry;
  using Cell = typename System::Cell;
  using Entries = typename V::template Array<const Entry>;

 public:
  /// What is the same in all rows of a vector of lines.
  struct LineTerms {
    typename V::Coef shift;
    LaneMask pinned;
  };

  struct Rows {
    Block<const Entry> a, b, c;
    Block<const Cell> d;

    PASCALTDMA_INLINE Diagonals diagonals() const {
      if (!ReadsMatrix || d.lane_mask == 0) return Diagonals::any;
      if ((a.lane_mask | b.lane_mask | c.lane_mask) == 0) return Diagonals::shared;
      const bool are_alike = a.has_offsets_of(d) && b.has_offsets_of(d) && c.has_offsets_of(d);
      return are_alike ? Diagonals::like_rhs : Diagonals::any;
    }

    template <Diagonals Known, class T>
    PASCALTDMA_INLINE T* find(const Block<T>& block, Index k, Index lane) const {
      if constexpr (Known == Diagonals::any) return block.at(k, lane);
      return block.fetch(k * d.row_stride + lane, k * d.later_stride + lane);
    }

    template <Diagonals Known>
    PASCALTDMA_INLINE auto entries(const Block<const Entry>& block, Index k, Index lane) const {
      return V::Entry::load(Known == Diagonals::shared ? block.first + k * V::lanes
                                                       : find<Known>(block, k, lane));
    }

    /// `Role` is a RowRole.
    template <Diagonals Known, class Role>
    PASCALTDMA_INLINE auto completed(int k, int lane, const LineTerms& line,
                                     const Role& role) const {
      const auto rhs = V::Cell::load(find<Known>(d, k, lane));
      if constexpr (ReadsMatrix) {
        const Row<typename V::Entry, typename V::Cell> row{entries<Known>(a, k, lane),
                                                           entries<Known>(b, k, lane),
                                                           entries<Known>(c, k, lane), rhs};
        return complete<typename V::Value>(row, line.shift, role);
      } else {
        return complete_rhs<typename V::Value>(rhs, role.pinned);
      }
    }
  };

  TileSource(const System& system, const KernelChoice& choice, Arena& arena)
      : matrix_(system.matrix),
        lower_(matrix_.lower, evaluator_of(matrix_.lower), choice, arena),
        diagonal_(matrix_.diagonal, evaluator_of(matrix_.diagonal), choice, arena),
        upper_(matrix_.upper, evaluator_of(matrix_.upper), choice, arena),
        rhs_(system.rhs, nullptr, choice, arena),
        terms_(arena.take<LineTerms>(divide_up(choice.lanes, V::lanes))) {
    const LineTerms common{convert<typename V::Coef>(typename V::Entry(matrix_.shift.number)), {}};
    for (int first = 0; first < choice.lanes; first += V::lanes) terms_[first / V::lanes] = common;
  }

  void aim(const Tile& tile, const Tile& next) {
    if constexpr (ReadsMatrix) {
      lower_.aim(tile, next);
      diagonal_.aim(tile, next);
      upper_.aim(tile, next);
    }
    rhs_.aim(tile, next);
    const bool reads_shifts = ReadsMatrix && !matrix_.shift.is_number();
    if (reads_shifts || !matrix_.pinned.is_number()) read_terms(tile, reads_shifts);
  }

  PASCALTDMA_INLINE Rows read(int row, int rows) const {
    if constexpr (!ReadsMatrix) return {{}, {}, {}, rhs_.read(row, rows)};
    return {lower_.read(row, rows), diagonal_.read(row, rows), upper_.read(row, rows),
            rhs_.read(row, rows)};
  }

  PASCALTDMA_INLINE const LineTerms& terms(int vector) const { return terms_[vector]; }

  /// Of a row of this rank. Tiles whose lanes are chunks have neither end of a line.
  PASCALTDMA_INLINE RowRole<LaneMask> role(Index row, int vector) const {
    const LineEnds& ends = matrix_.ends;
    return {row == ends.without_lower, row == ends.without_upper,
            row == ends.first ? terms_[vector].pinned : LaneMask{}};
  }

 private:
  PASCALTDMA_INLINE static const Evaluator<Entry>* evaluator_of(const HostArray<Entry>& array) {
    return ReadsMatrix ? array.evaluator.get() : nullptr;
  }

  void read_terms(const Tile& tile, bool reads_shifts) {
    const TileVectors<V::lanes> vectors(tile.lanes);
    for (int vector = 0; vector < vectors.count; ++vector) {
      Entry shifts[V::lanes];
      LaneMask pinned;
      for (int k = 0; k < V::lanes; ++k) {
        const int lane = vectors.start(vector) + k;
        const Index line = tile.line_of(lane < tile.lanes ? lane : tile.lanes - 1);
        if (reads_shifts) shifts[k] = matrix_.shift.at(line, 0);
        if (matrix_.pinned.at(line, 0)) pinned.bits |= 1U << k;
      }
      if (reads_shifts) terms_[vector].shift = convert<typename V::Coef>(V::Entry::load(shifts));
      terms_[vector].pinned = pinned;
    }
  }

  const typename System::Matrix& matrix_;
  Entries lower_, diagonal_, upper_;
  typename V::template Array<const Cell> rhs_;
  LineTerms* terms_;
};

template <int Bytes, class System>
class TileSink {
  using V = VectorsOf<Bytes, System>;
  using Cell = typename System::Cell;
  using Cells = typename V::Cell;

 public:
  struct Rows {
    Block<Cell> cells;
    Blend<Cells> blend;

    /// `stored` marks the lanes that the vector before has stored already.
    template <bool MayScale>
    PASCALTDMA_INLINE void store(int k, int lane, const Cells& solution, LaneMask stored) const {
      Cell* const place = cells.at(k, lane);
      if (!MayScale || !blend.scales) return solution.store(place);
      const Cells blended = blend(solution, blend.accumulates ? Cells::load(place) : Cells(0));
      (stored.bits == 0 ? blended : select(stored, Cells::load(place), blended)).store(place);
    }
  };

  TileSink(const System& system, const KernelChoice& choice, Arena& arena)
      : blend_(system.output.blend), cells_(system.output.cells, choice, arena) {}

  PASCALTDMA_INLINE void aim(const Tile& tile, const Tile& next) { cells_.aim(tile, next); }

  PASCALTDMA_INLINE Rows open(int row, int rows) const {
    return {cells_.open(row, rows, blend_.accumulates),
            {Cells(blend_.scale), Cells(blend_.keep), blend_.scales, blend_.accumulates}};
  }

  PASCALTDMA_INLINE void flush(int row, int rows) const { cells_.flush(row, rows); }

 private:
  Blend<Cell> blend_;
  typename V::template Array<Cell> cells_;
};

}  // namespace PascalTDMA::detail
