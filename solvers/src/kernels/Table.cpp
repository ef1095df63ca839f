#include <PascalTDMA/detail/kernels/RowTable.hpp>

#include "kernels/blocks/BlockTable.hpp"
#include "kernels/cpu/Rotations.hpp"

#include <PascalTDMA/detail/input/SolvedLine.hpp>

namespace PascalTDMA::detail {
namespace {

/// Calls work<Coef, Reach>().
template <int Reach = 1, class Work>
void with_band(const SystemType& type, const Work& work) {
  if constexpr (Reach < most_reach) {
    if (type.reach > Reach) return with_band<Reach + 1>(type, work);
  }
  with_scalar(type.coef, [&]<class Coef>() {
    if constexpr (has_kernels<Coef, Coef> && is_structure_built(structure_of_band(Reach)) &&
                  (Reach <= 2 || !std::same_as<Coef, Kokkos::complex<float>>))
      work.template operator()<Coef, Reach>();
  });
}

KOKKOS_FUNCTION Run table_run(Index index, int length, Index rows, int reach) {
  const Index first = cut_for_reach(index * length, rows, reach);
  return {first, static_cast<int>(
                     cut_for_reach(Kokkos::min((index + 1) * length, rows), rows, reach) - first)};
}

/// A thread for each row. Past a run's end it writes zeros.
template <class Coef, int Reach>
struct CopyTableRow {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index index = item / table.run_length;
    const auto k = static_cast<int>(item - index * table.run_length);
    const Run run = table_run(index, table.run_length, system.rows(), Reach);
    const SolvedLine<> line(system, 0);
    Coef entries[2 * Reach + 1] = {};
    for (int word = 0; word <= 2 * Reach && run.has(k); ++word)
      entries[word] = line.entry<Coef>(run.row(k), word - Reach, 0, 0);
    for (int word = 0; word <= 2 * Reach; ++word)
      table.run(index, side_by_side).at(k, word) = entries[word];
  }

  LineSystem system;
  RowTable<Coef, Reach> table;
  int side_by_side;
};

/// Turns the rows of a run into its factors.
template <class Coef>
KOKKOS_FUNCTION RunSummary<Coef> factor_run(const RunWords<Coef>& words, int count,
                                            int /*length*/) {
  RunSummary<Coef> run{as_segment(words.row(0, Coef(0))), {}};
  const auto write = [&](int k, const RowFactors<Coef>& row) {
    const Coef all[] = {row.forward.inverse, row.forward.a, row.forward.first_c, row.backward.a,
                        row.backward.c};
    for (int word = 0; word < words.per_row; ++word) words.at(k, word) = all[word];
  };
  Coef a(0);
  for (int k = 0; k + 1 < count; ++k) {
    const Row<Coef, Coef> next = words.row(k + 1, Coef(0));
    write(k, factor_row(run.segment, a, next, run.growth));
    run.growth.end_row(k);
    a = next.a;
  }
  write(count - 1, factor_last_row(a));
  return run;
}

/// The steps past the run's end, up to `length`, only pass its last rows round.
template <class T, int R>
  requires(R > 1)
KOKKOS_FUNCTION RunSummary<T, R> factor_run(const RunWords<T, R>& words, int count, int length) {
  const auto row = [&](int k) {
    BandRow<T, R> own{};
    for (int word = 0; word <= 2 * R; ++word) own.at[word] = words.at(k, word);
    return own;
  };
  BandRow<T, R> first[R];
  for (int k = 0; k < R; ++k) first[k] = row(k);
  RunSummary<T, R> run{as_band_segment(first), {}};
  for (int k = 0; k < length; ++k) {
    BandMultipliers<T, R> by{};
    BandPivot<T, R> pivot = rotating_pivot<T, R>();
    if (k + R < count) {
      by = by.of(run.segment, row(k + R));
      pivot = merge(run.segment, row(k + R), run.growth);
      run.growth.end_row(k);
    }
    words.at(k, 0) = by.inverse;
    for (int p = 0; p < R; ++p) {
      const T all[] = {by.below[p], by.first[p], pivot.a[p], pivot.c[p]};
      for (int part = 0; part < 4; ++part) words.at(k, 1 + part * R + p) = all[part];
    }
  }
  return run;
}

template <class Coef, int Reach>
struct FactorTableRun {
  KOKKOS_FUNCTION void operator()(Index index) const {
    table.summaries[index] =
        factor_run(table.run(index, side_by_side),
                   table_run(index, table.run_length, rows, Reach).count, table.run_length);
  }

