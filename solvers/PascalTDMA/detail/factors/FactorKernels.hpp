#pragma once

// Fills a FactorTable: Elimination.hpp's merges, with their multipliers written down.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/factors/FactorTable.hpp>
#include <PascalTDMA/detail/factors/FactoredSystem.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// What stands in a run's MergeFactors until the run is merged: its Segment's matrix, and its
/// Growth.
template <class Coef>
struct Unmerged {
  Coef first_a, first_c, last_a, last_b, last_c, growth;

  /// With a right-hand side that makes the next pivot row's d the inverse of its pivot.
  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Coef> segment() const {
    return {{first_a, first_c, Coef(0)}, {last_a, last_b, last_c, Coef(1)}};
  }

  KOKKOS_FORCEINLINE_FUNCTION Growth<RealOf<Coef>> health() const { return {magnitude(growth)}; }

  KOKKOS_FORCEINLINE_FUNCTION static Unmerged in(const RunWords<Coef>& words) {
    return words.template joint<Unmerged>();
  }

  KOKKOS_FORCEINLINE_FUNCTION static void store(const RunWords<Coef>& words,
                                                const Segment<Coef, Coef>& run,
                                                const Growth<RealOf<Coef>>& health) {
    words.write(0, run.first.a, run.first.c, run.last.a, run.last.b, run.last.c,
                Coef(health.growth));
  }
};

template <class Work>
struct EachMatrix {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index rest = item >> layout.block_shift;
    const Index matrix = rest / count * layout.block() + (item & (layout.block() - 1));
    if (matrix < layout.matrices) work(matrix, rest % count);
  }

  TableLayout layout;
  Index count;
  Work work;
};

/// Calls work(matrix, k) for each k below `count`, in the order of the table's memory.
template <class Exec, class Work>
void for_each_matrix(const char* label, const Exec& exec, const TableLayout& layout, Index count,
                     const Work& work) {
  const Index items = round_up(layout.matrices, layout.block()) * count;
  Kokkos::parallel_for(label, light_range(exec, items), EachMatrix<Work>{layout, count, work});
}

template <int Length, class Matrix, class Coef>
struct FactorRun {
  Matrix given;
  Index length;
  LineMap matrix_to_line;
  FactorTable<Coef> table;

  KOKKOS_FUNCTION void operator()(Index matrix, Index run) const {
    const Index line = matrix_to_line(matrix);
    const Index end = length - (table.layout.runs - 1 - run) * Length;
    const int count = end < Length ? static_cast<int>(end) : Length;
    const int padding = Length - count;
    Row<Coef, Coef> rows[Length] = {};
    given.load_matrix(line, Run{end - count, count}, rows);
    given.adjust(line, end - count, rows);

    const RunWords<Coef> words = table.at(matrix, run);
    for (int k = 0; k < padding; ++k) words.set_row(k, FactoredRow<Coef>::padding());
    Growth<RealOf<Coef>> health;
    Segment<Coef, Coef> segment = as_segment(rows[0]);
    Coef a = rows[0].a;
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) {
      if (k >= count) continue;
      segment.last.d = Coef(1);
      const PivotRow<Coef, Coef> pivot = merge(segment, rows[k], health);
      health.require_finite(pivot.d);
      words.set_row(padding + k - 1, {pivot.d, a * pivot.d, pivot.c});
      a = rows[k].a;
    }
    // The last row is no pivot row: it stays unscaled.
    words.set_row(Length - 1, {Coef(1), a, Coef(0)});
    if (given.is_pinned_row(line, end - count)) words.set_row(padding, {});
    Unmerged<Coef>::store(words, segment, health);
  }
};

template <class Coef>
struct FactorJoint {
  FactorTable<Coef> table;
  Index gap;

  KOKKOS_FUNCTION void operator()(Index matrix, Index pair) const {
    const RunWords<Coef> left_words = table.at(matrix, 2 * pair * gap);
    const RunWords<Coef> right_words = table.at(matrix, (2 * pair + 1) * gap);
    const auto left = Unmerged<Coef>::in(left_words);
    const auto right = Unmerged<Coef>::in(right_words);
    Growth<RealOf<Coef>> health = left.health();
    health.observe(right.health().growth);
    health.require_finite(right.growth);
    Segment<Coef, Coef> merged = left.segment();
    const PivotRow<Coef, Coef> pivot = merge(merged, right.segment(), health);
    health.require_finite(pivot.d);
    right_words.write(0, left.last_c, pivot.d, left.first_c, right.last_a, pivot.a, pivot.c);
    Unmerged<Coef>::store(left_words, merged, health);
  }
};

