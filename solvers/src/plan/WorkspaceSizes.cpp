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

void WorkspaceSizes::fit_kinds(const Distribution& distribution, KernelProblem problem) {
  const SystemType& type = problem.type;
  const bool on_teams = resources_.device.has_teams();
  const auto fit_kind = [&](MatrixKind kind) {
    problem.kind = kind;
    for (const bool evaluates : {false, type.block == 1}) {
      problem.evaluates = evaluates;
      for (const bool writes_apart : {false, true}) {
        problem.writes_apart = writes_apart;
        if (!writes_apart || !on_teams) fit_rows(distribution, problem);
      }
    }
  };
  fit_kind(MatrixKind::per_line);
  if (type.block > 1 && has_quick_blocks(type)) fit_kind(MatrixKind::shared);
  if (type.block == 1 && !type.has_sums) {
    fit_kind(MatrixKind::shared);
    if (on_teams && type.reach == 1) fit_kind(MatrixKind::shifted);
    const auto layout = TableLayout::of(distribution, type, resources_.device, resources_.tuning,
                                        problem.rows_are_fastest);
    if (layout.has_rotations) fit_kind(MatrixKind::rotated);
    fit_table(type, layout, problem.lines);
  }
  if (distribution.shape.rank() > 2 && problem.lines >= tile_unit &&
      has_tracer_kernels(type, on_teams)) {
    problem.tracers = 2;
    fit_kind(MatrixKind::per_line);
  }
}

void WorkspaceSizes::fit_table(const SystemType& type, const TableLayout& layout, Index lines) {
  const Tuning& tuning = resources_.tuning;
  const Index least_cells =
      resources_.device.has_teams() ? tuning.shared_cells : tuning.shared_cells_on_host;
  if (lines < tuning.shared_lines || lines * layout.rows * type.reach * type.reach < least_cells)
    return;
  table = std::max(table, Arena::count([&](Arena& arena) {
                     Table::carve(arena, MatrixKind::shared, layout, type);
                   }));
}

void WorkspaceSizes::fit_rounds(const RoundExchange& exchange, const SystemType& type) {
  for (const auto groups : {exchange.together(), exchange.in_groups()}) {
    for (const LineGroup& group : groups) {
      for (const Round& round : group.rounds)
        fit(reduced_problem(type, round.owned.count, round.holders()),
            {&round == &group.rounds.back() ? Step::whole : Step::reduce}, rank_levels);
    }
  }
}

WorkspaceSizes::WorkspaceSizes(const Distribution& distribution, const RoundExchange* exchange,
                               const KernelResources& resources)
    : resources_(resources) {
  const Shape& shape = distribution.shape;
  for (const SystemType& type : system_types(distribution)) {
    for (const bool rows_are_fastest : {false, true})
      fit_kinds(distribution,
                {shape.lines(), shape.rows(), type, MatrixKind::per_line, rows_are_fastest, false});
    if (exchange != nullptr) fit_rounds(*exchange, type);
  }
}

}  // namespace PascalTDMA::detail
