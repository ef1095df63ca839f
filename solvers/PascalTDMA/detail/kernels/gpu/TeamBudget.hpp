#pragma once

#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamShape.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The register and scratch budget of a team kernel, from the size of what it holds.
template <class System, bool AlongRows>
struct TeamBudget {
  using Value = typename System::Value;
  using Cell = typename System::Cell;

  /// One Segment per thread must fit in the 48 KiB of level-0 scratch.
  static constexpr int threads = sizeof(Segment<typename System::Coef, Value>) <= 64 ? 512 : 256;

  /// A run fills half of a thread's registers. Along rows, arithmetic in float is faster with twice
  /// the threads than with twice the run.
  static constexpr bool crowded = AlongRows && sizeof(Value) == sizeof(float);
  static constexpr int row_run = sizeof(Cell) == sizeof(float) && !crowded ? 16 : 8;
  static constexpr int run_length = is_reduced<System> ? 4 : row_run;
  using Bounds = Kokkos::LaunchBounds<threads, crowded ? 2 : 1>;

  static constexpr TeamLimits limits{threads,   run_length, sizeof(Cell),
                                     AlongRows, false,      !is_reduced<System>};
};

}  // namespace PascalTDMA::detail
