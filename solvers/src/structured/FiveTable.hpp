#pragma once

// The factors of a pentadiagonal matrix that all lines share, run by run.

#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/algebra/BandRows.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>
#include <PascalTDMA/detail/structured/StructuredSystem.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class T>
struct FiveSummary {
  BlockSegment<T, 2> segment;
  RunGrowth<RealOf<T>> growth;
};

/// The words of `SideBySide` runs lie side by side.
template <class T, int SideBySide>
struct FiveTable {
  /// Word w of step k is at [k][w], as the FiveMultipliers and then the FivePivot have them.
  struct Steps {
    KOKKOS_FORCEINLINE_FUNCTION T& operator()(int k, int w) const {
      return first[static_cast<Index>((k * five_table_words + w) * SideBySide)];
    }

    template <class Number>
    KOKKOS_FORCEINLINE_FUNCTION FiveMultipliers<Number> multipliers(int k) const {
      const Steps& word = *this;
      return {Number(word(k, 0)),
              Number(word(k, 1)),
              Number(word(k, 2)),
              {Number(word(k, 3)), Number(word(k, 4))}};
    }

    template <class Number>
    KOKKOS_FORCEINLINE_FUNCTION FivePivot<Number> pivot(int k, const Number& d) const {
      const Steps& word = *this;
      return {Number(word(k, 5)), Number(word(k, 6)), Number(word(k, 7)), Number(word(k, 8)), d};
    }

    T* first;
  };

  KOKKOS_FORCEINLINE_FUNCTION Steps steps(Index run, int length) const {
    const Index lane = run % SideBySide;
    return {words + (run - lane) * length * five_table_words + lane};
  }

  T* words = nullptr;
  FiveSummary<T>* summaries = nullptr;
};

/// Its table is empty unless the sweep only substitutes.
template <class Cell, class T, int SideBySide>
struct TabledSystem : StructuredSystem<Cell> {
  FiveTable<T, SideBySide> table{};

  KOKKOS_FORCEINLINE_FUNCTION bool starts_line(const Run& run) const {
    return run.first == this->ends.line.begin;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool ends_line(const Run& run) const {
    return run.first + run.count == this->ends.line.end;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool pins_first(Index line, const Run& run) const {
    return starts_line(run) && !this->ends.pins_last && this->is_pinned(line);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool pins_last(Index line, const Run& run) const {
    return ends_line(run) && this->ends.pins_last && this->is_pinned(line);
  }
};

/// A row without its right-hand side, with its shift, pin and ends. A pinned row gets the diagonal
/// `pinned`.
template <class T, class Cell>
KOKKOS_FUNCTION FiveRow<T> completed_matrix_row(const StructuredSystem<Cell>& system, Index line,
                                                Index row, const T& pinned) {
  if (row == system.ends.pinned_row() && system.is_pinned(line))
    return {T(0), T(0), pinned, T(0), T(0), T(0)};
  const auto entry = [&](int offset) {
    if (system.ignores(row, offset)) return T(0);
    return convert<T>(system.operands[Operands::diagonal + offset].at(line, row));
  };
  return {entry(-2), entry(-1), entry(0) + convert<T>(system.operands[Operands::shift].at(line, 0)),
          entry(1),  entry(2),  T(0)};
}

/// Fills one run of the system's table.
template <class Cell, class T, int SideBySide>
struct FactorFiveRun {
  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index first = cut_before_two(index * length, system.length);
    const Index end =
        cut_before_two(Kokkos::min((index + 1) * length, system.length), system.length);
    const Run run{first, static_cast<int>(end - first)};
    const auto row = [&](int k) { return completed_matrix_row(system, 0, first + k, T(1)); };
    const auto steps = system.table.steps(index, length);
    FiveSummary<T> summary{as_segment(row(0), row(1)), {}};

    for (int k = 0; run.has(k + 2); ++k) {
      const FiveRow<T> next = row(k + 2);
      const auto by = FiveMultipliers<T>::of(summary.segment, next);
      const FivePivot<T> pivot = merge(summary.segment, next, summary.growth);
      summary.growth.end_row(k);
      const T words[] = {by.inverse, by.second, by.next, by.first[0], by.first[1],
                         pivot.a2,   pivot.a,   pivot.c, pivot.c2};
      for (int w = 0; w < five_table_words; ++w) steps(k, w) = words[w];
    }

    system.table.summaries[index] = summary;
  }

  TabledSystem<Cell, T, SideBySide> system;
  int length;
};

/// Gives `system` its table, for runs of `length` rows. Later passes of a call find it filled.
template <class Space, class Cell, class T, int SideBySide>
void attach_table(const Space& exec, Arena memory, int length, bool fills,
                  TabledSystem<Cell, T, SideBySide>& system) {
  const Index runs = divide_up(system.length, length);
  system.table.words = memory.take<T>(round_up(runs, SideBySide) * length * five_table_words);
  system.table.summaries = memory.take<FiveSummary<T>>(runs);
  if (!fills) return;
  for_each_index("PascalTDMA::factor rows", exec, runs,
                 FactorFiveRun<Cell, T, SideBySide>{system, length});
}

}  // namespace PascalTDMA::detail
