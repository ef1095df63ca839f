#pragma once

#include "pivoting/SlidingLU.hpp"

#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// Solves whole, open lines with row swaps, one per thread. It keeps no band, only three words of
/// each row of U: x(i) = y - c x(i+1) - e x(i+2).
template <class System>
struct SwappingSweep {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;

  /// The rows whose loads are in flight together.
  static constexpr int run_length = sizeof(Value) > sizeof(double) ? 4 : 8;

  /// A worker reuses its words for each of its lines, so on a CPU they stay in the cache.
  KOKKOS_FUNCTION void operator()(Index worker) const {
    const Share own = share_of(lines.count, workers, worker);
    for (Index line = lines.first + own.first; line < lines.first + own.first + own.count; ++line) {
      const bool regular = eliminate(line, worker).admits(line, faults);
      if (!substitute(line, worker) && regular) faults.raise(line, Fault::breakdown, {});
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Run run_at(Index first) const {
    return {first,
            static_cast<int>(Kokkos::min(Index{run_length}, system.matrix.ends.rows - first))};
  }

  KOKKOS_FORCEINLINE_FUNCTION FactorStatus eliminate(Index line, Index worker) const {
    Coef* const own_c = c.at(worker, 0);
    Coef* const own_e = e.at(worker, 0);
    Value* const own_y = y.at(worker, 0);
    FactorStatus status;
    Row<Coef, Value> open{};
    const auto step = [&](Index row, const Row<Coef, Value>& next) {
      const Value open_d = open.d;
      const LUStep<Coef> upper = eliminate_with_swap(open, next);
      status.note_pivot(upper.pivot);
      own_c[row * c.row_stride] = upper.inverse * upper.c;
      own_e[row * c.row_stride] = upper.inverse * upper.e;
      own_y[row * c.row_stride] = upper.inverse * select(upper.swaps, next.d, open_d);
    };
    for (Index first = 0; first < system.matrix.ends.rows; first += run_length) {
      const Run run = run_at(first);
      typename System::Element rows[run_length];
      system.load(line, run, rows);
      const auto terms = system.matrix.template terms<Coef>(line, run);
      PASCALTDMA_UNROLL
      for (int k = 0; k < run_length; ++k) {
        if (!run.has(k)) break;
        Row<Coef, Value> row = complete<Value>(rows[k], terms.shift, terms.role(k));
        if (terms.role(k).pinned) row.b = pinned_diagonal<RealOf<Coef>>;
        if (!is_finite(row.d))
          status.note(FactorStatus::not_finite, {first + k, FaultPlace::in_run});
        equilibrate(row, first + k, status);
        if (first + k == 0) {
          open = row;
        } else {
          step(first + k - 1, row);
        }
      }
    }
    step(system.matrix.ends.rows - 1, {Coef(0), Coef(1), Coef(0), Value(0)});
    return status;
  }

  /// Tells whether the solution is finite.
  KOKKOS_FORCEINLINE_FUNCTION bool substitute(Index line, Index worker) const {
    Growth<RealOf<Cell>> growth;
    Value next(0);
    Value after_next(0);
    for (Index first = (system.matrix.ends.rows - 1) / run_length * run_length; first >= 0;
         first -= run_length) {
      const Run run = run_at(first);
      Coef own_c[run_length] = {};
      Coef own_e[run_length] = {};
      Value own_y[run_length] = {};
      for_each_row<run_length>(c, worker, run, [&](int k, const Coef& word) { own_c[k] = word; });
      for_each_row<run_length>(e, worker, run, [&](int k, const Coef& word) { own_e[k] = word; });
      for_each_row<run_length>(y, worker, run, [&](int k, const Value& word) { own_y[k] = word; });
      Cell x[run_length];
      PASCALTDMA_UNROLL
      for (int k = run_length - 1; k >= 0; --k) {
        const Value solution = own_y[k] - own_e[k] * after_next - own_c[k] * next;
        after_next = next;
        next = solution;
        growth.require_finite(x[k] = convert<Cell>(solution));
      }
      system.store(line, run, x);
    }
    return growth.is_finite();
  }

  System system;
  Lines<Coef> c, e;  ///< these three have the same strides
  Lines<Value> y;
  Share lines;
  Index workers;
  FaultFlags faults;
};

}  // namespace PascalTDMA::detail
