#pragma once

#include <PascalTDMA/detail/diagnostics/FaultLog.hpp>
#include <PascalTDMA/detail/diagnostics/SpoilRows.hpp>

namespace PascalTDMA::detail {

/// Ends a solve: lines that are still flagged become NaN. Few threads share the lines, since nearly
/// always they have nothing to do.
struct SpoilLines {
  static constexpr Index most_threads = 1 << 15;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    if (faults.head->has_bits == 0) return;
    if (thread == 0) faults.head->listed = 0;
    for (Index line = thread; line < system.lines; line += most_threads) {
      const Index number = faults.line_number(line);
      if (!faults.lines.has(number, LineBits::in_solve)) continue;
      if (system.rows() > 0) spoil(line, number);
      faults.lines.clear(number, LineBits::in_solve);
    }
  }

  KOKKOS_FUNCTION void spoil(Index line, Index number) const {
    const Bounds& bounds = system.matrix.bounds;
    const bool fits = !bounds.exist || Bounds::fit(bounds.at(line), system.matrix.ends);
    if (fits && !is_shared && !faults.lines.has(number, LineBits::unfinished))
      set_flag(&faults.head->is_alone);
    faults.record(line, Fault::inherited_breakdown, {});
    if (!faults.head->is_stopped) spoil_rows(system, line, {0, system.rows()});
  }

  FaultFlags faults;
  LineSystem system;
  bool is_shared;  ///< whether all ranks have the same LineBits
};

/// For a solve that writes nothing.
struct ForgetSolve {
  KOKKOS_FUNCTION void operator()(Index word) const {
    if (word == 0) faults.head->listed = 0;
    faults.lines.words[word] &= ~LineBits::of_all(LineBits::in_solve);
  }

  FaultFlags faults;
};

}  // namespace PascalTDMA::detail
