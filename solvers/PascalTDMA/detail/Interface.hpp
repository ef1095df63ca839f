#pragma once

#include <PascalTDMA/detail/Alarm.hpp>
#include <PascalTDMA/detail/Arena.hpp>
#include <PascalTDMA/detail/Diagonals.hpp>
#include <PascalTDMA/detail/Elimination.hpp>
#include <PascalTDMA/detail/Lines.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A reduced system: per line, one Segment for each chunk or rank, and the Ends that solve it.
/// Kernels solve it just as they solve a RowSystem.
template <class CoefType, class ValueType>
struct Interface {
  using Coef = CoefType;
  using Value = ValueType;
  using Element = PackedSegment<Coef, Value>;

  static constexpr bool rows_are_fastest = false;

  Lines<Element> segments;
  Lines<Ends<Value>> ends;
  Index lines = 0;
  Index length = 0;

  /// Lays both arrays out as [length][lines], with a line at the place that `map` gives.
  static Interface in(void* segments, void* ends, Index lines, Index length,
                      const LineMap& map = {.inner_stride = 1}) {
    return {{static_cast<Element*>(segments), map, lines},
            {static_cast<Ends<Value>*>(ends), map, lines},
            lines,
            length};
  }

  static Interface in(Arena& arena, Index lines, Index length) {
    auto* const segments = arena.take<Element>(lines * length);
    return in(segments, arena.take<Ends<Value>>(lines * length), lines, length);
  }

  static Index arena_bytes(Index lines, Index length) {
    return Arena::bytes_for<Element>(lines * length) +
           Arena::bytes_for<Ends<Value>>(lines * length);
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, Index first, int count,
                                        Element (&run)[Most]) const {
    for_each_row<Most>(segments, line, first, count,
                       [&](int k, const Element& segment) { run[k] = segment; });
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void adjust(Index /*line*/, Index /*first*/,
                                          Element (& /*run*/)[Most]) const {}

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, Index first, int count, Value before,
                                         const Value (&x)[Most]) const {
    for_each_row<Most>(ends, line, first, count, [&](int k, Ends<Value>& result) {
      result = {before, x[k]};
      before = x[k];
    });
  }
};

template <class System>
inline constexpr bool is_interface = false;
template <class Coef, class Value>
inline constexpr bool is_interface<Interface<Coef, Value>> = true;

enum class Step {
  whole,        ///< a chunk is a whole line: solve it
  reduce,       ///< hand each chunk's Segment to the interface; write no solution
  reconstruct,  ///< reduce each chunk again, and finish it from the interface's Ends
};

/// What one sweep over a system does with a chunk once it is reduced. The Step is a run-time value
/// so that both passes run the same instructions: passes that round differently lose accuracy.
template <class Coef, class Value>
struct Pass {
  Step step;
  bool cyclic;
  Alarm alarm;
  Interface<Coef, Value> interface;

  /// Apart from `conclude`, so that a kernel can start this load early.
  KOKKOS_FORCEINLINE_FUNCTION Ends<Value> given_ends(Index line, Index chunk) const {
    return step == Step::reconstruct ? *interface.ends.at(line, chunk) : Ends<Value>{};
  }

  KOKKOS_FORCEINLINE_FUNCTION Ends<Value> conclude(Index line, Index chunk,
                                                   const Segment<Coef, Value>& reduced,
                                                   const Ends<Value>& given,
                                                   Health<RealOf<Value>>& health) const {
    if (step == Step::whole) return close_line(reduced, cyclic, health);
    if (step == Step::reduce) *interface.segments.at(line, chunk) = pack(reduced, health);
    return given;
  }
};

inline const char* kernel_label(Step step) {
  if (step == Step::whole) return "PascalTDMA::solve lines";
  return step == Step::reduce ? "PascalTDMA::reduce chunks" : "PascalTDMA::reconstruct chunks";
}

}  // namespace PascalTDMA::detail