/// Turns every run but the first into a MergeFactors.
template <class Exec, class Coef>
void factor_tree(const Exec& exec, const FactorTable<Coef>& table) {
  const Index runs = table.layout.runs;
  for (Index gap = 1; gap < runs; gap *= 2) {
    for_each_matrix("PascalTDMA::factor joints", exec, table.layout, divide_up(runs, gap) / 2,
                    FactorJoint<Coef>{table, gap});
  }
}

/// Factors the first `rows` rows of `matrix`, up to the one Segment of each line.
template <int Length, class Matrix, class Exec, class Coef>
void factor_rows(const Exec& exec, const Matrix& matrix, Index rows, const LineMap& matrix_to_line,
                 const FactorTable<Coef>& table) {
  for_each_matrix("PascalTDMA::factor runs", exec, table.layout, table.layout.runs,
                  FactorRun<Length, Matrix, Coef>{matrix, rows, matrix_to_line, table});
  factor_tree(exec, table);
}

/// How the one Segment that is left of a level ends.
enum class Ending { open, cyclic, packed };

constexpr Ending whole_ending(bool cyclic) { return cyclic ? Ending::cyclic : Ending::open; }

template <class Coef>
struct FactorClosing {
  FactorTable<Coef> table;
  Ending ending;

  KOKKOS_FUNCTION void operator()(Index matrix, Index /*run*/) const {
    const RunWords<Coef> words = table.at(matrix, 0);
    const auto root = Unmerged<Coef>::in(words);
    const bool cyclic = ending == Ending::cyclic;
    Growth<RealOf<Coef>> health = root.health();
    const Coef inverse = ending == Ending::packed ? pack(root.segment(), health).last.d
                                                  : close_line(root.segment(), cyclic, health).last;
    health.require_finite(inverse);
    words.write(0, cyclic ? root.last_c : Coef(0), inverse, Coef(health.growth), root.first_a,
                root.last_c * inverse);
  }
};

template <class Coef>
struct FlagFactors {
  KOKKOS_FUNCTION void operator()(Index line) const {
    report(alarm, line, table.at(table.matrix_of(line), 0).closing());
  }

  FactorTable<Coef> table;
  FaultFlags alarm;
};

/// Turns the first run into the RootFactors.
template <class Exec, class Coef>
void close_factors(const Exec& exec, const FactorTable<Coef>& table, Ending ending) {
  for_each_matrix("PascalTDMA::close factors", exec, table.layout, 1,
                  FactorClosing<Coef>{table, ending});
}

/// The same, and flags those of `lines` lines that failed.
template <class Exec, class Coef>
void close_factors(const Exec& exec, const FactorTable<Coef>& table, Ending ending, Index lines,
                   const FaultFlags& alarm) {
  close_factors(exec, table, ending);
  Kokkos::parallel_for("PascalTDMA::flag factors", light_range(exec, lines),
                       FlagFactors<Coef>{table, alarm});
}

template <class Coef>
struct PackRoot {
  KOKKOS_FUNCTION void operator()(Index record) const {
    Growth<RealOf<Coef>> left_to_the_closing;
    const auto root = Unmerged<Coef>::in(table.at(table.matrix_of(record), 0));
    records[record] = pack(root.segment(), left_to_the_closing);
  }

  FactorTable<Coef> table;
  PackedSegment<Coef, Coef>* records;
};

/// Writes the Segments that factor_tree left to `records`, for the exchange.
template <class Exec, class Coef>
void pack_roots(const Exec& exec, const FactorTable<Coef>& table,
                PackedSegment<Coef, Coef>* records, Index count) {
  Kokkos::parallel_for("PascalTDMA::pack factors", light_range(exec, count),
                       PackRoot<Coef>{table, records});
}

/// Starts the table of ranks from `records`, which are [holder][matrix].
template <class Coef>
struct UnpackRoot {
  FactorTable<Coef> table;
  const PackedSegment<Coef, Coef>* records;

  KOKKOS_FUNCTION void operator()(Index matrix, Index holder) const {
    Unmerged<Coef>::store(table.at(matrix, holder),
                          as_segment(records[holder * table.layout.matrices + matrix]), {});
  }
};

}  // namespace PascalTDMA::detail
