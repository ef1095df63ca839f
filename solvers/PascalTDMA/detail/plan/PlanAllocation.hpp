#pragma once

// How a PlanState gets its memory.

#include <PascalTDMA/detail/distributed/Edges.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <PascalTDMA/detail/plan/WorkspaceSizes.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace PascalTDMA::detail {

template <class Exec>
template <class Cell, class Value>
void PlanState<Exec>::allocate() {
  Workspace<Exec> workspace(exec);
  faults = FaultLog<Exec>(workspace, distribution.shape.lines());
  if (pivots()) {
    bands.emplace(std::type_identity<Value>(), workspace, distribution, comm);
  } else {
    allocate_sweeps<Cell, Value>(workspace);
  }
  workspace.require_all_taken();
  workspace_bytes = workspace.bytes();
  if (neighbours) window_requests().clear();
  if constexpr (!runs_on_host<Exec>) reserve_team_scratch(exec);
}

template <class Exec>
template <class Cell, class Value>
void PlanState<Exec>::allocate_sweeps(Workspace<Exec>& workspace) {
  const Index lines = distribution.shape.lines();
  std::vector<Round> rounds;
  if (distribution.exchanges) {
    allocate_exchanges<Value>(workspace, lines);
    rounds = exchange->route();
    for (const LineGroup& group : exchange->in_groups()) {
      rounds.insert(rounds.end(), group.route.begin(), group.route.end());
    }
  }
  with_kernels([&](const auto& family) {
    const WorkspaceSizes<Cell, Value> sizes(family, distribution, rounds);
    row_levels_ = workspace.take("row levels", sizes.row_levels);
    rank_levels_ = workspace.take("rank levels", sizes.rank_levels);
    tile_scratch_ = workspace.take("tile scratch", sizes.tile_scratch);
    mail_ = workspace.take("mailboxes", sizes.mail);
    mail_counters_ =
        workspace.take_zeros("mail counters", sizes.mail > 0 ? lines * sizeof(std::uint32_t) : 0);
  });
  const Index least_cells = runs_on_host<Exec> ? tuning.shared_cells_on_host : tuning.shared_cells;
  if (lines >= tuning.shared_lines && lines * distribution.shape.rows() >= least_cells) {
    allocate_shared<Value>(workspace, lines);
  }
}

template <class Exec>
template <class Value>
void PlanState<Exec>::allocate_exchanges(Workspace<Exec>& workspace, Index lines) {
  constexpr std::size_t request_bytes = sizeof(PackedSegment<Value, Value>);
  require_countable(lines, comm.size(), request_bytes);
  const std::vector<Index>& rows = distribution.rows_by_rank;
  const auto groups = [&](Index count) {
    return groups_of(distribution.route, comm.rank(), rows, lines, count);
  };
  exchange = std::make_unique<RoundExchange<Exec>>(
      workspace, comm, groups(1).front(), groups(distribution.groups),
      distribution.options.transport, request_bytes, sizeof(Ends<Value>));
  if (!distribution.tries_neighbours() || rows[comm.rank()] == 0) return;
  neighbours = std::make_unique<NeighbourExchange<Exec>>(
      workspace, neighbours_of(comm.rank(), rows, distribution.options.cyclic), lines,
      2 * lines * sizeof(Edge<Value, Value>), lines * request_bytes);
  decay_marks_ = workspace.template take<Kokkos::SharedHostPinnedSpace>(
      "decay marks", WindowRequests::words * sizeof(std::uint32_t));
}

template <class Exec>
template <class Value>
void PlanState<Exec>::allocate_shared(Workspace<Exec>& workspace, Index lines) {
  const TableLayout layout =
      FactorLayout(distribution, {}, {}, table_style<Value>(sizeof(Value)), 0).rows.layout;
  const Index segments = distribution.exchanges ? 1 : 0;
  shared = std::make_unique<SharedMatrix>(
      SharedMatrix{layout, workspace.take("shared factors", layout.words() * sizeof(Value)),
                   workspace.take("shared segment", segments * sizeof(PackedSegment<Value, Value>)),
                   workspace.take("shared sides", segments * lines * sizeof(SegmentRhs<Value>))});
}

}  // namespace PascalTDMA::detail
