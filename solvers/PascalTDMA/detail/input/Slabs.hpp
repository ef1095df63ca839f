#pragma once

// Fillers store their entries for one *slab* of the lines at a time, which bounds their memory.

#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <PascalTDMA/detail/structured/StructuredSystem.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// A fifth of the lines, in whole tiles if there are many.
constexpr Index slab_lines(Index lines) {
  return round_up(divide_up(lines, 5), lines >= 1024 ? 32 : 1);
}

/// How a Filler stores `lines` of an Operand: as [row][entry][line], or [entry][line][row].
template <class Cell>
ArrayCopy filled_layout(const StructuredCall<Cell>& call, int which, Share lines) {
  const bool is_shared = call.fillers[which].is_shared;
  if (is_shared) lines = {0, 1};
  ArrayCopy copy;
  copy.first_line = lines.first;
  copy.lines = lines.count * call.entries(which);
  copy.rows = which == Operands::shift ? 1 : call.system.length;
  copy.rows_are_fastest = call.system.rows_are_fastest && copy.rows > 1;
  copy.to_line = {.inner_stride = 1,
                  .inner_lines = std::max<Index>(lines.count, 1),
                  .middle_jump = call.system.lines - lines.count};
  return copy;
}

template <class Cell>
Index filled_bytes(const StructuredCall<Cell>& call, Index lines) {
  Index bytes = 0;
  for (int which = 0; which < Operands::count; ++which) {
    const ArrayCopy copy = filled_layout(call, which, {0, lines});
    if (call.fillers[which].fill) bytes += Arena::bytes_for<Cell>(copy.lines * copy.rows);
  }
  return bytes;
}

/// Those of a slab in which every Operand is filled.
template <class Cell>
Index most_slab_bytes(const Distribution& distribution) {
  const Index m = distribution.components();
  const Index lines = slab_lines(distribution.shape.lines());
  const Index cells = lines * distribution.shape.rows();
  return (distribution.has_blocks() ? 3 : 5) * Arena::bytes_for<Cell>(cells * m * m) +
         Arena::bytes_for<Cell>(cells * m) + Arena::bytes_for<Cell>(lines);
}

/// The call's system, of which `lines` can be read.
template <class Cell>
StructuredSystem<Cell> filled(const StructuredCall<Cell>& call, const Share& lines, Arena& arena) {
  StructuredSystem<Cell> system = call.system;
  for (int which = 0; which < Operands::count; ++which) {
    const Filler<Cell>& filler = call.fillers[which];
    if (!filler.fill) continue;
    const ArrayCopy copy = filled_layout(call, which, lines);
    Cell* const cells = arena.take<Cell>(copy.lines * copy.rows);
    if (copy.lines * copy.rows > 0) filler.fill(copy, cells);
    const Index line_stride = copy.rows_are_fastest ? copy.rows : 1;
    const Index entry_stride = copy.to_line.inner_lines.value * line_stride;
    system.operands[which] = {{{cells - copy.first_line * line_stride,
                                {.inner_stride = filler.is_shared ? 0 : line_stride},
                                copy.rows_are_fastest ? 1 : copy.lines}},
                              entry_stride,
                              entry_stride * system.components};
  }
  return system;
}

/// Makes room for the call's slabs, or throws.
template <class Exec, class Cell>
StructuredCall<Cell> reserve_slabs(PlanState<Exec>& plan, const StructuredCall<Cell>& call) {
  plan.reserve_computed(filled_bytes(call, slab_lines(call.system.lines)));
  return call;
}

/// Fills all lines at once, for a call whose callables read the x that it overwrites.
template <class Exec, class Cell>
StructuredCall<Cell> stored_first(PlanState<Exec>& plan, const StructuredCall<Cell>& call) {
  plan.reserve_computed(filled_bytes(call, call.system.lines));
  Arena arena(plan.computed);
  return {filled(call, {0, call.system.lines}, arena), call.traversal};
}

/// Calls work(system, lines) for all lines, in one slab if there is nothing to fill.
template <class Exec, class Cell, class Work>
void for_each_slab(const PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                   const Work& work) {
  const Index all = call.system.lines;
  if (all == 0 || call.system.length == 0) return;
  const auto varies = [](const Filler<Cell>& filler) { return filler.fill && !filler.is_shared; };
  const Index most = std::ranges::any_of(call.fillers, varies) ? slab_lines(all) : all;
  for (Index first = 0; first < all; first += most) {
    const Share lines{first, std::min(most, all - first)};
    Arena arena(plan.computed);
    work(filled(call, lines, arena), lines);
  }
}

}  // namespace PascalTDMA::detail
