#pragma once

#include "input/StoredEvaluator.hpp"
#include "kernels/cpu/TileTerms.hpp"

namespace PascalTDMA::detail {

/// The one way by which the rows of a band enter a CPU's sweep. With factors that reads only the
/// right-hand side.
template <class Vectors, int Reach, bool ReadsMatrix>
class BandSource {
  using Entry = typename Vectors::ScalarEntry;
  using Cell = typename Vectors::ScalarCell;
  static constexpr int diagonals = 2 * Reach + 1;

 public:
  using V = Vectors;
  static constexpr int reach = Reach;
  static constexpr int components = 1;
  static constexpr bool reads_matrix = ReadsMatrix;

  struct Rows {
    Strip<const Entry> entries[diagonals];
    Strip<const Cell> d;

    PASCALTDMA_INLINE DiagonalOffsets offsets() const {
      if (!ReadsMatrix || d.lane_mask == 0) return DiagonalOffsets::any;
      bool are_shared = true;
      bool are_alike = true;
#pragma GCC unroll 16
      for (int j = 0; j < diagonals; ++j) {
        are_shared = are_shared && entries[j].lane_mask == 0;
        are_alike = are_alike && entries[j].has_offsets_of(d);
      }
      if (are_shared) return DiagonalOffsets::shared;
      return are_alike ? DiagonalOffsets::like_rhs : DiagonalOffsets::any;
    }

    template <DiagonalOffsets Known, class T>
    PASCALTDMA_INLINE T* find(const Strip<T>& strip, Index k, Index lane) const {
      if constexpr (Known == DiagonalOffsets::any) return strip.at(k, lane);
      return strip.fetch(k * d.row_stride + lane);
    }

    template <DiagonalOffsets Known>
    PASCALTDMA_INLINE auto load(int j, Index k, Index lane) const {
      return V::Entry::load(Known == DiagonalOffsets::shared ? entries[j].first + k * V::lanes
                                                             : find<Known>(entries[j], k, lane));
    }

    /// `Role` is a RowRole.
    template <DiagonalOffsets Known, class Role>
    PASCALTDMA_INLINE auto completed(int k, int lane, const typename V::Coef& shift,
                                     const Role& role) const {
      const auto rhs = V::Cell::load(find<Known>(d, k, lane));
      if constexpr (!ReadsMatrix) {
        return complete_rhs<typename V::Solution>(rhs, role.pinned);
      } else if constexpr (Reach == 1) {
        const Row<typename V::Entry, typename V::Cell> row{
            load<Known>(0, k, lane), load<Known>(1, k, lane), load<Known>(2, k, lane), rhs};
        return complete<typename V::Value>(row, shift, role);
      } else {
        BandRow<typename V::Cell, Reach> row;
        row.d = rhs;
#pragma GCC unroll 16
        for (int j = 0; j < diagonals; ++j) row.at[j] = load<Known>(j, k, lane);
        return complete(row, shift, role);
      }
    }
  };

  BandSource(const LineSystem& system, const KernelChoice& choice, const TileMemory& memory)
      : is_transposed_(system.matrix.is_transposed),
        rhs_(system.rhs.as<Cell>(), static_cast<const Evaluator<Cell>*>(system.rhs.computation),
             choice, memory.array(diagonals)) {
    for (int j = 0; j < diagonals && ReadsMatrix; ++j) {
      const Operand& own = system.matrix.diagonal(j - Reach);
      const Evaluator<Entry>* evaluator = nullptr;
      if (is_transposed_ && j != Reach) {
        evaluator = &(transposed_[j] = {system, j - Reach});
      } else if (!own.is_stored_as(ScalarType::of<Entry>())) {
        evaluator = &(converted_[j] = {own, system.lines}).or_own();
      }
      entries_[j] = {own.as<Entry>(), evaluator, choice, memory.array(j)};
    }
  }

  void aim(const Tile& tile, const Tile& next) {
    if constexpr (ReadsMatrix) {
      for (Entries& entries : entries_) entries.aim(tile, next);
      if (!evaluate_lanes_jointly(tile)) {
        for (const Entries& entries : entries_) entries.evaluate_lanes();
      }
    }
    rhs_.aim(tile, next);
    rhs_.evaluate_lanes();
  }

  PASCALTDMA_INLINE Rows read(int row, int rows) const {
    Rows given{};
    if constexpr (ReadsMatrix) {
      const bool is_joint = Reach == 1 && entries_[1].is_evaluated() && !is_transposed_ &&
                            entries_[1].evaluator().all_across_lines(
                                entries_[1].patch(row, rows),
                                {entries_[0].buffer(), entries_[1].buffer(), entries_[2].buffer()});
#pragma GCC unroll 16
      for (int j = 0; j < diagonals; ++j)
        given.entries[j] = is_joint ? entries_[j].written(rows) : entries_[j].read(row, rows);
    }
    given.d = rhs_.read(row, rows);
    return given;
  }

 private:
  using Entries = TileArray<const Entry, V::lanes, V::bytes>;

  bool evaluate_lanes_jointly(const Tile& tile) const {
    bool is_joint = Reach == 1 && entries_[1].has_evaluated_lanes() && !is_transposed_;
    for (int lane = 0; lane < tile.lanes && is_joint; ++lane) {
      is_joint = entries_[1].evaluator().all_along_rows(
          tile.line_of(lane), tile.row_of(lane), tile.rows,
          {entries_[0].evaluated_lane(lane), entries_[1].evaluated_lane(lane),
           entries_[2].evaluated_lane(lane)});
    }
    return is_joint;
  }

  bool is_transposed_;
  TransposeEvaluator<Entry> transposed_[diagonals];
  StoredEvaluator<Entry> converted_[diagonals];
  Entries entries_[diagonals];
  TileArray<const Cell, V::lanes, V::bytes> rhs_;
};

}  // namespace PascalTDMA::detail
