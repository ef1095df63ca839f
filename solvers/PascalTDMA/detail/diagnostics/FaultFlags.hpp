#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace PascalTDMA::detail {

/// Beyond this Growth::growth a line needs pivoting. docs/method.md gives the reason.
inline constexpr int reliable_growth = 1000;

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_reliable(const Growth<Real>& health) {
  return health.growth <= Real(reliable_growth);
}

/// What a line is flagged for, most telling first. A fault in a rank's own rows spreads to the
/// other ranks through the interface, where it is only `inherited`.
enum class Fault { breakdown, inherited_breakdown, growth, inherited_growth };

/// With pivoting there is no growth, and its flags serve for this.
inline constexpr Fault singular_fault = Fault::growth;

inline constexpr int bits_per_line = 4;
inline constexpr int lines_per_word = 32 / bits_per_line;

/// A kernel's handle on the plan's fault flags. A healthy line costs one comparison.
struct FaultFlags {
  std::uint32_t* any = nullptr;    ///< set with every flag, so a clean check reads one word
  std::uint32_t* flags = nullptr;  ///< one bit per line number and Fault
  LineMap line_number;
  Index first_number = 0;
  bool own_rows = true;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void report(Index line, const Growth<Real>& health) const {
    if (is_reliable(health)) return;
    raise(line, Kokkos::isfinite(health.growth) ? Fault::growth : Fault::breakdown);
  }

  KOKKOS_FORCEINLINE_FUNCTION void raise(Index line, Fault own) const {
    const unsigned fault = static_cast<unsigned>(own) + (own_rows ? 0 : 1);
    const auto number = static_cast<std::uint64_t>(first_number + line_number(line));
    const auto bit = number % lines_per_word * bits_per_line + fault;
    Kokkos::atomic_or(flags + number / lines_per_word, std::uint32_t{1} << bit);
    Kokkos::atomic_or(any, std::uint32_t{1});
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void require_finite(Index line, const Value& value) const {
    Growth<RealOf<Value>> health;
    health.require_finite(value);
    report(line, health);
  }

  /// Rounding to Cell can overflow in any row, and that spreads to no other.
  template <class Cell, class Value, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void narrow(Index line, const Value (&values)[Count],
                                          Cell (&cells)[Count]) const {
    Growth<RealOf<Cell>> health;
    PASCALTDMA_UNROLL
    for (int k = 0; k < Count; ++k) health.require_finite(cells[k] = convert<Cell>(values[k]));
    report(line, health);
  }

  /// On a CPU, for one value of each of `count` lines: a vector loop, unless one is bad.
  template <class Cell, class Value>
  void require_finite_as(Index first_line, const Value* values, int count) const {
    const auto cell = [values](int k) { return convert<Cell>(values[k]); };
    int bad = 0;
    for (int k = 0; k < count; ++k) bad += Kokkos::isfinite(magnitude(cell(k))) ? 0 : 1;
    for (int k = 0; bad > 0 && k < count; ++k) require_finite(first_line + k, cell(k));
  }
};

}  // namespace PascalTDMA::detail
