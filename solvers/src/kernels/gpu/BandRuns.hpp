#pragma once

// A band of more than three diagonals on the GPU's schedule. See ThreadRuns.hpp.

#include <PascalTDMA/detail/kernels/gpu/StencilRun.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamKernel.hpp>

namespace PascalTDMA::detail {

/// The typed form of a LineSystem of stored arrays.
template <class CellType, class T, int R>
struct BandSystem {
  using Word = T;
  using Cell = CellType;
  using Coef = Block<T, R>;
  using Value = Column<T, R>;

  static constexpr SystemType type = SystemType::of<Cell, T, T>(R);
  static constexpr bool has_callable = false;

  BandSystem(const LineSystem& given, const Table& factors)
      : terms{given.matrix.shift.as<Cell>(), given.matrix.ends, given.matrix.pinned,
              given.matrix.pins_zero_shift},
        rhs(given.rhs.as<Cell>()),
        output(Output<Cell>::of(given.x)),
        table(factors),
        stencil(given.stencil != nullptr ? *given.stencil : LocalStencil()),
        merges(reinterpret_cast<const FactoredMerge<Block<T, R>>*>(factors.merges)) {
    for (int k = 0; k <= 2 * R; ++k) diagonals[k] = given.matrix.diagonal(k - R).as<Cell>();
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_terms(Index line) const { terms.prefetch_terms(line); }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, const Run& run, Cell (&x)[Most]) const {
    output.store(line, run, AllRows(), x);
  }

  Stored<Cell> diagonals[2 * R + 1];
  LineTerms<Stored<Cell>> terms;
  Stored<Cell> rhs;
  Output<Cell> output;
  RowTable<T, R> table;
  LocalStencil stencil;
  const FactoredMerge<Block<T, R>>* merges;
};

/// Row p takes row p + steps, round the column. Selects keep it in registers.
template <class T, int R>
KOKKOS_FORCEINLINE_FUNCTION Column<T, R> rotated(const Column<T, R>& column, int steps) {
  Column<T, R> own = column;
  PASCALTDMA_UNROLL
  for (int by = 1; by < R; ++by) {
    PASCALTDMA_UNROLL
    for (int p = 0; p < R; ++p)
      own.at[p][0] = select(steps % R == by, column.at[(p + by) % R][0], own.at[p][0]);
  }
  return own;
}

/// Fills x from the run's Ends, and tells whether all of it is finite. Past the run's end its last
/// unknowns repeat. step(k, the R unknowns after row k) gives the R from that row on.
template <class Cell, int Length, class T, int R, class BackStep>
KOKKOS_FORCEINLINE_FUNCTION bool finish_band(const Run& run, const Column<T, R>& last,
                                             const BackStep& step, Cell (&x)[Length]) {
  Growth<RealOf<Cell>> growth;
  Column<T, R> after = rotated(last, Length - run.count);
  PASCALTDMA_UNROLL
  for (int p = 0; p < R; ++p)
    round_to_cell(after.at[p][0], x[Length - R + p], Length - R + p, growth);
  PASCALTDMA_UNROLL
  for (int k = Length - R - 1; k >= 0; --k) {
    after = step(k, after);
    round_to_cell(after.at[0][0], x[k], k, growth);
  }
  return growth.is_finite();
}

/// Each row gives way to its pivot row.
template <class System, int Length>
struct EliminateBandRun {
  using T = typename System::Word;
  using Cell = typename System::Cell;
  static constexpr int reach = System::type.reach;
  static constexpr bool loads_in_turn = false;

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch(const System& system, Index line,
                                                   const Run& run) {
    PASCALTDMA_UNROLL
    for (int j = 0; j <= 2 * reach; ++j) system.diagonals[j].prefetch(line, run);
    system.rhs.prefetch(line, run);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    PASCALTDMA_UNROLL
    for (int j = 0; j <= 2 * reach; ++j)
      system.diagonals[j].template read<Length>(
          line, run, [&](int k, const Cell& cell) { rows[k].at[j] = convert<T>(cell); });
    system.rhs.template read<Length>(
        line, run, [&](int k, const Cell& cell) { rows[k].d = convert<T>(cell); });
  }

