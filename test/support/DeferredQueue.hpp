#pragma once

// Stands in for NCCL on a CPU, and is as strict: it checks that both ends of each message agree on
// its size. A round that runs beside kernels is deferred until the join. Until then its incoming
// records are NaN, and its outgoing ones must not change.

#include <PascalTDMA/detail/group/Communicator.hpp>

#include <memory>

namespace test {

/// Collective.
std::unique_ptr<PascalTDMA::detail::RoundQueue> make_deferred_queue(
    const PascalTDMA::detail::Communicator& comm);

}  // namespace test
