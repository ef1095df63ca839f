#include "plan/WorkspaceSizes.hpp"

#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/distributed/Decay.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamLinks.hpp>

namespace PascalTDMA::detail {

std::vector<SystemType> system_types(const Distribution& distribution) {
  const ScalarType cell = distribution.scalar;
  const ScalarType value = distribution.arithmetic();
  const ScalarType real{value.is_single, false};
  std::vector<SystemType> types{
      {cell, value, value, false, distribution.reach, distribution.block}};
  if (!distribution.is_tridiagonal()) {
    // That of completed Slabs.
    if (cell != value)
      types.push_back({value, value, value, false, distribution.reach, distribution.block});
    return types;
  }
  if (value.is_complex) types.push_back({cell, real, value});
  types.push_back({cell, real, value, true});
  return types;
}

void WorkspaceSizes::fit(const KernelProblem& problem, const Sweep& sweep, Index& levels) {
  if (problem.lines == 0 || problem.rows == 0) return;
  Arena arena;
  for_each_level(resources_, problem, sweep, nullptr, arena,
                 [&](Step, const KernelChoice& choice, const Records*, const Records&) {
                   workspace = std::max(workspace, choice.workspace_bytes);
                   if (choice.linked)
                     link_states = std::max(link_states, divide_up(problem.lines, choice.lanes) *
                                                             Index{sizeof(LinkState)});
                 });
  levels = std::max(levels, arena.used());
}

void WorkspaceSizes::fit_rows(const Distribution& distribution, KernelProblem problem) {
  problem.is_open = !distribution.exchanges && !distribution.options.cyclic;
  fit(problem, {distribution.exchanges ? Step::reduce : Step::whole}, row_levels);
  if (!distribution.tries_neighbours()) return;
  fit(problem, {Step::reconstruct}, row_levels);
  for (Index window = window_step; window <= longest_window && problem.kind == MatrixKind::per_line;
       window += window_step) {
    problem.tracers = 1;
    problem.rows = fitted_window(window, distribution.shape.rows());
    for (const Index probed :
         {std::min<Index>(1, distribution.shape.lines()), distribution.shape.lines()}) {
      problem.lines = problem.even_lines = probed;
      fit(problem, {Step::reduce}, row_levels);
    }
  }
}

WorkspaceSizes::WorkspaceSizes(const Distribution& distribution, const RoundExchange* exchange,
                               const KernelResources& resources)
    : resources_(resources) {
  using enum MatrixKind;
  const Index lines = distribution.shape.lines();
  const Index rows = distribution.shape.rows();
  const bool on_teams = resources.device.has_teams();
  const Index least_cells =
      on_teams ? resources.tuning.shared_cells : resources.tuning.shared_cells_on_host;
  const bool table_pays = lines >= resources.tuning.shared_lines &&
                          lines * rows * distribution.reach * distribution.reach >= least_cells;

  for (const SystemType& type : system_types(distribution)) {
    const bool has_tables = type.block == 1 && !type.has_sums;
    for (const bool rows_are_fastest : {false, true}) {
      for (const MatrixKind kind : {per_line, shared, shifted}) {
        if ((kind != per_line && !has_tables) || (kind == shifted && (!on_teams || type.reach > 1)))
          continue;
        fit_rows(distribution, {lines, rows, type, kind, rows_are_fastest, false});
        if (type.block == 1)
          fit_rows(distribution, {lines, rows, type, kind, rows_are_fastest, false, false, true});
      }
      if (distribution.shape.rank() > 2 && lines >= tile_unit &&
          has_tracer_kernels(type, on_teams)) {
        for (const bool evaluates : {false, !on_teams})
          fit_rows(distribution, {lines, rows, type, per_line, rows_are_fastest, false, false,
                                  evaluates, lines, 2});
      }
      if (type.block > 1 && has_quick_blocks(type))
        fit_rows(distribution, {lines, rows, type, shared, rows_are_fastest, false});
      if (!has_tables) continue;
      const auto layout =
          TableLayout::of(distribution, type, resources.device, resources.tuning, rows_are_fastest);
      if (layout.has_rotations)
        fit_rows(distribution, {lines, rows, type, rotated, rows_are_fastest, false, false, true});
      if (!table_pays) continue;
      table = std::max(
          table, Arena::count([&](Arena& arena) { Table::carve(arena, shared, layout, type); }));
    }
    if (exchange == nullptr) continue;
    for (const auto groups : {exchange->together(), exchange->in_groups()}) {
      for (const LineGroup& group : groups) {
        for (const Round& round : group.rounds)
          fit(reduced_problem(type, round.owned.count, round.holders()),
              {&round == &group.rounds.back() ? Step::whole : Step::reduce}, rank_levels);
      }
    }
  }
}

}  // namespace PascalTDMA::detail
