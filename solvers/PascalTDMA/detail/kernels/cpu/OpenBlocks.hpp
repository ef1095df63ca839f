#pragma once

// The plain Thomas sweep on several rows at a time, with what passes from row to row in registers.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileSweep.hpp>

#include <array>

namespace PascalTDMA::detail {

template <class Coef, class Value, std::size_t Count>
void eliminate_rows(const std::array<TileRow<Coef, Value>, Count>& given,
                    const OpenRows<Coef, Value>& kept, int first, int count) {
  for_each_lane(count, [given, kept, first](int offset) {
    const int lane = first + offset;
    Growth<RealOf<Value>> health{kept.growth[lane]};
    PivotRow<Coef, Value> pivot{Coef(0), kept.c[lane - kept.pitch], kept.d[lane - kept.pitch]};
    PASCALTDMA_UNROLL_EVERYWHERE
    for (Index k = 0; k < Index{Count}; ++k) {
      pivot = make_open_pivot(eliminate_before(given[k][lane], pivot), health);
      kept.c[k * kept.pitch + lane] = pivot.c;
      kept.d[k * kept.pitch + lane] = pivot.d;
    }
    kept.growth[lane] = health.growth;
  });
}

/// The row after these is in x already.
template <int Count, class Coef, class Value>
void substitute_rows(const OpenRows<Coef, Value>& kept, Value* x, Index x_pitch, int lanes) {
  for_each_lane(lanes, [kept, x, x_pitch](int lane) {
    Value after = x[Count * x_pitch + lane];
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int k = Count - 1; k >= 0; --k) {
      const Index at = k * kept.pitch + lane;
      after = back_substitute(PivotRow<Coef, Value>{Coef(0), kept.c[at], kept.d[at]}, after);
      x[k * x_pitch + lane] = after;
    }
  });
}

}  // namespace PascalTDMA::detail
