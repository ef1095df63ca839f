#pragma once

// A rank can object to an Alltoallv that all expect, at no cost to the others: it starts each of
// its Messages with a NaN that no other rank sends.

#include <PascalTDMA/detail/group/Communicator.hpp>

namespace PascalTDMA::detail {

/// Moves buffers in the host's memory, in which each rank has a record for every rank. Returns
/// false on all if any `objects`; what has arrived is then of no use.
bool move_unless_objected(const Communicator& comm, const MessageBuffer& out,
                          const MessageBuffer& in, std::size_t record_bytes, bool objects);

}  // namespace PascalTDMA::detail
