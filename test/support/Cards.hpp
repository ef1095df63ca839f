#pragma once

// The limits of GPUs that the tests cannot run on, and Kokkos' rules for a launch.

#include <PascalTDMA/detail/backend/GpuLimits.hpp>

#include <array>

namespace test {

struct Card {
  const char* name;
  PascalTDMA::detail::GpuLimits limits;

  /// Kokkos' Cuda back end adds a word for each thread and three more, and takes the second of the
  /// launch bounds as a requirement.
  template <class Bounds>
  bool launches(int threads, int scratch_bytes) const {
    const int bytes = scratch_bytes + 8 * (threads + 3);
    constexpr int teams = Bounds::minBperSM;
    return threads <= static_cast<int>(Bounds::maxTperB) && bytes <= limits.team_scratch &&
           teams * bytes <= limits.processor_scratch && teams * threads <= limits.threads;
  }
};

/// An MI250 shows each of its two halves as a device.
inline constexpr std::array cards{Card{"H100", {132, 2048, 48 << 10, 228 << 10}},
                                  Card{"V100", {80, 2048, 48 << 10, 96 << 10}},
                                  Card{"T4", {40, 1024, 48 << 10, 64 << 10}},
                                  Card{"A100", {108, 2048, 48 << 10, 164 << 10}},
                                  Card{"RTX 4090", {128, 1536, 48 << 10, 100 << 10}},
                                  Card{"MI250", {104, 2048, 64 << 10, 64 << 10}}};

}  // namespace test
