#pragma once

// Solves one UserLine inside the user's kernel, by one thread or by a team.

#include <Kokkos_Core.hpp>
#include <PascalTDMA/detail/algebra/SegmentTree.hpp>
#include <PascalTDMA/detail/kernels/line/LineRuns.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>
#include <algorithm>

namespace PascalTDMA::detail {

/// Runs are merged one by one. They are short for the reason given at `serial_run`.
template <class Runs, class Real>
KOKKOS_FUNCTION void sweep_tracer(const Runs& runs, int tracer, Growth<Real>& growth) {
  auto merged = runs.reduce(0, tracer, growth);
  for (int run = 1; run < runs.count(); ++run) {
    const auto next = runs.reduce(run, tracer, growth);
    runs.memory.set_pivot(run - 1, Runs::spare_word, merge(merged, next, growth));
  }
  const auto whole = close_line(merged, runs.line.is_cyclic(), growth);
  auto last = whole.last;
  for (int run = runs.count() - 1; run > 0; --run) {
    const auto before =
        back_substitute(runs.memory.template pivot<typename Runs::Coef>(run - 1, Runs::spare_word),
                        whole.before, last);
    runs.finish(run, tracer, {before, last}, growth);
    last = before;
  }
  runs.finish(0, tracer, {whole.before, last}, growth);
}

KOKKOS_FUNCTION constexpr Index words_for_thread(Index rows, Index tracers) {
  return words_for(divide_up(rows, serial_run), rows, tracers > 1 ? 1 : 0);
}

template <class Line>
KOKKOS_FUNCTION bool sweep_alone(const Line& line, typename Line::Cell* work, Index stride) {
  const RunMemory<typename Line::Cell> memory{
      work, words_for_thread(serial_run, line.tracers()) * stride, stride};
  Growth<typename Line::Real> growth;
  if (line.tracers() == 1) {
    sweep_tracer(EliminatedRuns<Line, serial_run>{{line, memory}}, 0, growth);
  } else if constexpr (Line::may_have_tracers) {
    const FactoredRuns<Line, serial_run> runs{{line, memory}, 1};
    for (int run = 0; run < runs.count(); ++run) runs.factor(run, growth);
    for (int tracer = 0; tracer < line.tracers(); ++tracer) sweep_tracer(runs, tracer, growth);
  }
  for (int cell = 0; !growth.is_reliable() && cell < line.rows() * line.tracers(); ++cell)
    line.spoil(cell);
  return growth.is_reliable();
}

/// Short, to occupy a team with a few dozen rows.
inline constexpr int team_line_run = 5;
/// A team solves this many tracers at a time, which bounds its scratch.
inline constexpr int team_tracers = 8;

/// A team's arrays for one line. Neighbouring runs have neighbouring words, in different banks.
template <class Coef, class Value>
struct TeamLineScratch {
  using Cell = Unknown<Value>;
  using Slot = Segment<Coef, Value>;

  KOKKOS_FUNCTION constexpr TeamLineScratch(Index rows, Index tracers)
      : runs(static_cast<int>(divide_up(rows, team_line_run))),
        lanes(static_cast<int>(tracers < team_tracers ? tracers : team_tracers)),
        words(tracers == 1 ? words_for(runs, Index{runs} * (team_line_run - 1), 0)
                           : words_for(runs, Index{runs} * team_line_run, lanes)) {}

  KOKKOS_FUNCTION constexpr std::size_t bytes() const {
    return Index{runs} * lanes * (sizeof(Slot) + sizeof(Growth<RealOf<Value>>)) +
           words * sizeof(Cell);
  }

  KOKKOS_FUNCTION SegmentTree<Coef, Value, false> tree(void* base) const {
    return {static_cast<Slot*>(base), lanes, runs};
  }

  KOKKOS_FUNCTION RunMemory<Cell> memory(void* base) const {
    return {reinterpret_cast<Cell*>(static_cast<Slot*>(base) + Index{runs} * lanes), 1, runs};
  }

  /// [run][lane]
  KOKKOS_FUNCTION Growth<RealOf<Value>>* growths(void* base) const {
    return reinterpret_cast<Growth<RealOf<Value>>*>(memory(base).words + words);
  }

  int runs, lanes;
  Index words;
};

/// Solves `lanes` tracers from `first` on. Runs are merged in a tree, so the arithmetic does not
/// depend on the size of the team.
template <class Member, class Runs, class Tree, class Real>
KOKKOS_FUNCTION void sweep_tracers(const Member& member, const Runs& runs, const Tree& tree,
                                   int first, int lanes, Growth<Real>* growths) {
  const auto each = [&](int count, const auto& step) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, count * lanes),
                         [&](int item) { step(item / lanes, item % lanes); });
    member.team_barrier();
  };
  const auto growth = [&](int run, int lane) -> auto& { return growths[run * tree.lanes + lane]; };
  const auto pairs = [&](int gap) { return static_cast<int>(divide_up(tree.runs, gap) / 2); };

  each(tree.runs, [&](int run, int lane) {
    tree.slot(run, lane) = runs.reduce(run, first + lane, growth(run, lane));
  });
  int gap = 1;
  for (; gap < tree.runs; gap *= 2) {
    each(pairs(gap), [&](int pair, int lane) {
      tree.merge_pair(2 * gap * pair, gap, lane, growth(2 * gap * pair, lane));
    });
  }
  each(1, [&](int, int lane) {
    tree.set_ends(lane, close_line(tree.slot(0, lane), runs.line.is_cyclic(), growth(0, lane)));
  });
  for (gap /= 2; gap > 0; gap /= 2) {
    each(pairs(gap), [&](int pair, int lane) { tree.split_pair(2 * gap * pair, gap, lane); });
  }
  each(tree.runs, [&](int run, int lane) {
    runs.finish(run, first + lane, tree.ends(run, lane), growth(run, lane));
  });
}

template <class Member, class Line, class Scratch>
KOKKOS_FUNCTION bool sweep_together(const Member& member, const Line& line, const Scratch& scratch,
                                    void* base) {
  const auto tree = scratch.tree(base);
  auto* const growths = scratch.growths(base);
  const auto all_slots = Kokkos::TeamVectorRange(member, tree.runs * tree.lanes);
  member.team_barrier();
  Kokkos::parallel_for(all_slots, [&](int slot) { growths[slot] = {}; });
  member.team_barrier();
  if (line.tracers() == 1) {
    sweep_tracers(member, EliminatedRuns<Line, team_line_run>{{line, scratch.memory(base)}}, tree,
                  0, 1, growths);
  } else if constexpr (Line::may_have_tracers) {
    const FactoredRuns<Line, team_line_run> runs{{line, scratch.memory(base)}, tree.lanes};
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, tree.runs),
                         [&](int run) { runs.factor(run, growths[run * tree.lanes]); });
    member.team_barrier();
    for (int first = 0; first < line.tracers(); first += tree.lanes) {
      sweep_tracers(member, runs, tree, first, Kokkos::min(tree.lanes, line.tracers() - first),
                    growths);
    }
  }
  int unreliable = 0;
  Kokkos::parallel_reduce(
      all_slots, [&](int slot, int& count) { count += growths[slot].is_reliable() ? 0 : 1; },
      unreliable);
  Kokkos::parallel_for(
      Kokkos::TeamVectorRange(member, unreliable > 0 ? line.rows() * line.tracers() : 0),
      [&](int cell) { line.spoil(cell); });
  member.team_barrier();
  return unreliable == 0;
}

}  // namespace PascalTDMA::detail
