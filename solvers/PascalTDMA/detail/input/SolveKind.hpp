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
};

/// A SolveKind or a refusal, as words whose minima over the ranks show whether all agree. They come
/// in pairs of a value and its negative, and end with a vote of 0 or 1.
struct KindWords {
  static constexpr int count = 3 + Adaptors::words;

  static KindWords of(const SolveKind& kind);
  static KindWords of_refusal();

  KOKKOS_FUNCTION bool is_refused() const { return words[0] == 0; }

  bool has_factors() const { return words[0] / 2 > 1; }

  KOKKOS_FUNCTION bool is_agreed() const {
    for (int k = 0; k + 1 < count; k += 2) {
      if (words[k] != no_opinion && words[k] != -words[k + 1]) return false;
    }
    return !is_refused();
  }

  /// Why the ranks do not agree, if none has refused.
  std::string difference() const;

  /// If these have a checksum. It is the last pair.
  KOKKOS_FUNCTION void replace_checksum(Index checksum) {
    if (words[count - 3] == no_opinion) return;
    words[count - 3] = checksum;
    words[count - 2] = -checksum;
  }

  Index& vote() { return words[count - 1]; }

  Index words[count];
};

}  // namespace PascalTDMA::detail
