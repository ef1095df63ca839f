#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>
#include <PascalTDMA/detail/kernels/Pass.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A reduced system of Segments. Kernels solve it just as they solve a RowSystem.
template <class CoefType, class Value>
struct ReducedSystem : Records<PackedSegment<CoefType, Value>, Value> {
  using Coef = CoefType;
  using Cell = Value;
  using Element = PackedSegment<Coef, Value>;
  using Reduced = ReducedSystem;

  static ReducedSystem chunk_level(const Records<Element, Value>& records, Index /*chunk_rows*/) {
    return {records};
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, const Run& rows, Element (&run)[Most]) const {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k) run[k] = {};
    for_each_row<Most>(this->segments, line, rows,
                       [&](int k, const Element& segment) { run[k] = segment; });
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void adjust(Index /*line*/, Index /*first*/,
                                          Element (& /*run*/)[Most]) const {}

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, const Run& rows, Value before,
                                         const Value (&x)[Most]) const {
    for_each_row<Most>(this->ends, line, rows, [&](int k, Ends<Value>& result) {
      result = {before, x[k]};
      before = x[k];
    });
  }
};

template <class System>
inline constexpr bool is_reduced = std::is_same_v<System, typename System::Reduced>;

template <class System>
inline constexpr bool is_extended = !std::is_same_v<typename System::Cell, typename System::Value>;

template <class Coef, class Value>
using EliminationPass = Pass<PackedSegment<Coef, Value>, Value>;

/// The Ends of a reduced chunk. `given` is passed in so that a kernel can start that load early.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Ends<Value> conclude_chunk(const EliminationPass<Coef, Value>& pass,
                                                       Index line, Index chunk,
                                                       const Segment<Coef, Value>& reduced,
                                                       const Ends<Value>& given,
                                                       Growth<RealOf<Value>>& health) {
  if (pass.step == Step::whole) return close_line(reduced, pass.cyclic, health);
  if (pass.step == Step::reduce) *pass.interface.segments.at(line, chunk) = pack(reduced, health);
  return given;
}

}  // namespace PascalTDMA::detail
