#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The storage of a reduced system: per line, the Summary of each chunk or rank, and the Ends that
/// solve it.
template <class SummaryType, class ValueType>
struct Records {
  using Summary = SummaryType;
  using Value = ValueType;

  static constexpr bool rows_are_fastest = false;

  Lines<Summary> segments;
  Lines<Ends<Value>> ends;
  Index lines = 0;
  Index length = 0;

  /// Lays both arrays out as [length][lines], with a line at the place that `map` gives.
  static Records in(void* segments, void* ends, Index lines, Index length,
                    const LineMap& map = {.inner_stride = 1}) {
    return {{static_cast<Summary*>(segments), map, lines},
            {static_cast<Ends<Value>*>(ends), map, lines},
            lines,
            length};
  }

  static Records in(Arena& arena, Index lines, Index length) {
    auto* const segments = arena.take<Summary>(lines * length);
    return in(segments, arena.take<Ends<Value>>(lines * length), lines, length);
  }

  static Index arena_bytes(Index lines, Index length) {
    return Arena::bytes_for<Summary>(lines * length) +
           Arena::bytes_for<Ends<Value>>(lines * length);
  }
};

template <class Reduced>
using RecordsOf = Records<typename Reduced::Summary, typename Reduced::Value>;

enum class Step {
  whole,        ///< a chunk is a whole line: solve it
  reduce,       ///< hand each chunk's Summary to the interface; write no solution
  reconstruct,  ///< reduce each chunk again, and finish it from the interface's Ends
};

/// What one sweep over a system does with a chunk once it is reduced. The Step is a run-time value
/// so that both passes run the same instructions: passes that round differently lose accuracy.
template <class Summary, class Value>
struct Pass {
  Step step;
  bool cyclic;
  FaultFlags alarm;
  Records<Summary, Value> interface;

  /// Whether a chunk's first row is coupled to an unknown before it.
  bool is_bordered() const { return step != Step::whole || cyclic; }

  /// Starts to load what given_ends will return, without holding registers for it.
  KOKKOS_FORCEINLINE_FUNCTION void expect_ends(Index line, Index chunk) const {
    if (step == Step::reconstruct) prefetch_on_device(interface.ends.at(line, chunk));
  }

  KOKKOS_FORCEINLINE_FUNCTION Ends<Value> given_ends(Index line, Index chunk) const {
    return step == Step::reconstruct ? *interface.ends.at(line, chunk) : Ends<Value>{};
  }
};

inline const char* kernel_label(Step step) {
  if (step == Step::whole) return "PascalTDMA::solve lines";
  return step == Step::reduce ? "PascalTDMA::reduce chunks" : "PascalTDMA::reconstruct chunks";
}

}  // namespace PascalTDMA::detail
