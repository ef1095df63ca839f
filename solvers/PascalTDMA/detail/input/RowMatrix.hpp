#pragma once

// The source of a matrix's rows. Loading a row is apart from completing it, so that a kernel can
// have many loads in flight. `complete` is the one place of shift, pin and ends.

#include <PascalTDMA/detail/algebra/RowSums.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/input/LineEnds.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// What the ends of a line do to a row. `Mask` is a bool, or one for each SIMD lane.
template <class Mask = bool>
struct RowRole {
  Mask ignores_lower{};
  Mask ignores_upper{};
  Mask pinned{};  ///< it reads x = 0, and so does a row outside a ragged line
};

template <class Value, class Cell, class Mask>
KOKKOS_FORCEINLINE_FUNCTION Value complete_rhs(const Cell& d, const Mask& pinned) {
  return convert<Value>(select(pinned, Cell(0), d));
}

/// A loaded row as it is solved. Ignored entries may be signalling NaNs, so they go before any
/// arithmetic or conversion.
template <class Value, class Coef, class Entry, class Cell, class Mask>
KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> complete(const Row<Entry, Cell>& row,
                                                      const Coef& shift,
                                                      const RowRole<Mask>& role) {
  const Entry zero(0);
  return in_algebra<Value, Coef>(
      {convert<Coef>(select(role.pinned, zero, select(role.ignores_lower, zero, row.a))),
       convert<Coef>(select(role.pinned, Entry(1), row.b)) + select(role.pinned, Coef(0), shift),
       convert<Coef>(select(role.pinned, zero, select(role.ignores_upper, zero, row.c))),
       complete_rhs<Unknown<Value>>(row.d, role.pinned)});
}

struct AllRows {
  KOKKOS_FORCEINLINE_FUNCTION static constexpr bool has(int /*k*/) { return true; }
};

/// This rank's rows of three diagonals, with their shifts and pins.
template <class EntryType, class Lower, class Diagonal = Lower, class Upper = Lower,
          class Shift = Lower>
struct RowMatrix {
  using Entry = EntryType;
  using Plain = RowMatrix;
  static constexpr bool has_callable =
      is_computed<Lower> || is_computed<Diagonal> || is_computed<Upper>;

  Lower lower;
  Diagonal diagonal;
  Upper upper;
  Shift shift;
  LineEnds ends;
  Stored<Mark> pinned{};
  bool pins_zero_shift = false;

  /// What `complete` needs to know of a run. A k that the run does not have stands for none.
  template <class Coef>
  struct RunTerms {
    Coef shift;
    bool ignores_lower, pins_first, pins_last;
    int without_upper, last;
    AllRows solved{};

    KOKKOS_FORCEINLINE_FUNCTION RowRole<> role(int k) const {
      RowRole<> own = early_role(k);
      own.pinned = own.pinned || (pins_last && k == last);
      return own;
    }

    /// Without `pins_last`. A GPU thread does not know that row's k when it is compiled, and saves
    /// a choice in every row by pinning it afterwards.
    KOKKOS_FORCEINLINE_FUNCTION RowRole<> early_role(int k) const {
      return {k == 0 && ignores_lower, k == without_upper, k == 0 && pins_first};
    }
  };

  /// Starts the loads of a run and uses none of them.
  template <int Most, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, const Run& run,
                                        Row<Entry, Cell> (&rows)[Most]) const {
    lower.template read<Most>(line, run, [&](int k, const auto& a) { rows[k].a = a; });
    diagonal.template read<Most>(line, run, [&](int k, const auto& b) { rows[k].b = b; });
    upper.template read<Most>(line, run, [&](int k, const auto& c) { rows[k].c = c; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Index line, const Run& run) const {
    lower.prefetch(line, run);
    diagonal.prefetch(line, run);
    upper.prefetch(line, run);
  }

  /// What `terms` reads, which a run's first row must wait for.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_terms(Index line) const {
    shift.prefetch(line, {0, 1});
    pinned.prefetch(line, {0, 1});
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_pins() const {
    return pins_zero_shift || !pinned.is_number();
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_pinned(Index line) const {
    return pins_zero_shift ? size_is_zero(shift.at(line, 0)) : pinned.at(line, 0) != 0;
  }

  /// For a run of consecutive rows, of which there is at least one.
  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION RunTerms<Coef> terms(Index line, const Run& run) const {
    const bool starts = run.first == ends.line.begin;
    const bool stops = run.first + run.count == ends.line.end;
    const bool pins = (ends.pins_last ? stops : starts) && is_pinned(line);
    return {convert<Coef>(shift.at(line, 0)),
            starts && ends.is_open,
            pins && !ends.pins_last,
            pins && ends.pins_last,
            stops && ends.is_open ? run.count - 1 : -1,
            run.count - 1};
  }

  KOKKOS_FORCEINLINE_FUNCTION static AllRows solved_in(Index /*line*/, const Run& /*run*/) {
    return {};
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_adapted() { return false; }
};

/// Loads and completes, for kernels that need not keep the two apart. It forms a Diffusion's
/// diagonal.
template <int Most, class Matrix, class Coef>
PASCALTDMA_DEVICE_INLINE void read_rows(const Matrix& matrix, Index line, const Run& run,
                                        Row<Coef, Coef> (&rows)[Most]) {
  Row<typename Matrix::Entry, typename Matrix::Entry> loaded[Most] = {};
  matrix.load(line, run, loaded);
  const auto terms = matrix.template terms<Coef>(line, run);
  PASCALTDMA_UNROLL
  for (int k = 0; k < Most; ++k) {
    if (!run.has(k)) loaded[k] = {};
    rows[k] = complete<Coef>(loaded[k], terms.shift, terms.role(k));
    if constexpr (!std::is_same_v<Matrix, typename Matrix::Plain>) {
      const auto [a, b, c, d] = rows[k];
      if (matrix.is_diffusion) rows[k] = {-a, b + a + c, -c, d};
    }
  }
}

}  // namespace PascalTDMA::detail
