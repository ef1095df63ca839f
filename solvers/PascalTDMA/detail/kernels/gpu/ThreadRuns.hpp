#pragma once

// The Operations on a GPU: what one thread does with its run of rows, in registers.
//
// `load` starts the loads, and `for_each_word` names what they fill. `reduce` gives the run's
// Segment. `finish` fills x from the run's Ends, and tells whether all of it is finite.

#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/input/RowSystem.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class Cell, class Value>
KOKKOS_FORCEINLINE_FUNCTION void round_to_cell(const Value& value, Cell& cell, int k,
                                               Growth<RealOf<Cell>>& growth) {
  cell = convert<Cell>(value);
  // Anything that is not finite spreads to the first row, except an overflow in this rounding.
  if (k == 0 || sizeof(Cell) < sizeof(Value)) growth.require_finite(cell);
}

/// No other row of a run has been changed by its last.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION void pin_last_row(Segment<Coef, Value>& run) {
  run.last = in_algebra<Value, Coef>({Coef(0), Coef(1), Coef(0), Unknown<Value>(0)});
}

/// Each row gives way to its pivot row.
template <class System, int Length>
struct EliminateRun {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;

  /// A callable reads its fields well only if neighbouring threads take neighbouring rows.
  static constexpr bool loads_in_turn =
      System::Matrix::has_callable || is_computed<typename System::Rhs>;

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch(const System& system, Index line,
                                                   const Run& run) {
    system.matrix.lower.prefetch(line, run);
    system.matrix.diagonal.prefetch(line, run);
    system.matrix.upper.prefetch(line, run);
    system.rhs.prefetch(line, run);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    system.load(line, run, rows);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_word(const Visit& visit) {
    visit([](EliminateRun& own, int k) -> auto& { return own.rows[k].a; });
    visit([](EliminateRun& own, int k) -> auto& { return own.rows[k].b; });
    visit([](EliminateRun& own, int k) -> auto& { return own.rows[k].c; });
    visit([](EliminateRun& own, int k) -> auto& { return own.rows[k].d; });
  }

  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> reduce(const System& system, Index line,
                                                          const Run& run,
                                                          RunGrowth<RealOf<Value>>& growth) {
    const auto terms = system.matrix.template terms<Coef>(line, run);
    Segment<Coef, Value> segment = as_segment(completed(terms, 0));
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) {
      if (!run.has(k)) break;
      [[maybe_unused]] const PivotRow<Coef, Value> pivot =
          merge(segment, completed(terms, k), growth);
      growth.end_row();
      if constexpr (!is_extended<System>)
        rows[k - 1] = {pivot.a, rows[k - 1].b, pivot.c, without_sum(pivot.d)};
    }
    if (terms.pins_last) pin_last_row(segment);
    return segment;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& system, Index line, const Run& run,
                                          const Ends<Value>& ends) {
    OpenPivot pivots[Length - 1];
    recall_pivots(system, line, run, ends.before, pivots);
    Growth<RealOf<Cell>> growth;
    Unknown<Value> after = ends.last;
    round_to_cell(after, x[Length - 1], Length - 1, growth);
    PASCALTDMA_UNROLL
    for (int k = Length - 2; k >= 0; --k) {
      if (run.has(k + 1)) after = back_substitute(pivots[k], after);
      round_to_cell(after, x[k], k, growth);
    }
    return growth.is_finite();
  }

  typename System::Element rows[Length];
  Cell x[Length];

 private:
  using OpenPivot = PivotRow<Coef, Unknown<Value>>;

  template <class Terms>
  KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> completed(const Terms& terms, int k) const {
    return complete<Value>(rows[k], terms.shift, terms.early_role(k));
  }

