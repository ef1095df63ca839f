#pragma once

// A line that has failed becomes NaN, so that nobody takes it for a solution. Other ranks learn of
// it from NaN in its messages, which spreads to all their rows.

#include <PascalTDMA/detail/diagnostics/FaultLog.hpp>

#include <limits>

namespace PascalTDMA::detail {

struct SpoilRecords {
  KOKKOS_FUNCTION void operator()(Index line) const {
    if (faults.head->has_bits == 0 || !faults.lines.fails_now(records.lines.first + line)) return;
    const auto words = static_cast<Index>(records.pitch / sizeof(std::uint32_t));
    for (Index holder = 0; holder < records.holders; ++holder) {
      auto* const record = reinterpret_cast<std::uint32_t*>(records.first) +
                           (holder * records.lines.count + line) * words;
      // These bits are a NaN in every precision.
      for (Index word = 0; word < words; ++word) record[word] = ~0U;
    }
  }

  FaultFlags faults;
  SentRecords records;
};

/// Ends a solve, and so also clears its LineBits. Few threads share the lines, since nearly always
/// they have nothing to do.
template <class Real>
struct SpoilLines {
  static constexpr Index most_threads = 1 << 15;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    if (faults.head->has_bits == 0) return;
    for (Index line = thread; line < lines; line += most_threads) {
      const Index number = faults.line_number(line);
      if (!faults.lines.fails_now(number)) continue;
      Kokkos::atomic_and(faults.lines.word_of(number),
                         ~(LineBits::both_of(number) & LineBits::in_solve));
      if (!faults.head->is_stopped) spoil(line);
    }
  }

  KOKKOS_FUNCTION void spoil(Index line) const {
    const bool fits = !bounds.exist || Bounds::fit(bounds.at(line), ends);
    const RowRange rows = (fits ? bounds.narrow(ends, line) : ends).rows_reaching(0);
    const int parts = x.cells.type.is_complex ? 2 : 1;
    for (Index row = rows.begin; row < rows.end; ++row) {
      for (int p = 0; p < x.cells.equations; ++p) {
        Real* const cell = x.first<Real>() + parts * x.cells.offset(line, row, p);
        const bool was_number =
            Kokkos::max(size_bits(cell[0]), size_bits(cell[parts - 1])) <= infinite_size<Real>;
        if (fits && !is_shared && was_number) set_flag(&faults.head->is_alone);
        cell[0] = cell[parts - 1] = Kokkos::Experimental::quiet_NaN_v<Real>;
      }
    }
  }

  FaultFlags faults;
  Destination x;
  Index lines;
  LineEnds ends;
  Bounds bounds;
  bool is_shared;  ///< whether all ranks have the same LineBits
};

/// For a solve that writes nothing.
struct ForgetSolve {
  KOKKOS_FUNCTION void operator()(Index word) const { lines.words[word] &= LineBits::since_check; }

  LineBits lines;
};

}  // namespace PascalTDMA::detail
