#pragma once

// Where lines begin and end: all at the same rows, or each at its own.

#include <PascalTDMA/detail/array/Lines.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace PascalTDMA::detail {

/// From `begin` to `end - 1`.
struct RowRange {
  Index begin = 0, end = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool has(Index row) const { return row >= begin && row < end; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_empty() const { return begin >= end; }
};

struct LineEnds {
  Index rows = 0;  ///< of this rank
  RowRange line;   ///< counted from this rank's first row
  bool is_open = true;
  bool pins_last = false;

  static LineEnds of_whole(Index rows, bool cyclic) { return {rows, {0, rows}, !cyclic}; }

  KOKKOS_FORCEINLINE_FUNCTION Index pinned_row() const {
    return pins_last ? line.end - 1 : line.begin;
  }

  /// Whether the diagonal that is `offset` columns right of the main one leaves the line here.
  KOKKOS_FORCEINLINE_FUNCTION bool ignores(Index row, int offset) const {
    return is_open && !line.has(row + offset);
  }

  /// This rank's rows in which it does not.
  KOKKOS_FORCEINLINE_FUNCTION RowRange rows_reaching(int offset) const {
    return {Kokkos::max<Index>(line.begin - (is_open && offset < 0 ? offset : 0), 0),
            Kokkos::min<Index>(line.end - (is_open && offset > 0 ? offset : 0), rows)};
  }
};

/// A number, plus an integer of any type for each line if there are cells.
struct Bound {
  Lines<const std::byte> cells{};
  Index number = 0;
  int bytes = 0;
  bool is_signed = true;

  KOKKOS_FORCEINLINE_FUNCTION bool is_number() const { return cells.data == nullptr; }

  KOKKOS_FORCEINLINE_FUNCTION bool has_ints() const {
    return !is_number() && bytes == 4 && is_signed;
  }
  KOKKOS_FORCEINLINE_FUNCTION Index int_at(Index line) const {
    return number + *reinterpret_cast<const std::int32_t*>(cells.at(line, 0));
  }

  KOKKOS_FORCEINLINE_FUNCTION Index at(Index line, Index /*row*/ = 0) const {
    if (is_number()) return number;
    const std::byte* const cell = cells.at(line, 0);
    if (bytes == 4) return number + load<std::int32_t>(cell);
    if (bytes == 2) return number + load<std::int16_t>(cell);
    if (bytes == 1) return number + load<std::int8_t>(cell);
    // So far outside any line that the sum cannot overflow.
    return number + Kokkos::clamp<Index>(load<Index>(cell), -(Index{1} << 62), Index{1} << 62);
  }

 private:
  template <class Signed>
  KOKKOS_FORCEINLINE_FUNCTION Index load(const std::byte* cell) const {
    return is_signed
               ? static_cast<Index>(*reinterpret_cast<const Signed*>(cell))
               : static_cast<Index>(*reinterpret_cast<const std::make_unsigned_t<Signed>*>(cell));
  }
};

/// Those of `ragged`, which count the rows of whole lines.
struct Bounds {
  bool exist = false;
  Bound begin, end;

  KOKKOS_FORCEINLINE_FUNCTION RowRange at(Index line) const {
    // With no branch between them, a GPU waits for both loads at once.
    if (begin.has_ints() && end.has_ints()) return {begin.int_at(line), end.int_at(line)};
    return {begin.at(line), end.at(line)};
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool fit(const RowRange& given, const LineEnds& whole) {
    return given.begin >= 0 && given.begin <= given.end &&
           given.end <= whole.line.end - whole.line.begin;
  }

  /// A line whose bounds do not fit has no rows.
  KOKKOS_FORCEINLINE_FUNCTION LineEnds narrow(const LineEnds& whole, Index line) const {
    if (!exist) return whole;
    const RowRange given = at(line);
    const RowRange own = fit(given, whole) ? given : RowRange();
    return {whole.rows,
            {whole.line.begin + own.begin, whole.line.begin + own.end},
            true,
            whole.pins_last};
  }
};

/// The rows at which a callable may be called, where they are the same in all lines.
struct SameRows {
  SameRows(const LineEnds& ends, const Bounds& /*none*/, int offset, Index /*lines*/)
      : rows(ends.rows_reaching(offset)) {}

  static bool vary() { return false; }
  KOKKOS_FORCEINLINE_FUNCTION RowRange of(Index /*line*/) const { return rows; }

  RowRange rows;
};

/// The same where lines may be ragged.
struct RaggedRows {
  bool vary() const { return !bounds.begin.is_number() || !bounds.end.is_number(); }
  KOKKOS_FORCEINLINE_FUNCTION RowRange of(Index line) const {
    return bounds.narrow(ends, lines > 0 ? line % lines : line).rows_reaching(offset);
  }

  LineEnds ends;
  Bounds bounds;
  int offset;
  Index lines;  ///< only with blocks, whose entries count as further lines
};

}  // namespace PascalTDMA::detail