  /// With x_before put in, so that a pivot row is only c and d. Pivot rows in double would not fit
  /// where rows of floats do, so extended precision eliminates again.
  KOKKOS_FORCEINLINE_FUNCTION void recall_pivots(const System& system, Index line, const Run& run,
                                                 const Unknown<Value>& before,
                                                 OpenPivot (&pivots)[Length - 1]) {
    if constexpr (is_extended<System>) {
      const auto terms = system.matrix.template terms<Coef>(line, run);
      PivotRow<Coef, Value> previous{Coef(0), Coef(0), as_rhs<Value>(before)};
      PASCALTDMA_UNROLL
      for (int k = 0; k < Length - 1; ++k) {
        hide_value<float>(rows[k]);
        previous = divide_by_pivot(eliminate_before(completed(terms, k), previous));
        pivots[k] = {Coef(0), previous.c, without_sum(previous.d)};
      }
    } else {
      PASCALTDMA_UNROLL
      for (int k = 0; k < Length - 1; ++k) {
        pivots[k] = {Coef(0), rows[k].c, rows[k].d - rows[k].a * before};
      }
    }
  }
};

/// Gives registers a value before only some paths set them, which would reserve them through the
/// whole kernel. A zero that the compiler knows of would be set again on every such path.
template <class T, int Count>
KOKKOS_FORCEINLINE_FUNCTION void reserve(T (&registers)[Count]) {
  PASCALTDMA_UNROLL
  for (int k = 0; k < Count; ++k) hide_value<RealOf<T>>(registers[k] = T(0));
}

/// Calls visit(k) on the rows of a run that has Length at most, and on a few after its end. The
/// branch every few rows keeps the compiler from starting all loads of the table at once, which
/// would spill.
template <int Length, bool Backwards = false, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_table_row(const Run& run, const Visit& visit) {
  constexpr int together = 4;
  PASCALTDMA_UNROLL
  for (int done = 0; done < Length; done += together) {
    if (!run.has(Backwards ? Length - together - done : done)) continue;
    PASCALTDMA_UNROLL
    for (int k = done; k < done + together; ++k) visit(Backwards ? Length - 1 - k : k);
  }
}

/// What the Operations on a RowTable have in common: only the right-hand side comes from memory.
template <class System, int Length>
struct TableRun {
  using Cell = typename System::Cell;

