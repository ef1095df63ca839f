#pragma once

// Tracers are lines that share a matrix along some indices. The kernels eliminate it once if those
// indices come last in the Traversal.

#include <PascalTDMA/detail/input/Call.hpp>
#include <PascalTDMA/detail/kernels/LineSolver.hpp>

namespace PascalTDMA::detail {

/// Whether the sweeps of this type take the tracers of a tile in turn.
bool takes_tracers_in_turn(const SystemType& type, const DeviceTraits& device);

/// Gives the call such a Traversal, unless the order of memory is faster.
void put_tracers_last(Call& call, ScalarType arithmetic, const KernelResources& resources);

/// The sets of lines that repeat the matrices of the first; 1 where they are too few to pay.
Index count_tracers(const Call& call, const KernelResources& resources);

}  // namespace PascalTDMA::detail
