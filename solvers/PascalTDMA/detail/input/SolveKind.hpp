#pragma once

#include <PascalTDMA/detail/input/MatrixForm.hpp>

#include <Kokkos_Core.hpp>

#include <string>

namespace PascalTDMA::detail {

/// What a rank brings to a distributed solve. It fixes the size of the messages, and their meaning.
struct SolveKind {
  bool complex = false;
  Index factors = 0;    ///< their identity, or 0 for a matrix
  Adaptors adaptors{};  ///< of a matrix
  /// A bit for each dimension whose tracers share their couplings. Ranks may differ in this, and
  /// one without cells has no opinion.
  std::optional<Index> tracers{};
};

/// A SolveKind or a refusal, as words whose minima over the ranks show whether all agree. They come
/// in pairs of a value and its negative. Those that need not agree follow: a pair for the tracers,
/// and a vote of 0 or 1.
struct KindWords {
  static constexpr int compared = 2 + Adaptors::words, count = compared + 3;

  static KindWords of(const SolveKind& kind);
  static KindWords of_refusal();

  KOKKOS_FUNCTION bool is_refused() const { return words[0] == 0; }

  bool has_factors() const { return words[0] / 2 > 1; }

  KOKKOS_FUNCTION bool is_agreed() const {
    for (int k = 0; k < compared; k += 2) {
      if (words[k] != no_opinion && words[k] != -words[k + 1]) return false;
    }
    return !is_refused();
  }

  /// Why the ranks do not agree, if none has refused.
  std::string difference() const;

  /// If these have a checksum. It is the last pair.
  KOKKOS_FUNCTION void replace_checksum(Index checksum) {
    if (words[compared - 2] == no_opinion) return;
    words[compared - 2] = checksum;
    words[compared - 1] = -checksum;
  }

  /// Those of all ranks, or else none.
  Index tracers() const { return words[compared] == -words[compared + 1] ? words[compared] : 0; }

  Index& vote() { return words[count - 1]; }

  Index words[count];
};

}  // namespace PascalTDMA::detail
