#pragma once

// The source of a matrix's rows. Loading a row is apart from completing it, so that a kernel can
// have many loads in flight.

#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/input/Completion.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

struct AllRows {
  KOKKOS_FORCEINLINE_FUNCTION static constexpr bool has(int /*k*/) { return true; }
};

/// Which ends of its line a run has.
struct RunEnds {
  bool starts_open, stops_open, pins_first, pins_last;
};

/// The shifts, pins and ends of a band's lines.
template <class Shift>
struct LineTerms {
  Shift shift;
  LineEnds ends;
  Stored<Mark> pinned;
  bool pins_zero_shift;

  /// What a run's first row must wait for.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_terms(Index line) const {
    shift.prefetch(line, {0, 1});
    pinned.prefetch(line, {0, 1});
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_pinned(Index line) const {
    return pins_zero_shift ? size_is_zero(shift.at(line, 0)) : pinned.at(line, 0) != 0;
  }

  /// For a run of consecutive rows, of which there is at least one.
  KOKKOS_FORCEINLINE_FUNCTION RunEnds ends_of_run(Index line, const Run& run) const {
    const bool starts = run.first == ends.line.begin;
    const bool stops = run.first + run.count == ends.line.end;
    const bool pins = (ends.pins_last ? stops : starts) && is_pinned(line);
    return {starts && ends.is_open, stops && ends.is_open, pins && !ends.pins_last,
            pins && ends.pins_last};
  }
};

/// This rank's rows of three diagonals.
template <class EntryType, class Lower, class Diagonal = Lower, class Upper = Lower,
          class Shift = Lower>
struct RowMatrix : LineTerms<Shift> {
  using Entry = EntryType;
  static constexpr bool has_callable =
      is_computed<Lower> || is_computed<Diagonal> || is_computed<Upper>;

  Lower lower;
  Diagonal diagonal;
  Upper upper;

  /// What `complete` needs to know of a run. A k that the run does not have stands for none.
  template <class Coef>
  struct RunTerms {
    Coef shift;
    bool ignores_lower, pins_first, pins_last;
    int without_upper;
    AllRows solved{};

    /// Without `pins_last`. A GPU thread does not know that row's k when it is compiled, and saves
    /// a choice in every row by pinning it afterwards.
    KOKKOS_FORCEINLINE_FUNCTION RowRole<> role(int k) const {
      return {{k == 0 && ignores_lower}, {k == without_upper}, k == 0 && pins_first};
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

  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION RunTerms<Coef> terms(Index line, const Run& run) const {
    const RunEnds own = this->ends_of_run(line, run);
    return {convert<Coef>(this->shift.at(line, 0)), own.starts_open, own.pins_first, own.pins_last,
            own.stops_open ? run.count - 1 : -1};
  }

  KOKKOS_FORCEINLINE_FUNCTION static AllRows solved_in(Index /*line*/, const Run& /*run*/) {
    return {};
  }
};

}  // namespace PascalTDMA::detail
