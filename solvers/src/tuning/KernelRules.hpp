#pragma once

// The two halves of choose_kernel: for a GPU's teams, and for a CPU's tiles.

#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

namespace PascalTDMA::detail {

Operation operation_for(MatrixKind kind, bool on_teams);

KernelChoice choose_teams(const KernelProblem& problem, const DeviceTraits& device,
                          const Tuning& tuning);
KernelChoice choose_tiles(const KernelProblem& problem, const DeviceTraits& device,
                          const Tuning& tuning);

}  // namespace PascalTDMA::detail
