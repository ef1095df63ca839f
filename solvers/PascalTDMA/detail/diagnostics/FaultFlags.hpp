#pragma once

#include <PascalTDMA/detail/algebra/Growth.hpp>
#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace PascalTDMA::detail {

/// What a line is flagged for, most telling first. A fault in a rank's own rows spreads to the
/// other ranks through the reduced system, where it is only `inherited`.
enum class Fault { bad_bounds, breakdown, growth, inherited_growth, inherited_breakdown };

/// With pivoting there is no growth, and its flags serve for this.
inline constexpr Fault singular_fault = Fault::growth;

/// Where a fault was seen. It spreads to earlier rows too as runs merge, so the place of least
/// `depth` is the nearest to its cause.
struct FaultPlace {
  static constexpr int in_run = 0;  ///< then come the levels of merges
  static constexpr int at_close = 29;

  static constexpr int unknown = 31;

  Index row = 0;
  int depth = unknown;
};

/// A fault as one number, so that the first and most telling is the least.
struct FaultKey {
  static constexpr Index faults = 5;
  static constexpr Index depths = FaultPlace::unknown + 1;

  Index number;
  Fault fault;
  FaultPlace place;

  /// `rows` counts those of a whole line.
  KOKKOS_FORCEINLINE_FUNCTION Index encoded(Index rows) const {
    return ((number * faults + static_cast<int>(fault)) * depths + place.depth) * rows + place.row;
  }

  static FaultKey decoded(Index key, Index rows) {
    const Index rest = key / rows;
    return {rest / depths / faults,
            static_cast<Fault>(rest / depths % faults),
            {key % rows, static_cast<int>(rest % depths)}};
  }
};

/// Each line has two bits: it has failed since the last check, and it has in the present solve.
struct LineBits {
  static constexpr int lines_per_word = 16;
  static constexpr std::uint32_t since_check = 0x55555555U, in_solve = 0xaaaaaaaaU;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t* word_of(Index number) const {
    return words + number / lines_per_word;
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t both_of(Index number) {
    return 3U << 2 * (number % lines_per_word);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool fails_now(Index number) const {
    return (Kokkos::atomic_load(word_of(number)) & both_of(number) & in_solve) != 0;
  }

  std::uint32_t* words = nullptr;
};

/// What every kernel may read or write of a plan's log.
struct FaultHead {
  std::uint64_t first;     ///< the complement of the least FaultKey; 0 without faults
  std::uint32_t has_bits;  ///< whether any LineBits are set
  std::uint32_t is_alone;  ///< whether a line has failed here and not on the other ranks
  bool is_stopped;  ///< whether the ranks of a queued solve have not agreed, so its data are stale
};

/// A kernel's handle on the plan's log of faults. A healthy line costs one comparison.
struct FaultFlags {
  FaultHead* head = nullptr;
  LineBits lines;
  Index all_rows = 0;
  LineMap line_number;
  Index first_number = 0;
  Index first_row = 0;
  bool own_rows = true;
  bool knows_rows = true;

  /// For what other ranks, or an earlier pass, may have caused.
  KOKKOS_FORCEINLINE_FUNCTION FaultFlags inherited() const {
    FaultFlags flags = *this;
    flags.own_rows = false;
    return flags;
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void report(Index line, const Growth<Real>& growth,
                                          const FaultPlace& place) const {
    if (growth.is_reliable()) return;
    raise(line, growth.is_finite() ? Fault::growth : Fault::breakdown, place);
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void require_finite(Index line, const Value& value,
                                                  const FaultPlace& place) const {
    if (!is_finite(value)) raise(line, Fault::breakdown, place);
  }

  PASCALTDMA_DEVICE_INLINE void raise(Index line, Fault own, const FaultPlace& place) const {
    if (head->is_stopped) return;
    const Fault inherited =
        own == Fault::growth ? Fault::inherited_growth : Fault::inherited_breakdown;
    const FaultKey key{
        first_number + line_number(line),
        own_rows ? own : inherited,
        {knows_rows ? first_row + place.row : 0, knows_rows ? place.depth : FaultPlace::unknown}};
    Kokkos::atomic_or(lines.word_of(key.number), LineBits::both_of(key.number));
    set_flag(&head->has_bits);
    Kokkos::atomic_max(&head->first, ~static_cast<std::uint64_t>(key.encoded(all_rows)));
  }
};

}  // namespace PascalTDMA::detail
