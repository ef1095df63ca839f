#pragma once

// The one way by which rows enter a CPU's sweep, and the one by which the solution leaves it.

#include "kernels/cpu/RaggedMasks.hpp"
#include "kernels/cpu/TileArray.hpp"

#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>

namespace PascalTDMA::detail {

/// The vectors of a System's numbers, in registers of Bytes.
template <int Bytes, class System>
struct VectorsOf {
  static constexpr int lanes = Bytes / sizeof(RealOf<typename System::Value>);

  using Entry = Vector<typename System::Entry, lanes>;
  using Cell = Vector<typename System::Cell, lanes>;
  using Coef = Vector<typename System::Coef, lanes>;
  using Solution = Vector<Unknown<typename System::Value>, lanes>;
  using Value = std::conditional_t<has_sum<typename System::Value>, WithSum<Solution>, Solution>;

  template <class T>
  using Array = TileArray<T, lanes, Bytes>;
};

/// What a sweep may assume of a strip's three diagonals. In the cache its speed is bound by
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
    Strip<const Entry> a, b, c;
    Strip<const Cell> d;

    PASCALTDMA_INLINE Diagonals diagonals() const {
      if (!ReadsMatrix || d.lane_mask == 0) return Diagonals::any;
      if ((a.lane_mask | b.lane_mask | c.lane_mask) == 0) return Diagonals::shared;
      const bool are_alike = a.has_offsets_of(d) && b.has_offsets_of(d) && c.has_offsets_of(d);
      return are_alike ? Diagonals::like_rhs : Diagonals::any;
    }

    template <Diagonals Known, class T>
    PASCALTDMA_INLINE T* find(const Strip<T>& strip, Index k, Index lane) const {
      if constexpr (Known == Diagonals::any) return strip.at(k, lane);
      return strip.fetch(k * d.row_stride + lane);
    }

