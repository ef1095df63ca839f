#pragma once

#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
#include <PascalTDMA/detail/pivoting/Bands.hpp>
#include <PascalTDMA/detail/pivoting/SlidingLU.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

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
    const Index end = Kokkos::min((worker + 1) * lines_per_worker, system.lines);
    for (Index line = worker * lines_per_worker; line < end; ++line) {
      const bool regular = eliminate(line, worker).admits(line, faults);
      if (!substitute(line, worker) && regular) faults.raise(line, Fault::breakdown, {});
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Run run_at(Index first) const {
    return {first, static_cast<int>(Kokkos::min(Index{run_length}, system.length - first))};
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
    for (Index first = 0; first < system.length; first += run_length) {
      const Run run = run_at(first);
      typename System::Element rows[run_length];
      system.load(line, run, rows);
      const auto terms = system.matrix.template terms<Coef>(line, run);
      PASCALTDMA_UNROLL
      for (int k = 0; k < run_length; ++k) {
        if (!run.has(k)) break;
        Row<Coef, Value> row = complete<Value>(rows[k], terms.shift, terms.role(k));
        if (terms.role(k).pinned) row.b = pinned_diagonal<Coef>();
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
    step(system.length - 1, {Coef(0), Coef(1), Coef(0), Value(0)});
    return status;
  }

  /// Tells whether the solution is finite.
  KOKKOS_FORCEINLINE_FUNCTION bool substitute(Index line, Index worker) const {
    Growth<RealOf<Cell>> growth;
    Value next(0);
    Value after_next(0);
    for (Index first = (system.length - 1) / run_length * run_length; first >= 0;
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
  Index lines_per_worker;
  FaultFlags faults;
};

/// `matrices` and `rhs` are a BandWorkspace's.
template <class Space, class System>
void sweep_with_swaps(const Space& exec, const System& system, const BandShape& shape,
                      Arena matrices, Arena rhs, const FaultFlags& faults) {
  using Coef = typename System::Coef;
  const Index workers =
      runs_on_host<Space> ? std::min<Index>(exec.concurrency(), system.lines) : system.lines;
  const Interleaved words(workers, shape.rows, runs_on_host<Space> ? 1 : shape.lanes);
  for_each_index(
      "PascalTDMA::sweep with swaps", exec, workers,
      SwappingSweep<System>{system, words.take<Coef>(matrices), words.take<Coef>(matrices),
                            words.take<typename System::Value>(rhs),
                            divide_up(system.lines, workers), faults});
}

}  // namespace PascalTDMA::detail
