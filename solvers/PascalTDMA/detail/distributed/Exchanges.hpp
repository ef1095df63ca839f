#pragma once

#include <PascalTDMA/detail/channel/RoundExchange.hpp>
#include <PascalTDMA/detail/diagnostics/SolveContext.hpp>
#include <PascalTDMA/detail/input/OutsideRows.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// The buffers through which a plan's sweeps reach the other ranks.
struct Exchanges {
  Exchanges() = default;
  Exchanges(const Exchanges&) = delete;
  Exchanges& operator=(const Exchanges&) = delete;

  /// `request_bytes` is the most that a Segment can have.
  void allocate(Workspace& workspace, const SolveContext& context, Index request_bytes);

  /// Those for a transpose, which other users do not pay for.
  void allocate_outside(Workspace& workspace, const SolveContext& context);

  std::unique_ptr<RoundExchange> rounds;  ///< none on one rank, or without sweeps
  std::unique_ptr<Halo> edges;            ///< for the neighbour exchange
  Buffer window_requests;
  std::unique_ptr<OutsideRows> outside;
  Exchange last = Exchange::alltoallv;  ///< that a solve took
};

}  // namespace PascalTDMA::detail
