#pragma once

// The source of a matrix's rows. Loading a row is apart from completing it, so that a kernel can
// have many loads in flight. `complete` is the one place of shift, pin and open ends.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/input/HostArray.hpp>
#include <PascalTDMA/detail/kernels/gpu/Teams.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace PascalTDMA::detail {

/// What the ends of a line do to a row. `Mask` is a bool, or one for each SIMD lane.
template <class Mask = bool>
struct RowRole {
  bool ignores_lower = false;
  bool ignores_upper = false;
  Mask pinned{};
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
  return {convert<Coef>(select(role.pinned, zero, select(role.ignores_lower, zero, row.a))),
          convert<Coef>(select(role.pinned, Entry(1), row.b)) + select(role.pinned, Coef(0), shift),
          convert<Coef>(select(role.pinned, zero, select(role.ignores_upper, zero, row.c))),
          complete_rhs<Value>(row.d, role.pinned)};
}

/// The rows of this rank at which whole lines start and end.
struct LineEnds {
  static constexpr Index no_row = -1;

  Index first = no_row;
  Index without_lower = no_row;
  Index without_upper = no_row;

  static LineEnds of(Index rows, bool cyclic, bool starts_lines = true, bool ends_lines = true) {
    return {starts_lines ? 0 : no_row, starts_lines && !cyclic ? 0 : no_row,
            ends_lines && !cyclic ? rows - 1 : no_row};
  }
};

/// This rank's rows of the user's matrix.
template <class EntryType, class Lower, class Diagonal = Lower, class Upper = Lower,
          class Shift = Lower>
struct RowMatrix {
  using Entry = EntryType;
  static constexpr bool has_callable =
      is_computed<Lower> || is_computed<Diagonal> || is_computed<Upper>;

  Lower lower;
  Diagonal diagonal;
  Upper upper;
  Shift shift;
  Stored<bool> pinned;
  LineEnds ends;

  /// What `completed` needs to know of a run.
  template <class Coef>
  struct RunTerms {
    Coef shift;
    bool ignores_lower, pinned;  ///< of its first row
    int without_upper;           ///< the k of the row that ignores its upper, if it has that
  };

  /// Starts the loads of a run and uses none of them.
  template <int Most, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, const Run& run,
                                        Row<Entry, Cell> (&rows)[Most]) const {
    lower.template read<Most>(line, run, [&](int k, const auto& a) { rows[k].a = a; });
    diagonal.template read<Most>(line, run, [&](int k, const auto& b) { rows[k].b = b; });
    upper.template read<Most>(line, run, [&](int k, const auto& c) { rows[k].c = c; });
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_pinned(Index line, Index row) const {
    return row == ends.first && pinned.at(line, 0);
  }

  /// For a run of consecutive rows, of which there is at least one.
  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION RunTerms<Coef> terms(Index line, const Run& run) const {
    const bool ends_open = run.first + run.count - 1 == ends.without_upper;
    return {convert<Coef>(shift.at(line, 0)), run.first == ends.without_lower,
            is_pinned(line, run.first), ends_open ? run.count - 1 : -1};
  }

  template <class Value, class Coef, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static Row<Coef, Value> completed(const RunTerms<Coef>& terms, int k,
                                                                const Row<Entry, Cell>& row) {
    return complete<Value>(
        row, terms.shift,
        RowRole<>{k == 0 && terms.ignores_lower, k == terms.without_upper, k == 0 && terms.pinned});
  }

  /// Loads and completes, for kernels that need not keep the two apart.
  template <int Most, class Coef>
  KOKKOS_FORCEINLINE_FUNCTION void read(Index line, const Run& run,
                                        Row<Coef, Coef> (&rows)[Most]) const {
    Row<Entry, Entry> loaded[Most] = {};
    load(line, run, loaded);
    const RunTerms<Coef> own = terms<Coef>(line, run);
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k) rows[k] = completed<Coef>(own, k, loaded[k]);
  }
};

/// The matrix for which the library holds compiled kernels: numbers and Views, and on a CPU
/// callables too.
template <class Exec, class Entry>
using UniformMatrix =
    RowMatrix<Entry, std::conditional_t<Teams<Exec>::exist, Stored<Entry>, HostArray<Entry>>>;

}  // namespace PascalTDMA::detail
