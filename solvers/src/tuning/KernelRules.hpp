#pragma once

// The parts of choose_kernel: for a GPU's teams, for a CPU's tiles, and for workers that take one
// chunk of blocks at a time.

#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

namespace PascalTDMA::detail {

Operation operation_for(MatrixKind kind);

KernelChoice choose_teams(const KernelProblem& problem, const DeviceTraits& device,
                          const Tuning& tuning);
KernelChoice choose_tiles(const KernelProblem& problem, const DeviceTraits& device,
                          const Tuning& tuning);
KernelChoice choose_block_workers(const KernelProblem& problem, const DeviceTraits& device,
                                  const Tuning& tuning);

/// Together they take at most 0.55 of a matrix of blocks. With slabs and Segments, the plan then
/// stays below its size.
Index most_block_workers(const KernelProblem& problem, Index bytes_per_worker);

}  // namespace PascalTDMA::detail
