#pragma once

#include "Histogram.hpp"

namespace PascalTDMA::npcf::detail {

/// A thread's own sums by the digits of a tuple's bins, so that a tuple need not look up its cell.
/// They are folded into the cells once for each launch. Their indices are [whether the other points
/// are all random][digits][whether the last point is random][handedness].
struct UnfoldedSums {
  /// None where they would outgrow a core's cache, or where a slot needs more than the digits.
  static Index words_for(Mode mode, const Settings& settings) {
    if (mode == Mode::pairs || mode == Mode::equilateral) return 0;
    if (settings.regions > 0 || mu_bins_of(mode, settings) > 1) return 0;
    const double words = 2 * std::pow(settings.bins, edges_of(mode)) * slots_per_cell(mode);
    return words <= 1 << 20 ? static_cast<Index>(words) : 0;
  }

  template <bool HasParity>
  static constexpr Index hands = HasParity ? 3 : 1;

  template <bool HasParity>
  double* of(bool others_are_random, Index digits) const {
    return words + (others_are_random ? count / 2 : 0) + digits * 2 * hands<HasParity>;
  }

  template <bool HasParity, class Sink>
  void fold(const int* by_digits, const Sink& sink) const {
    for (Index word = 0; word < count; ++word) {
      if (words[word] == 0) continue;
      const Index place = word % (count / 2) / hands<HasParity>;
      const int entry = by_digits[place / 2];
      const bool all_random = word >= count / 2 && place % 2 == 1;
      const auto hand = static_cast<int>(word % hands<HasParity>);
      const int own = hand == flat || entry % 2 == 0 ? hand : right_handed + left_handed - hand;
      sink.add(HasParity ? slot_of(entry / 2, own, all_random) : slot_of(entry / 2, all_random),
               std::exchange(words[word], 0), [] { return Regions{}; });
    }
  }

  double* words;
  Index count;
};

}  // namespace PascalTDMA::npcf::detail
