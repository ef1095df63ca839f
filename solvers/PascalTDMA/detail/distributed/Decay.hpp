#pragma once

// A *window* is the first or the last few rows of a rank. If the two ends of each window are
// coupled by less than rounding, rows further in do not matter to the other ranks.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/numbers/ScalarType.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>

namespace PascalTDMA::detail {

/// Over longer windows, rounding can fake a decay.
inline constexpr int window_step = 16;
inline constexpr int longest_window = 512;

/// Enough for a compact scheme, and for a matrix that is dominant by a factor of 1.4.
constexpr int first_window(ScalarType type) { return type.is_single ? 32 : 48; }

/// Windows that would meet are replaced by one of all rows.
constexpr Index fitted_window(Index window, Index rows) {
  return 2 * window < rows ? window : rows;
}

/// Collects how long windows would have to be. Kernels write it in the host's memory, unless
/// it has none.
class WindowRequests {
 public:
  static constexpr int too_long = longest_window + window_step;
  static constexpr int words = too_long / window_step + 1;

  explicit WindowRequests(std::byte* marks) : marks_(reinterpret_cast<std::uint32_t*>(marks)) {}

  KOKKOS_FUNCTION void give_up() const {
    if (marks_ != nullptr) set_flag(marks_ + words - 1);
  }

  /// Assumes that the coupling falls geometrically, and adds an eighth.
  template <class Coef, class Value>
  KOKKOS_FUNCTION void observe(const PackedSegment<Coef, Value>& window, Index rows) const {
    using Real = RealOf<Coef>;
    constexpr Real negligible = Kokkos::Experimental::epsilon_v<Real> / 4;
    if (marks_ == nullptr) return;
    const Real coupling = magnitude(window.first.c) + magnitude(window.last.a);
    if (!is_finite(coupling) || coupling >= 1) return give_up();
    if (coupling <= negligible) return;
    const Real needed = Real(1.125) * Real(rows) * Kokkos::log(negligible) / Kokkos::log(coupling);
    set_flag(marks_ + (needed <= longest_window
                           ? static_cast<int>(Kokkos::ceil(needed / window_step))
                           : words - 1));
  }

  /// After a fence: the longest window asked for since the last call, or 0.
  int take() const {
    int longest = 0;
    for (int steps = 0; steps < words; ++steps) {
      if (marks_[steps] != 0) longest = steps * window_step;
    }
    clear();
    return longest;
  }

  void clear() const { std::fill_n(marks_, words, 0); }

 private:
  std::uint32_t* marks_;
};

}  // namespace PascalTDMA::detail
