#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// What a GPU allows, from which every launch is sized.
struct GpuLimits {
  int processors = 0;
  int threads = 0;            ///< that a multiprocessor holds at once
  int team_scratch = 0;       ///< in bytes
  int processor_scratch = 0;  ///< which its teams share

  /// Kokkos keeps a word for each thread, and a few more.
  static constexpr int kept_scratch(int team_size) { return 8 * team_size + 64; }

  /// What is left for the kernel.
  constexpr int free_scratch(int team_size) const { return team_scratch - kept_scratch(team_size); }

  /// The teams that a multiprocessor holds at once, if its registers suffice for `most_threads`.
  constexpr int resident_teams(int team_size, int scratch, int most_threads) const {
    return std::max(1, std::min(std::min(threads, most_threads) / team_size,
                                processor_scratch / (scratch + kept_scratch(team_size))));
  }
};

/// Bounds that leave each thread the registers with which `Threads` fit on a multiprocessor. Kokkos
/// refuses a launch whose scratch does not allow the second bound's count of teams, so that is 1.
template <int Threads>
using ResidentThreads = Kokkos::LaunchBounds<Threads, 1>;

template <class Exec>
GpuLimits gpu_limits(const Exec& exec) {
  [[maybe_unused]] const auto of = [](const auto& device) {
    return GpuLimits{
        device.multiProcessorCount, device.maxThreadsPerMultiProcessor,
        static_cast<int>(device.sharedMemPerBlock),
        static_cast<int>(std::max(device.sharedMemPerMultiprocessor, device.sharedMemPerBlock))};
  };
  if constexpr (requires { exec.cuda_device_prop(); }) {
    return of(exec.cuda_device_prop());
  } else if constexpr (requires { exec.hip_device_prop(); }) {
    return of(exec.hip_device_prop());
  } else {
    // Other back ends tell only these two.
    const int scratch = Kokkos::TeamPolicy<Exec>::scratch_size_max(0);
    return {std::max(exec.concurrency() / 2048, 1), 2048, scratch, 2 * scratch};
  }
}

}  // namespace PascalTDMA::detail
