#pragma once

#include <PascalTDMA/detail/channel/Channel.hpp>
#include <PascalTDMA/detail/channel/NeighbourExchange.hpp>
#include <PascalTDMA/detail/diagnostics/ResidualKernel.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace PascalTDMA::detail {

template <class Real>
double residual_of(const Maxima& line) {
  using Limits = std::numeric_limits<Real>;
  if (std::isinf(line.defect)) return line.defect;
  // A solution that underflows is as good as Real allows.
  const double solution = line.solution + double{Limits::min()} / Limits::epsilon();
  const double scaled_defect = line.defect == 0 ? 0 : line.defect / line.matrix;
  return std::max(scaled_defect, line.pinned) / solution / Limits::epsilon();
}

/// Collective.
template <class Scalar, class Exec, class Matrix>
double worst_residual(const PlanState<Exec>& plan, const SolvedRows<Matrix, Scalar>& rows) {
  const Distribution& distribution = plan.distribution;
  const Index lines = distribution.shape.lines();
  const std::size_t edge_bytes = 2 * lines * sizeof(Scalar);
  const Neighbours neighbours =
      neighbours_of(distribution.rank, distribution.rows_by_rank, distribution.options.cyclic);
  Workspace<Exec> workspace(plan.exec);
  const Channel<Exec> channel(workspace, plan.comm, distribution.options.transport, edge_bytes);
  const NeighbourExchange<Exec> edges(workspace, neighbours, lines, edge_bytes, edge_bytes);
  const auto maxima = workspace.take_zeros("residual maxima", lines * sizeof(Maxima));
  const auto on_host = workspace.template take<Kokkos::HostSpace>("residual copy", maxima.size());
  plan.comm.together([&] { workspace.require_all_taken(); });
  if (lines == 0) return 0;

  if (distribution.shape.rows() > 0) {
    rows.copy_edges(plan.exec, reinterpret_cast<Scalar*>(edges.own()));
    edges.swap(channel, sizeof(Scalar));
    rows.measure(plan.exec, neighbours, reinterpret_cast<const Scalar*>(edges.facing()),
                 reinterpret_cast<Maxima*>(maxima.data()));
  }
  Kokkos::deep_copy(plan.exec, on_host, maxima);
  plan.exec.fence("PascalTDMA::residual measured");
  plan.comm.maximum({reinterpret_cast<double*>(on_host.data()), on_host.size() / sizeof(double)});

  double worst = 0;
  for (const Maxima& line : std::span(reinterpret_cast<const Maxima*>(on_host.data()), lines)) {
    worst = std::max(worst, residual_of<RealOf<Scalar>>(line));
  }
  return worst;
}

}  // namespace PascalTDMA::detail
