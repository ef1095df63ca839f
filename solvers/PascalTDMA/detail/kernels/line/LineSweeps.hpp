#pragma once

// Solves one UserLine inside the user's kernel. Its length is not known when the kernel compiles,
// so pivot rows go to memory that the user provides.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/algebra/SegmentTree.hpp>

#include <PascalTDMA/detail/kernels/KernelChoice.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace PascalTDMA::detail {

inline constexpr int words_per_pivot = 3;

/// One pivot row per row of the line, in an array of Values of any stride.
template <class Coef, class Value>
struct PivotRows {
  Value* words;
  Index stride;

  KOKKOS_FORCEINLINE_FUNCTION void set(int row, const PivotRow<Coef, Value>& pivot) const {
    word(row, 0) = pivot.a;
    word(row, 1) = pivot.c;
    word(row, 2) = pivot.d;
  }

  KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Value> get(int row) const {
    if constexpr (Complex<Value> && !Complex<Coef>) {
      return {word(row, 0).real(), word(row, 1).real(), word(row, 2)};
    } else {
      return {word(row, 0), word(row, 1), word(row, 2)};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Value& word(int row, int which) const {
    return words[(Index{row} * words_per_pivot + which) * stride];
  }
};

/// A line cut into runs of Length rows.
template <class Line, int Length>
struct LineRuns {
  using Coef = typename Line::Coef;
  using Value = typename Line::Value;

  const Line& line;
  PivotRows<Coef, Value> pivots;

  KOKKOS_FUNCTION int count() const { return static_cast<int>(divide_up(line.rows(), Length)); }
  KOKKOS_FUNCTION int last_row(int run) const {
    return run * Length + Kokkos::min(line.rows() - run * Length, Length) - 1;
  }

  KOKKOS_FUNCTION Segment<Coef, Value> reduce(int run, Growth<RealOf<Value>>& growth) const {
    Segment<Coef, Value> segment = as_segment(line.row(run * Length));
    for (int row = run * Length; row < last_row(run); ++row) {
      pivots.set(row, merge(segment, line.row(row + 1), growth));
    }
    return segment;
  }

  KOKKOS_FUNCTION void finish(int run, const Ends<Value>& ends,
                              Growth<RealOf<Value>>& growth) const {
    Value x = ends.last;
    line.store(last_row(run), x);
    for (int row = last_row(run) - 1; row >= run * Length; --row) {
      x = back_substitute(pivots.get(row), ends.before, x);
      line.store(row, x);
    }
    growth.require_finite(x);
  }
};

/// Runs are merged one by one. They are short for the reason given at `serial_run`.
template <class Line, class Value>
KOKKOS_FUNCTION bool sweep_alone(const Line& line, Value* work, Index stride) {
  const LineRuns<Line, serial_run> runs{line, {work, stride}};
  Growth<RealOf<Value>> growth;
  auto merged = runs.reduce(0, growth);
  for (int run = 1; run < runs.count(); ++run) {
    const auto next = runs.reduce(run, growth);
    runs.pivots.set(runs.last_row(run - 1), merge(merged, next, growth));
  }
  const Ends<Value> whole = close_line(merged, line.cyclic, growth);
  Value last = whole.last;
  for (int run = runs.count() - 1; run > 0; --run) {
    const Value before =
        back_substitute(runs.pivots.get(runs.last_row(run - 1)), whole.before, last);
    runs.finish(run, {before, last}, growth);
    last = before;
  }
  runs.finish(0, {whole.before, last}, growth);
  return growth.is_reliable();
}

/// Short, to occupy a team with a few dozen rows; odd, to spread runs over the memory banks.
inline constexpr int team_line_run = 5;

/// A team's arrays for a line of `rows` rows.
template <class Coef, class Value>
struct TeamLineScratch {
  KOKKOS_FUNCTION static constexpr std::size_t bytes(Index rows) {
    const Index runs = divide_up(rows, team_line_run);
    return rows * words_per_pivot * sizeof(Value) +
           runs * (sizeof(Segment<Coef, Value>) + sizeof(Growth<RealOf<Value>>));
  }

  KOKKOS_FUNCTION TeamLineScratch(void* base, int rows)
      : pivots(static_cast<Value*>(base)),
        slots(reinterpret_cast<Segment<Coef, Value>*>(pivots + Index{rows} * words_per_pivot)),
        growths(reinterpret_cast<Growth<RealOf<Value>>*>(slots + divide_up(rows, team_line_run))) {}

  Value* pivots;
  Segment<Coef, Value>* slots;
  Growth<RealOf<Value>>* growths;
};

/// Runs are merged in a tree. The arithmetic does not depend on the size of the team.
template <class Member, class Line>
KOKKOS_FUNCTION bool sweep_together(const Member& member, const Line& line, void* memory) {
  using Coef = typename Line::Coef;
  using Value = typename Line::Value;
  const TeamLineScratch<Coef, Value> scratch(memory, line.rows());
  const LineRuns<Line, team_line_run> runs{line, {scratch.pivots, 1}};
  const SegmentTree<Coef, Value, false> tree{scratch.slots, 1, runs.count()};
  const auto each = [&](int count, const auto& step) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, count), step);
    member.team_barrier();
  };
  const auto pairs = [&](int gap) { return static_cast<int>(divide_up(tree.runs, gap) / 2); };

  member.team_barrier();
  each(tree.runs, [&](int run) {
    scratch.growths[run] = {};
    tree.slot(run, 0) = runs.reduce(run, scratch.growths[run]);
  });
  int gap = 1;
  for (; gap < tree.runs; gap *= 2) {
    each(pairs(gap), [&](int pair) {
      tree.merge_pair(2 * gap * pair, gap, 0, scratch.growths[2 * gap * pair]);
    });
  }
  each(1, [&](int) {
    tree.set_ends(0, close_line(tree.slot(0, 0), line.cyclic, scratch.growths[0]));
  });
  for (gap /= 2; gap > 0; gap /= 2) {
    each(pairs(gap), [&](int pair) { tree.split_pair(2 * gap * pair, gap, 0); });
  }
  int unreliable_runs = 0;
  Kokkos::parallel_reduce(
      Kokkos::TeamVectorRange(member, tree.runs),
      [&](int run, int& count) {
        runs.finish(run, tree.ends(run, 0), scratch.growths[run]);
        count += scratch.growths[run].is_reliable() ? 0 : 1;
      },
      unreliable_runs);
  member.team_barrier();
  return unreliable_runs == 0;
}

}  // namespace PascalTDMA::detail