  KOKKOS_FORCEINLINE_FUNCTION BlockSegment<T, reach> reduce(const System& system, Index line,
                                                            const Run& run,
                                                            RunGrowth<RealOf<T>>& growth) {
    const T shift = convert<T>(system.terms.shift.at(line, 0));
    const RunEnds ends = system.terms.ends_of_run(line, run);
    PASCALTDMA_UNROLL
    for (int k = 0; k < reach; ++k) {
      RowRole<bool, reach> role{.pinned = k == 0 && ends.pins_first};
      PASCALTDMA_UNROLL
      for (int j = k; j < reach; ++j) role.ignores_lower[j] = ends.starts_open;
      rows[k] = complete(rows[k], shift, role);
    }
    BlockSegment<T, reach> segment = as_band_segment(rows);
    PASCALTDMA_UNROLL
    for (int k = 0; k + reach < Length; ++k) {
      if (!run.has(k + reach)) break;
      const BandPivot<T, reach> pivot =
          merge(segment, complete(rows[k + reach], shift, RowRole<bool, reach>()), growth);
      growth.end_row(k);
      rows[k].d = pivot.d;
      PASCALTDMA_UNROLL
      for (int q = 0; q < reach; ++q) {
        rows[k].at[q] = pivot.a[q];
        rows[k].at[reach + 1 + q] = pivot.c[q];
      }
    }
    end_line(segment.last, ends);
    return segment;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& /*system*/, Index /*line*/, const Run& run,
                                          const BlockEnds<T, reach>& ends) {
    const auto step = [&](int k, const Column<T, reach>& after) {
      BandPivot<T, reach> own;
      own.d = rows[k].d;
      PASCALTDMA_UNROLL
      for (int q = 0; q < reach; ++q) {
        own.a[q] = rows[k].at[q];
        own.c[q] = rows[k].at[reach + 1 + q];
      }
      Column<T, reach> found = back_substitute(own, ends.before, after);
      found.at[0][0] = select(run.has(k + reach), found.at[0][0], after.at[reach - 1][0]);
      return found;
    };
    return finish_band(run, ends.last, step, x);
  }

  BandRow<T, reach> rows[Length];
  Cell x[Length];
  AllRows solved;

 private:
  /// A run's last rows have changed no others, so they can be completed afterwards. That saves a
  /// choice in every row.
  KOKKOS_FORCEINLINE_FUNCTION static void end_line(BlockRow<T, reach>& last, const RunEnds& ends) {
    if (ends.stops_open) last.c = Block<T, reach>(0);
    if (!ends.pins_last) return;
    PASCALTDMA_UNROLL
    for (int q = -reach; q < 2 * reach; ++q)
      band_entry(last, reach - 1, q) = T(q == reach - 1 ? 1 : 0);
    last.d.at[reach - 1][0] = T(0);
  }
};

/// With a Table a thread keeps only right-hand sides.
template <class System, int Length>
struct SubstituteBandRun {
  using T = typename System::Word;
  using Cell = typename System::Cell;
  static constexpr int reach = System::type.reach;
  using Tree = FactoredTree<T, reach>;
  static constexpr bool loads_in_turn = true;

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch(const System& system, Index line,
                                                   const Run& run) {
    system.rhs.prefetch(line, run);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    system.rhs.template read<Length>(line, rows_of_field(system.stencil, run),
                                     [&](int k, const Cell& cell) { d[k] = convert<T>(cell); });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_word(const Visit& visit) {
    visit([](SubstituteBandRun& own, int k) -> auto& { return own.d[k]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION RhsSegment<Column<T, reach>, T> reduce(const System& system,
                                                                     Index line, const Run& run,
                                                                     RunGrowth<RealOf<T>>& growth) {
    apply_stencil<reach - 1>(system.stencil, system.rhs, line, run, d);
    const auto words = system.table.run(index_of(run), runs_side_by_side<reach>);
    const RunEnds ends = system.terms.ends_of_run(line, run);
    Column<T, reach> first(0);
    Column<T, reach> last;
    PASCALTDMA_UNROLL
    for (int k = 0; k < reach; ++k)
      last.at[k][0] = complete_rhs<T>(d[k], k == 0 && ends.pins_first);
    // Past the run's end the multipliers are 0. A branch would keep their loads from starting
    // early.
    PASCALTDMA_UNROLL
    for (int k = 0; k + reach < Length; ++k) {
      const T next = select(run.has(k + reach), d[k + reach], last.at[0][0]);
      d[k] = words.template multipliers<T>(k).apply(first, last, 0, next);
    }
    last = rotated(last, (reach - 1) * (Length - run.count));
    last.at[reach - 1][0] = complete_rhs<T>(last.at[reach - 1][0], ends.pins_last);
    growth = system.table.summaries[index_of(run)].growth;
    growth.require_finite(last);
    return {{first}, {last}, T(0)};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& system, Index /*line*/, const Run& run,
                                          const BlockEnds<T, reach>& ends) {
    const auto words = system.table.run(index_of(run), runs_side_by_side<reach>);
    const auto step = [&](int k, const Column<T, reach>& after) {
      return back_substitute(words.pivot(k, d[k]), ends.before, after);
    };
    return finish_band(run, ends.last, step, x);
  }

  T d[Length];
  Cell x[Length];
  AllRows solved;

 private:
  /// The last run may start a few rows early.
  KOKKOS_FORCEINLINE_FUNCTION static Index index_of(const Run& run) {
    return (run.first + reach - 1) / Length;
  }
};

template <Operation Which, class Cell, class T, int R, int Length, TableScratch Scratch>
struct ThreadRunOf<Which, BandSystem<Cell, T, R>, Length, Scratch> {
  using type = std::conditional_t<Which == Operation::substitute,
                                  SubstituteBandRun<BandSystem<Cell, T, R>, Length>,
                                  EliminateBandRun<BandSystem<Cell, T, R>, Length>>;
};

}  // namespace PascalTDMA::detail