  static constexpr bool loads_in_turn = true;

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch(const System& system, Index line,
                                                   const Run& run) {
    system.rhs.prefetch(line, run);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    system.rhs.template read<Length>(line, run, [&](int k, const Cell& d) { x[k] = d; });
    if constexpr (is_extended<System>) reserve(wide);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_word(const Visit& visit) {
    visit([](TableRun& own, int k) -> auto& { return own.x[k]; });
  }

  /// The d of a pivot row. Where it can, it takes the place of the right-hand side, and then gives
  /// that to the solution.
  KOKKOS_FORCEINLINE_FUNCTION typename System::Value& y(int k) {
    if constexpr (is_extended<System>) {
      return wide[k];
    } else {
      return x[k];
    }
  }

  Cell x[Length];
  typename System::Value wide[is_extended<System> ? Length : 1];
};

template <class System, int Length>
struct SubstituteRun : TableRun<System, Length> {
  using Coef = typename System::Coef;
  using Value = typename System::Value;

  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> reduce(const System& system, Index line,
                                                          const Run& run,
                                                          RunGrowth<RealOf<Value>>& growth) {
    const auto words = system.table.template run<table_block>(run.first / Length);
    const bool pinned = system.matrix.template terms<Coef>(line, run).pins_first;
    SegmentRhs<Value> rhs{};
    RunGrowth<RealOf<Value>> of_rhs;
    for_each_table_row<Length>(run, [&](int k) {
      const ForwardFactors<Coef> factors = words.forward(k);
      if (run.has(k))
        substitute_forward(rhs, factors, complete_rhs<Value>(this->x[k], k == 0 && pinned));
      this->y(k) = rhs.last;
      of_rhs.require_finite(rhs.last);
      of_rhs.end_row();
    });
    const RunSummary<Coef> matrix = system.table.summaries[run.first / Length];
    growth = matrix.growth.is_reliable() ? of_rhs : matrix.growth;
    return with_rhs(matrix.segment, rhs);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& system, Index /*line*/, const Run& run,
                                          const Ends<Value>& ends) {
    const auto words = system.table.template run<table_block>(run.first / Length);
    Growth<RealOf<typename System::Cell>> growth;
    Value after = ends.last;
    for_each_table_row<Length, true>(run, [&](int k) {
      const auto [a, c] = words.backward(k);
      if (run.has(k + 1))
        after = back_substitute(PivotRow<Coef, Value>{a, c, this->y(k)}, ends.before, after);
      round_to_cell(after, this->x[k], k, growth);
    });
    return growth.is_finite();
  }
};

/// Keeps only the inverse and the d of each pivot row. Its a and c follow again from the table.
template <class System, int Length>
struct ShiftedRun : TableRun<System, Length> {
  using Coef = typename System::Coef;
  using Value = typename System::Value;

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    TableRun<System, Length>::load(system, line, run);
    reserve(inverses);
  }

  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> reduce(const System& system, Index line,
                                                          const Run& run,
                                                          RunGrowth<RealOf<Value>>& growth) {
    const auto words = system.table.template run<table_block>(run.first / Length);
    const auto terms = system.matrix.template terms<Coef>(line, run);
    const Coef shift = terms.shift;
    const RowRole<> first{.pinned = terms.pins_first};
    Segment<Coef, Value> segment =
        as_segment(complete<Value>(words.row(0, this->x[0]), shift, first));
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) {
      if (!run.has(k)) break;
      inverses[k - 1] = reciprocal(segment.last.b);
      this->y(k - 1) =
          merge(segment, complete<Value>(words.row(k, this->x[k]), shift, RowRole<>{}), growth).d;
      growth.end_row();
    }
    if (terms.pins_last) pin_last_row(segment);
    return segment;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& system, Index line, const Run& run,
                                          const Ends<Value>& ends) {
    const auto words = system.table.template run<table_block>(run.first / Length);
    const RowRole<> first{.pinned = system.matrix.template terms<Coef>(line, run).pins_first};
    Coef a(-1);
    for_each_table_row<Length>(run, [&](int k) {
      if (k == Length - 1) return;
      const auto row = complete<Coef>(words.row(k, Coef(0)), Coef(0), k == 0 ? first : RowRole<>{});
      a = inverses[k] * (-row.a * a);
      this->y(k) -= a * ends.before;
      inverses[k] = inverses[k] * row.c;
    });
    Growth<RealOf<typename System::Cell>> growth;
    Value after = ends.last;
    round_to_cell(after, this->x[Length - 1], Length - 1, growth);
    PASCALTDMA_UNROLL
    for (int k = Length - 2; k >= 0; --k) {
      const PivotRow<Coef, Value> pivot{Coef(0), inverses[k], this->y(k)};
      if (run.has(k + 1)) after = back_substitute(pivot, after);
      round_to_cell(after, this->x[k], k, growth);
    }
    return growth.is_finite();
  }

  Coef inverses[Length - 1];
};

/// The Segments of a ReducedSystem. Each gives way to its pivot row, and `finish` stores the Ends.
template <class System, int Length>
struct MergeRun {
  using Coef = typename System::Coef;
  using Value = typename System::Value;

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Length; ++k) {
      segments[k] = run.has(k) ? system.segment(line, run.first + k) : typename System::Element{};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> reduce(const System& /*system*/, Index /*line*/,
                                                          const Run& run,
                                                          RunGrowth<RealOf<Value>>& growth) {
    Segment<Coef, Value> merged = as_segment(segments[0]);
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) {
      if (run.has(k)) segments[k].first = merge(merged, segments[k], growth);
    }
    return merged;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& system, Index line, const Run& run,
                                          const Ends<Value>& ends) {
    Unknown<Value> last = ends.last;
    PASCALTDMA_UNROLL
    for (int k = Length - 1; k > 0; --k) {
      if (!run.has(k)) continue;
      const Unknown<Value> before = back_substitute(segments[k].first, ends.before, last);
      *system.ends.at(line, run.first + k) = {before, last};
      last = before;
    }
    *system.ends.at(line, run.first) = {ends.before, last};
    return is_finite(last);
  }

  typename System::Element segments[Length];
};

template <Operation Which, class System, int Length>
using ThreadRun = std::conditional_t<
    Which == Operation::eliminate, EliminateRun<System, Length>,
    std::conditional_t<Which == Operation::substitute, SubstituteRun<System, Length>,
                       std::conditional_t<Which == Operation::merge, MergeRun<System, Length>,
                                          ShiftedRun<System, Length>>>>;

}  // namespace PascalTDMA::detail
