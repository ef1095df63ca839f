#pragma once

// A line that has failed becomes NaN, so that nobody takes it for a solution. Other ranks learn of
// it from NaN in its messages, which spreads to all their rows.

#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/input/LineEnds.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace PascalTDMA::detail {

/// Records as [holder][line], for the lines with these numbers.
struct SentRecords {
  std::byte* first;
  std::size_t pitch;
  Share lines;
  Index holders = 1;
};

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

/// The cells that a solve has written.
template <class Cell>
struct SolvedCells {
  Lines<Cell> cells;
  LineMap line_number;
  Index lines;
  LineEnds ends;
  Bounds bounds{};
  int components = 1;
  Index component_stride = 0;
};

/// Ends a solve, and so also clears its LineBits. Few threads share the lines, since nearly always
/// they have nothing to do.
template <class Cell>
struct SpoilLines {
  static constexpr Index most_threads = 1 << 15;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    if (faults.head->has_bits == 0) return;
    for (Index line = thread; line < solved.lines; line += most_threads) {
      const Index number = solved.line_number(line);
      if (!faults.lines.fails_now(number)) continue;
      Kokkos::atomic_and(faults.lines.word_of(number),
                         ~(LineBits::both_of(number) & LineBits::in_solve));
      if (!faults.head->is_stopped) spoil(line);
    }
  }

  KOKKOS_FUNCTION void spoil(Index line) const {
    using Real = RealOf<Cell>;
    const bool fits = !solved.bounds.exist || Bounds::fit(solved.bounds.at(line), solved.ends);
    const RowRange rows =
        (fits ? solved.bounds.narrow(solved.ends, line) : solved.ends).rows_with(Part::centre);
    for (Index row = rows.begin; row < rows.end; ++row) {
      for (int p = 0; p < solved.components; ++p) {
        Cell& cell = solved.cells.at(line, row)[p * solved.component_stride];
        if (fits && !is_shared && size_bits(cell) <= infinite_size<Real>)
          set_flag(&faults.head->is_alone);
        // By its bits, since the user's file may be compiled with -ffast-math.
        for (int part = 0; part < (Complex<Cell> ? 2 : 1); ++part)
          reinterpret_cast<Real*>(&cell)[part] =
              Kokkos::bit_cast<Real>(opaque(~BitsOf<Real>{0} >> 1U));
      }
    }
  }

  FaultFlags faults;
  SolvedCells<Cell> solved;
  bool is_shared;  ///< whether all ranks have the same LineBits
};

/// For a solve that writes nothing.
struct ForgetSolve {
  KOKKOS_FUNCTION void operator()(Index word) const { lines.words[word] &= LineBits::since_check; }

  LineBits lines;
};

}  // namespace PascalTDMA::detail
