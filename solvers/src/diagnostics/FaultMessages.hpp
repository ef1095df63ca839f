#pragma once

#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>

namespace PascalTDMA::detail {

/// Collective. Names the first line that any rank has flagged, counts the flagged lines, and
/// advises. It takes what FaultFlags point to, and overwrites `lines`.
Status describe_faults(std::uint64_t first, std::span<std::uint32_t> lines,
                       const Distribution& distribution, const Communicator& comm);

/// For the first of `lines` that has become NaN; empty if none has.
std::string describe_unchecked(std::span<std::uint32_t> lines, const Shape& shape);

}  // namespace PascalTDMA::detail
