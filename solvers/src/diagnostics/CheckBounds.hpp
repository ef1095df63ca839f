#pragma once

#include <Kokkos_Core.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/input/LineEnds.hpp>
#include <cstdint>

namespace PascalTDMA::detail {

/// Flags the ragged lines whose bounds do not fit. With a `checksum` it adds a hash of all bounds
/// to that instead, by which the ranks see whether they have the same.
struct CheckBounds {
  /// So that few threads add to the one word.
  static constexpr int lines_per_thread = 64;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index first = are_apart ? thread : thread * lines_per_thread;
    const Index step = are_apart ? divide_up(lines, lines_per_thread) : 1;
    std::uint64_t sum = 0;
    for (Index k = 0, line = first; k < lines_per_thread && line < lines; ++k, line += step) {
      const RowRange given = bounds.at(line);
      if (checksum != nullptr) {
        sum += mix(mix(mix(0, faults.line_number(line)), given.begin), given.end);
      } else if (!Bounds::fit(given, ends)) {
        faults.flag(line, LineBits::failed, Fault::bad_bounds, {});
      }
    }
    if (checksum != nullptr) Kokkos::atomic_add(checksum, sum);
  }

  KOKKOS_FUNCTION static std::uint64_t mix(std::uint64_t hash, Index number) {
    hash = (hash + static_cast<std::uint64_t>(number) + 1) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29U;
  }

  Bounds bounds;
  LineEnds ends;
  Index lines;
  bool are_apart;  ///< a thread's lines, so that a GPU's loads coalesce
  FaultFlags faults;
  std::uint64_t* checksum;
};

}  // namespace PascalTDMA::detail
