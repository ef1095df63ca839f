#pragma once

#include <PascalTDMA/detail/runtime/Instance.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <array>
#include <cstddef>

namespace PascalTDMA::detail {

/// The steps of a solve. On one rank there is only the first.
enum class Phase { local_solve, reduce, exchange, reduced_solve, exchange_back, reconstruct };

inline constexpr std::array phase_labels{"PascalTDMA::local solve",   "PascalTDMA::reduce",
                                         "PascalTDMA::exchange",      "PascalTDMA::reduced solve",
                                         "PascalTDMA::exchange back", "PascalTDMA::reconstruct"};

inline const char* label_of(Phase phase) { return phase_labels[static_cast<std::size_t>(phase)]; }

class PhaseSeconds {
 public:
  double& operator[](Phase phase) { return seconds_[static_cast<std::size_t>(phase)]; }

 private:
  std::array<double, phase_labels.size()> seconds_{};
};

/// A profiling region. Given `seconds`, it also waits for its work at its end, and adds its time.
class [[nodiscard]] PhaseScope {
 public:
  PhaseScope(const Instance& exec, Phase phase, PhaseSeconds* seconds)
      : region_(label_of(phase)), exec_(exec), phase_(phase), seconds_(seconds) {}

  // NOLINTNEXTLINE(bugprone-exception-escape): an Instance is never valueless
  ~PhaseScope() {
    if (seconds_ == nullptr) return;
    exec_.fence("PascalTDMA::phase timed");
    (*seconds_)[phase_] += timer_.seconds();
  }

 private:
  Kokkos::Profiling::ScopedRegion region_;
  const Instance& exec_;
  Phase phase_;
  PhaseSeconds* seconds_;
  Kokkos::Timer timer_;
};

}  // namespace PascalTDMA::detail
