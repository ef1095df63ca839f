#pragma once

// Whole lines as band matrices of numbers, whatever their structure, and then their LU factors.

#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/numbers/ScalarType.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

namespace PascalTDMA::detail {

/// What is wrong with a line's matrix, and the first row that shows it.
struct FactorStatus {
  enum Kind { regular, singular, not_finite };

  Kind kind = regular;
  FaultPlace place;
  bool has_swaps = false;

  KOKKOS_FORCEINLINE_FUNCTION void note(Kind seen, const FaultPlace& where) {
    if (seen < kind || (seen == kind && where.depth >= place.depth)) return;
    kind = seen;
    place = where;
  }

  /// A row's own entries tell where a fault lies. A pivot does not, since swaps move rows.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void note_row(std::uint32_t size, bool is_zero, Index row) {
    if (size >= infinite_size<Real>) note(not_finite, {row, FaultPlace::in_run});
    if (is_zero) note(singular, {row, FaultPlace::in_run});
  }

  /// The pivots after a fault tell nothing more: a zero one makes them NaN.
  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION void note_pivot(const Coef& pivot) {
    if (kind != regular) return;
    if (!is_finite(pivot)) {
      note(not_finite, {});
    } else if (pivot == Coef(0)) {
      note(singular, {});
    }
  }

  /// Whether the matrix is regular; flags the line if not.
  KOKKOS_FORCEINLINE_FUNCTION bool admits(Index line, const FaultFlags& faults) const {
    if (kind != regular)
      faults.raise(line, kind == singular ? singular_fault : Fault::breakdown, place);
    return kind == regular;
  }
};

/// The diagonal of a pinned row. It stays the largest entry when rows are equilibrated, and so is
/// the first pivot.
template <class Real>
inline constexpr Real pinned_diagonal = Kokkos::Experimental::finite_max_v<Real>;

/// A cyclic line takes rows from both ends in turn, which brings the corners next to the diagonal.
struct BandShape {
  Index rows = 0;
  bool cyclic = false;
  int reach = 1, block = 1;
  Index lanes = 1;  ///< the lines whose words lie side by side

  KOKKOS_FUNCTION Index size() const { return rows * block; }

  /// The diagonals on either side of the main one.
  KOKKOS_FUNCTION int width() const { return ((cyclic ? 2 : 1) * reach + 1) * block - 1; }

  /// The words of an equation, with those that row swaps fill in.
  KOKKOS_FUNCTION int height() const { return 3 * width() + 1; }

  /// Of a row's first unknown.
  KOKKOS_FUNCTION Index place(Index row) const {
    if (!cyclic) return row * block;
    if (row < 0 || row >= rows) row = (row + reach * rows) % rows;
    return Kokkos::min(2 * row, 2 * (rows - row) - 1) * block;
  }

  /// Room for `count` lines of `words` words each.
  Lines<std::byte> carve(Arena& arena, Index count, Index words, Index word_bytes) const {
    const Index together = count >= lanes ? lanes : 1;
    const LineMap map{
        .inner_stride = 1, .inner_lines = together, .middle_jump = together * (words - 1)};
    return {arena.take(round_up(count, together) * words * word_bytes), map, together};
  }
};

/// Its strides count words of T.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lines<T> words_of(const Lines<std::byte>& room) {
  return {reinterpret_cast<T*>(room.data), room.line_offset, room.row_stride};
}

struct Bands : BandShape {
  Bands() = default;

  Bands(const BandShape& shape, Index count, ScalarType coef, Arena& arena)
      : BandShape(shape),
        entries(carve(arena, count, size() * height(), coef.bytes())),
        swaps(carve(arena, count, size(), sizeof(int))),
        scales(carve(arena, count, size(), coef.real_bytes())),
        statuses(reinterpret_cast<FactorStatus*>(arena.take(count * Index{sizeof(FactorStatus)}))) {
  }

  Lines<std::byte> entries{}, swaps{}, scales{};
  FactorStatus* statuses = nullptr;
};

}  // namespace PascalTDMA::detail