    template <Diagonals Known>
    PASCALTDMA_INLINE auto entries(const Strip<const Entry>& strip, Index k, Index lane) const {
      return V::Entry::load(Known == Diagonals::shared ? strip.first + k * V::lanes
                                                       : find<Known>(strip, k, lane));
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
        transposed_lower_(matrix_.upper, -1, matrix_.upper_before, matrix_.ends.rows),
        transposed_upper_(matrix_.lower, 1, matrix_.lower_after, matrix_.ends.rows),
        lower_(matrix_.lower,
               matrix_.is_transposed ? &transposed_lower_ : evaluator_of(matrix_.lower), choice,
               arena),
        diagonal_(matrix_.diagonal, evaluator_of(matrix_.diagonal), choice, arena),
        upper_(matrix_.upper,
               matrix_.is_transposed ? &transposed_upper_ : evaluator_of(matrix_.upper), choice,
               arena),
        rhs_(system.rhs, system.rhs.evaluator, choice, arena),
        ragged_(matrix_.bounds.exist, choice, arena),
        terms_(arena.take<LineTerms>(divide_up(choice.lanes, V::lanes))) {
    const LineTerms common{convert<typename V::Coef>(typename V::Entry(matrix_.shift.number)), {}};
    for (int first = 0; first < choice.lanes; first += V::lanes) terms_[first / V::lanes] = common;
  }

  void aim(const Tile& tile, const Tile& next) {
    if constexpr (ReadsMatrix) {
      lower_.aim(tile, next);
      diagonal_.aim(tile, next);
      upper_.aim(tile, next);
      if (!evaluate_lanes_jointly(tile)) {
        lower_.evaluate_lanes();
        diagonal_.evaluate_lanes();
        upper_.evaluate_lanes();
      }
    }
    rhs_.aim(tile, next);
    rhs_.evaluate_lanes();
    const bool reads_shifts = ReadsMatrix && !matrix_.shift.is_number();
    if (reads_shifts || matrix_.has_pins()) read_terms(tile, reads_shifts);
    if (ragged_.exist()) ragged_.aim(matrix_, tile);
  }

  PASCALTDMA_INLINE Rows read(int row, int rows) const {
    if constexpr (!ReadsMatrix) return {{}, {}, {}, rhs_.read(row, rows)};
    if (diagonal_.is_evaluated() && !matrix_.is_transposed &&
        matrix_.diagonal.evaluator->all_across_lines(
            diagonal_.patch(row, rows), {lower_.buffer(), diagonal_.buffer(), upper_.buffer()})) {
      return {lower_.written(rows), diagonal_.written(rows), upper_.written(rows),
              rhs_.read(row, rows)};
    }
    return {lower_.read(row, rows), diagonal_.read(row, rows), upper_.read(row, rows),
            rhs_.read(row, rows)};
  }

  /// Of each vector.
  PASCALTDMA_INLINE const LineTerms* terms() const { return terms_; }

  PASCALTDMA_INLINE const RaggedMasks<V::lanes>& ragged() const { return ragged_; }

  /// Tiles whose lanes are chunks have neither end of a line, unless that is ragged.
  PASCALTDMA_INLINE RowRole<LaneMask> role(const Tile& tile, int row, int vector) const {
    if (ragged_.exist()) return ragged_.role(row, vector);
    const LineEnds& ends = matrix_.ends;
    const Index own = tile.first_row + row;
    const auto is_open_at = [&](Index end) {
      return LaneMask{ends.is_open && own == end ? ~0U : 0U};
    };
    return {is_open_at(ends.line.begin), is_open_at(ends.line.end - 1),
            own == ends.pinned_row() ? terms_[vector].pinned : LaneMask{}};
  }

 private:
  PASCALTDMA_INLINE static const Evaluator<Entry>* evaluator_of(const HostArray<Entry>& array) {
    return ReadsMatrix ? array.evaluator : nullptr;
  }

  bool evaluate_lanes_jointly(const Tile& tile) const {
    bool is_joint = diagonal_.has_evaluated_lanes() && !matrix_.is_transposed;
    for (int lane = 0; lane < tile.lanes && is_joint; ++lane) {
      is_joint = matrix_.diagonal.evaluator->all_along_rows(
          tile.line_of(lane), tile.row_of(lane), tile.rows,
          {lower_.evaluated_lane(lane), diagonal_.evaluated_lane(lane),
           upper_.evaluated_lane(lane)});
    }
    return is_joint;
  }

  void read_terms(const Tile& tile, bool reads_shifts) {
    const TileVectors<V::lanes> vectors(tile.lanes);
    for (int vector = 0; vector < vectors.count; ++vector) {
      Entry shifts[V::lanes];
      LaneMask pinned;
      for (int k = 0; k < V::lanes; ++k) {
        const int lane = vectors.start(vector) + k;
        const Index line = tile.line_of(lane < tile.lanes ? lane : tile.lanes - 1);
        if (reads_shifts) {
          const bool is_empty = ragged_.exist() && matrix_.solved_rows(line).is_empty();
          shifts[k] = is_empty ? Entry(0) : matrix_.shift.at(line, 0);
        }
        if (matrix_.is_pinned(line)) pinned.bits |= 1U << k;
      }
      if (reads_shifts) terms_[vector].shift = convert<typename V::Coef>(V::Entry::load(shifts));
      terms_[vector].pinned = pinned;
    }
  }

  const typename System::Matrix& matrix_;
  BesideEvaluator<Entry> transposed_lower_, transposed_upper_;
  Entries lower_, diagonal_, upper_;
  typename V::template Array<const Cell> rhs_;
  RaggedMasks<V::lanes> ragged_;
  LineTerms* terms_;
};

template <int Bytes, class System>
class TileSink {
  using V = VectorsOf<Bytes, System>;
  using Cell = typename System::Cell;
  using Cells = typename V::Cell;

 public:
  struct Rows {
    Strip<Cell> cells;
    Blend<Cells> blend;

    /// The lanes in `kept` keep their bits, whatever those are.
    PASCALTDMA_INLINE void blend_in(int k, int lane, const Cells& solution, LaneMask kept) const {
      Cell* const place = cells.at(k, lane);
      const Cells old = blend.accumulates || kept.bits != 0 ? Cells::load(place) : Cells(0);
      const Cells read = blend.accumulates ? select(kept, Cells(0), old) : Cells(0);
      select(kept, old, blend.scales ? blend(solution, read) : solution).store(place);
    }
  };

  TileSink(const Output<Cell>& output, bool keeps_cells, const KernelChoice& choice, Arena& arena)
      : blend_(output.blend),
        reads_(blend_.accumulates || keeps_cells),
        cells_(output.cells, choice, arena) {}

  PASCALTDMA_INLINE void aim(const Tile& tile, const Tile& next) { cells_.aim(tile, next); }

  PASCALTDMA_INLINE Blend<Cells> blend() const {
    return {Cells(blend_.scale), Cells(blend_.keep), blend_.scales, blend_.accumulates};
  }

  PASCALTDMA_INLINE Rows open(int row, int rows) const {
    return {cells_.open(row, rows, reads_), blend()};
  }

  PASCALTDMA_INLINE void flush(int row, int rows) const { cells_.flush(row, rows); }

 private:
  Blend<Cell> blend_;
  bool reads_;
  typename V::template Array<Cell> cells_;
};

}  // namespace PascalTDMA::detail
