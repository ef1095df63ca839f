#pragma once

// The Operations on a GPU: what one thread does with its run of rows, in registers.
//
// `load` starts the loads, and `for_each_word` names what they fill. `reduce` gives the run's
// Segment. `finish` fills x from the run's Ends, and tells whether all of it is finite.

#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
#include <PascalTDMA/detail/kernels/gpu/RunSteps.hpp>
#include <PascalTDMA/detail/kernels/gpu/TableRuns.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// Each row gives way to its pivot row.
template <class System, int Length>
struct EliminateRun {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;

  /// A callable reads its fields well only if neighbouring threads take neighbouring rows.
  static constexpr bool loads_in_turn = System::has_callable;

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch(const System& system, Index line,
                                                   const Run& run) {
    system.matrix.prefetch(line, run);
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
    solved = terms.solved;
    Segment<Coef, Value> segment = as_segment(completed(terms, 0));
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) {
      if (!run.has(k)) break;
      [[maybe_unused]] const PivotRow<Coef, Value> pivot =
          merge(segment, completed(terms, k), growth);
      growth.end_row(k - 1);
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
  decltype(System::Matrix::template RunTerms<Coef>::solved) solved;

 private:
  using OpenPivot = PivotRow<Coef, Unknown<Value>>;

  template <class Terms>
  KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> completed(const Terms& terms, int k) const {
    return complete<Value>(rows[k], terms.shift, terms.role(k));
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

/// The Segments of a ReducedSystem. Each gives way to its pivot row, and `finish` stores the Ends.
template <class System, int Length>
struct MergeRun {
  using Coef = typename System::Coef;
  using Value = typename System::Value;

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Length; ++k) {
      segments[k] = run.has(k) ? system.template segment<Coef, Value>(line, run.first + k)
                               : PackedSegment<Coef, Value>{};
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
      system.template ends_at<Value>(line, run.first + k) = {before, last};
      last = before;
    }
    system.template ends_at<Value>(line, run.first) = {ends.before, last};
    return is_finite(last);
  }

  PackedSegment<Coef, Value> segments[Length];
};

template <Operation Which, class System, int Length, TableScratch Scratch>
struct ThreadRunOf {
  using type = std::conditional_t<
      Which == Operation::eliminate, EliminateRun<System, Length>,
      std::conditional_t<Which == Operation::substitute, SubstituteRun<System, Length, Scratch>,
                         std::conditional_t<Which == Operation::merge, MergeRun<System, Length>,
                                            ShiftedRun<System, Length, Scratch>>>>;
};

}  // namespace PascalTDMA::detail