  RowTable<Coef, Reach> table;
  int side_by_side;
  Index rows;
};

/// One level of the FactoredTrees; the last closes them. A tree's first run ends with its Segment.
template <class T, int R>
struct FactorTableMerge {
  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index left = index % layout.tree_runs;
    if (left % (2 * gap) != 0) return;
    if (gap >= layout.tree_runs) {
      merges[index] = FactoredMerge<Block<T, R>>::closing(runs[index].segment, cyclic);
    } else if (left + gap < layout.tree_runs && index + gap < layout.runs) {
      merges[index + gap] =
          FactoredMerge<Block<T, R>>::of(runs[index].segment, runs[index + gap].segment);
    }
  }

  RunSummary<T, R>* runs;
  FactoredMerge<Block<T, R>>* merges;
  TableLayout layout;
  Index gap;
  bool cyclic;
};

/// A CPU merges the runs of a chunk one after another.
template <class T, int R>
struct FactorTableChunk {
  void operator()(Index chunk) const {
    const Index first = chunk * layout.tree_runs;
    BlockSegment<T, R>& all = runs[first].segment;
    for (Index run = first + 1; run < Kokkos::min(first + layout.tree_runs, layout.runs); ++run) {
      merges[run] = FactoredMerge<Block<T, R>>::of(all, runs[run].segment);
      all.first.c = without_subnormals(all.first.c);
    }
  }

  RunSummary<T, R>* runs;
  FactoredMerge<Block<T, R>>* merges;
  TableLayout layout;
};

}  // namespace

Table Table::carve(Arena& arena, MatrixKind kind, const TableLayout& layout,
                   const SystemType& type) {
  Table table{kind, layout};
  if (type.block > 1) {
    carve_block_table(arena, table, type);
    return table;
  }
  with_band(type, [&]<class Coef, int Reach>() {
    const Index rows = round_up(layout.runs, layout.side_by_side) * layout.run_length;
    table.words = arena.take(rows * RunWords<Coef, Reach>::per_row * Index{sizeof(Coef)});
    table.summaries = arena.take(layout.runs * Index{sizeof(RunSummary<Coef, Reach>)});
    if (layout.tree_runs > 0)
      table.merges = arena.take(layout.runs * Index{sizeof(FactoredMerge<Block<Coef, Reach>>)});
  });
  if (layout.has_rotations)
    table.rotations =
        arena.take(layout.rows * Index{sizeof(RotationStep<char>)} * type.value.bytes());
  return table;
}

void Table::fill(const Instance& exec, const LineSystem& system, const SystemType& type) {
  if (type.block > 1) return fill_block_table(exec, *this, system);
  LineSystem shared = system;
  if (kind == MatrixKind::shifted) {
    shared.matrix.shift = {};
    shared.matrix.pinned = {};
    shared.matrix.pins_zero_shift = false;
  }
  with_band(type, [&]<class Coef, int Reach>() {
    const RowTable<Coef, Reach> table(*this);
    for_each_index("PascalTDMA::copy rows", exec, layout.runs * layout.run_length,
                   CopyTableRow<Coef, Reach>{shared, table, layout.side_by_side});
    if (kind == MatrixKind::shifted) return;
    for_each_index("PascalTDMA::factor rows", exec, layout.runs,
                   FactorTableRun<Coef, Reach>{table, layout.side_by_side, system.rows()});
    if constexpr (Reach > 1) {
      auto* const factored = reinterpret_cast<FactoredMerge<Block<Coef, Reach>>*>(merges);
      if (layout.side_by_side == 1)
        return exec.run(
            "PascalTDMA::factor merges",
            HostLoop::over(divide_up(layout.runs, layout.tree_runs),
                           FactorTableChunk<Coef, Reach>{table.summaries, factored, layout}));
      for (int gap = 1; gap < 2 * layout.tree_runs; gap *= 2)
        for_each_index("PascalTDMA::factor merges", exec, layout.runs,
                       FactorTableMerge<Coef, Reach>{table.summaries, factored, layout, gap,
                                                     !system.matrix.ends.is_open});
    }
  });
  if (rotations != nullptr) rotate_if_unsafe(*this, system, type);
}

}  // namespace PascalTDMA::detail
