#pragma once

// How a PlanState gets its memory.

#include <PascalTDMA/detail/distributed/QueuedAgreement.hpp>
#include <PascalTDMA/detail/input/Slabs.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace PascalTDMA::detail {

template <class Exec>
template <class Cell, class Value>
void PlanState<Exec>::allocate() {
  if constexpr (Teams<Exec>::exist) {
    kernels.device = Teams<Exec>::prepare(exec());
  } else {
    survive_forks();
    kernels.device = host_traits(exec().concurrency());
  }
  instance = std::make_shared<const Space>(exec());
  Workspace<Space> workspace(exec());
  faults = FaultLog<Space>(workspace, distribution);
  agrees_in_queue = distribution.is_queued() && distribution.options.pivoting == Pivoting::none;
  if (distribution.is_structured()) {
    allocate_structured<Cell, Value>(workspace);
  } else if (distribution.options.pivoting == Pivoting::partial) {
    bands.emplace(std::type_identity<Value>(), workspace, distribution, comm);
  } else {
    allocate_sweeps<Cell, Value>(workspace);
  }
  workspace.require_all_taken();
  workspace_bytes = workspace.bytes();
  if (neighbours) window_requests().clear();
}

template <class Exec>
template <class Cell, class Value>
void PlanState<Exec>::allocate_sweeps(Workspace<Space>& workspace) {
  std::vector<Round> rounds;
  if (distribution.exchanges) {
    allocate_exchanges<Value>(workspace, distribution.shape.lines());
    rounds = exchange->rounds();
    for (const LineGroup& group : exchange->in_groups()) {
      rounds.insert(rounds.end(), group.rounds.begin(), group.rounds.end());
    }
  }
  const WorkspaceSizes sizes(
      distribution, rounds,
      {ScalarBytes::of<Value, Value, Cell>(), ScalarBytes::of<RealOf<Value>, Value, Cell>(),
       ScalarBytes::of<RealOf<Value>, WithSum<Value>, Cell>()},
      kernels.device, kernels.tuning);
  row_levels_ = workspace.take("row levels", sizes.row_levels);
  rank_levels_ = workspace.take("rank levels", sizes.rank_levels);
  kernels.workspace = workspace.take("kernel workspace", sizes.kernels);
  kernels.link_states = workspace.take_zeros("link states", sizes.link_states);
  if (sizes.has_table) {
    // That for rows fastest is the larger.
    table =
        workspace.take("row table", RowTable<Value>::bytes(table_layout<Value, Value, Cell>(true)));
  }
}

template <class Exec>
template <class Cell, class Value>
void PlanState<Exec>::allocate_structured(Workspace<Space>& workspace) {
  const StructuredSizes sizes(distribution, NumberBytes::of<Cell, Value>(), kernels.device,
                              kernels.tuning, runs_on_host<Space>);
  structured = std::make_unique<StructuredWorkspace<Space>>(workspace, distribution, comm, sizes);
  kernels.workspace = workspace.take("kernel workspace", sizes.kernels);
  kernels.link_states = workspace.take_zeros("link states", sizes.link_states);
  // A solve that is captured in a graph could not allocate them.
  if (agrees_in_queue)
    computed = workspace.take("computed entries", most_slab_bytes<Cell>(distribution));
  if (!distribution.exchanges || sizes.gathers) return;
  const Index lines = distribution.shape.lines();
  require_countable(lines, comm.size(), sizes.request);
  const auto all = groups_of(distribution.route, comm.rank(), distribution.rows_by_rank, lines, 1);
  exchange = std::make_unique<RoundExchange<Space>>(workspace, comm, all.front(), all,
                                                    distribution.options.transport, sizes.request,
                                                    sizes.reply);
}

template <class Exec>
template <class Value>
void PlanState<Exec>::allocate_exchanges(Workspace<Space>& workspace, Index lines) {
  constexpr std::size_t request_bytes = std::max(
      sizeof(SegmentRecord<Value, Value>), sizeof(SegmentRecord<RealOf<Value>, WithSum<Value>>));
  require_countable(lines, comm.size(), request_bytes);
  const std::vector<Index>& rows = distribution.rows_by_rank;
  const auto groups = [&](Index count) {
    return groups_of(distribution.route, comm.rank(), rows, lines, count);
  };
  exchange = std::make_unique<RoundExchange<Space>>(
      workspace, comm, groups(1).front(), groups(distribution.groups),
      distribution.options.transport, request_bytes, sizeof(Ends<Value>));

  if (agrees_in_queue)
    row_swap = std::make_unique<RowSwap<Space>>(workspace, distribution, comm, cell_bytes_);

  if (!distribution.tries_neighbours() || rows[comm.rank()] == 0) return;
  neighbours = std::make_unique<NeighbourExchange<Space>>(
      workspace, neighbours_of(comm.rank(), rows, distribution.options.cyclic), lines,
      2 * lines * sizeof(Edge<Value, Value>), lines * sizeof(SegmentRecord<Value, Value>));
  window_requests_ = workspace.template take<Kokkos::SharedHostPinnedSpace>(
      "window requests", WindowRequests::words * sizeof(std::uint32_t));
}

}  // namespace PascalTDMA::detail
