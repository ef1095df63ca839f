#include <PascalTDMA/detail/distributed/Exchanges.hpp>

#include <PascalTDMA/detail/distributed/Decay.hpp>

namespace PascalTDMA::detail {

void Exchanges::allocate(Workspace& workspace, const SolveContext& context, Index request_bytes) {
  const Distribution& distribution = context.distribution;
  const std::vector<Index>& rows = distribution.rows_by_rank;
  const Index lines = distribution.shape.lines();
  const Index value = distribution.arithmetic().bytes();
  require_countable(lines, context.comm.size(), request_bytes);
  const auto groups = [&](Index count) {
    return groups_of(distribution.route, distribution.rank, rows, lines, count);
  };
  rounds = std::make_unique<RoundExchange>(workspace, context.comm, groups(1).front(),
                                           groups(distribution.groups),
                                           distribution.options.transport, request_bytes,
                                           2 * value * distribution.reach * distribution.block);
  if (!distribution.tries_neighbours() || distribution.shape.rows() == 0) return;
  // Two Edges of two words each. The Segments of the windows at the end lie where the neighbours'
  // arrive.
  edges = std::make_unique<Halo>(
      workspace, halo_messages(distribution.rank, rows, distribution.options.cyclic, 1, lines),
      4 * lines * value, lines * request_bytes);
  window_requests = workspace.take("window requests", WindowRequests::words * sizeof(std::uint32_t),
                                   Memory::pinned);
  if (window_requests.data != nullptr) WindowRequests(window_requests.data).clear();
}

void Exchanges::allocate_outside(Workspace& workspace, const SolveContext& context) {
  const Distribution& distribution = context.distribution;
  outside =
      std::make_unique<OutsideRows>(workspace, distribution, context.comm,
                                    distribution.reach * distribution.block * distribution.block);
}

}  // namespace PascalTDMA::detail
