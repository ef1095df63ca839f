#pragma once

#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/input/SolvedLine.hpp>

namespace PascalTDMA::detail {

/// Carries the solution of copied lines to x. `copy.at(line, row)` is the address of a row's first
/// component, and the others are `stride` apart.
template <class Value, class Copy>
struct WriteSolution {
  static constexpr int run_length = 4;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    if (faults.head->is_stopped) return;
    const SolvedLine own(system, line);
    for (Index row = run.first; row < run.first + run.count; ++row) {
      for (int p = 0; p < system.matrix.block; ++p) {
        const Value solution = reinterpret_cast<const Value*>(copy.at(line, row))[p * stride];
        if (own.store(row, p, solution)) continue;
        // A solution that is not finite has been flagged for its own cause.
        (is_finite(solution) ? faults : faults.inherited())
            .raise(line, Fault::breakdown, {row, FaultPlace::at_close});
      }
    }
  }

  LineSystem system;
  Copy copy;
  Index stride;
  FaultFlags faults;
};

template <class Value, class Copy>
void write_solution(const Instance& exec, const LineSystem& system, const Share& lines,
                    const Copy& copy, Index stride, const FaultFlags& faults) {
  for_each_run("PascalTDMA::write solution", exec, lines, system,
               WriteSolution<Value, Copy>{system, copy, stride, faults});
}

}  // namespace PascalTDMA::detail
