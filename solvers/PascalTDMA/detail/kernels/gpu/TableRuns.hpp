#pragma once

// The Operations of ThreadRuns.hpp that read a RowTable. Only the right-hand side comes from
// memory.

#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
#include <PascalTDMA/detail/kernels/gpu/RunSteps.hpp>
#include <PascalTDMA/detail/kernels/gpu/StencilRun.hpp>
#include <PascalTDMA/detail/tuning/TeamBudget.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// Calls visit(k, rows) on the rows of a run that has Length at most, and on a few after its end.
/// `rows` tells whether the run has k and k + 1; away from its end that costs nothing. The branch
/// every few rows keeps the compiler from starting all loads of the table at once, which would
/// spill.
template <int Length, bool Backwards = false, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_table_row(const Run& run, const Visit& visit) {
  constexpr int together = 4;
  PASCALTDMA_UNROLL
  for (int done = 0; done < Length; done += together) {
    const int first = Backwards ? Length - together - done : done;
    const auto visit_group = [&](const auto& rows) {
      PASCALTDMA_UNROLL
      for (int k = done; k < done + together; ++k) visit(Backwards ? Length - 1 - k : k, rows);
    };
    if (first + together < Length && run.has(first + together)) {
      visit_group(AllRows());
    } else if (run.has(first)) {
      visit_group(run);
    }
  }
}

template <class System, int Length, TableScratch Scratch>
struct TableRun {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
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
  KOKKOS_FORCEINLINE_FUNCTION Value& y(int k) {
    if constexpr (is_extended<System>) {
      return wide[k];
    } else {
      return x[k];
    }
  }

  /// The lanes of a run copy its words together, since the rows in flight would push them out of
  /// the cache.
  KOKKOS_FORCEINLINE_FUNCTION void copy_table(const System& system, const Run& run, int lane,
                                              int lanes, Coef* to) {
    copy = to;
    if (!run.has(0)) return;
    const RunWords<Coef> from = system.table.from_row(run.first);
    constexpr int together = 4;
    PASCALTDMA_DO_NOT_UNROLL
    for (int first = lane; first < Length; first += together * lanes) {
      Coef words[together][Scratch.row_words] = {};
      const auto for_each_copied = [&](const auto& visit) {
        PASCALTDMA_UNROLL
        for (int turn = 0, k = first; turn < together && k < Length; ++turn, k += lanes) {
          PASCALTDMA_UNROLL
          for (int word = 0; word < Scratch.row_words; ++word) visit(words[turn][word], k, word);
        }
      };
      for_each_copied([&](Coef& held, int k, int word) {
        held = from.at(Kokkos::min(k, run.count - 1), word);
      });
      for_each_copied(
          [&](const Coef& held, int k, int word) { words_of(system, run).at(k, word) = held; });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION RunWords<Coef> words_of(const System& system, const Run& run) const {
    if constexpr (Scratch.row_words > 0) return {copy, 1, Scratch.row_words};
    return system.table.run(run.first / Length, runs_side_by_side<1>);
  }

  AllRows solved;
  Coef* copy;
  Cell x[Length];
  Value wide[is_extended<System> ? Length : 1];
};

template <class System, int Length, TableScratch Scratch>
struct SubstituteRun : TableRun<System, Length, Scratch> {
  using Coef = typename System::Coef;
  using Value = typename System::Value;

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    TableRun<System, Length, Scratch>::load(system, line, rows_of_field(system.stencil, run));
  }

  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> reduce(const System& system, Index line,
                                                          const Run& run,
                                                          RunGrowth<RealOf<Value>>& growth) {
    if constexpr (!System::has_callable)
      apply_stencil<0>(system.stencil, system.rhs, line, run, this->x);
    const auto words = this->words_of(system, run);
    const bool pinned = system.matrix.template terms<Coef>(line, run).pins_first;
    SegmentRhs<Value> rhs{};
    for_each_table_row<Length>(run, [&](int k, const auto& rows) {
      const ForwardFactors<Coef> factors = words.forward(k);
      if (rows.has(k))
        substitute_forward(rhs, factors, complete_rhs<Value>(this->x[k], k == 0 && pinned));
      this->y(k) = rhs.last;
    });
    const RunSummary<Coef> matrix = system.table.summaries[run.first / Length];
    if (!matrix.growth.is_reliable()) {
      growth = matrix.growth;
    } else if (!is_finite(rhs.last)) {
      // Whatever is not finite has spread to the last row. This finds where it began.
      PASCALTDMA_UNROLL
      for (int k = 0; k < Length; ++k) {
        growth.require_finite(this->y(k));
        growth.end_row(k);
      }
    }
    return with_rhs(matrix.segment, rhs);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& system, Index /*line*/, const Run& run,
                                          const Ends<Value>& ends) {
    const auto words = this->words_of(system, run);
    Growth<RealOf<typename System::Cell>> growth;
    Value after = ends.last;
    for_each_table_row<Length, true>(run, [&](int k, const auto& rows) {
      const auto [a, c] = words.backward(k);
      if (rows.has(k + 1))
        after = back_substitute(PivotRow<Coef, Value>{a, c, this->y(k)}, ends.before, after);
      round_to_cell(after, this->x[k], k, growth);
    });
    return growth.is_finite();
  }
};

/// Keeps only the inverse of each pivot. The pivot rows follow again from that and the table.
template <class System, int Length, TableScratch Scratch>
struct ShiftedRun : TableRun<System, Length, Scratch> {
  using Coef = typename System::Coef;
  using Value = typename System::Value;

  KOKKOS_FORCEINLINE_FUNCTION void load(const System& system, Index line, const Run& run) {
    TableRun<System, Length, Scratch>::load(system, line, run);
    shift = run.has(0) ? convert<Coef>(system.matrix.shift.at(line, 0)) : Coef(0);
    if constexpr (Scratch.row_words == 0) reserve(held_inverses);
  }

  /// After `copy_table`, which needs the same registers.
  KOKKOS_FORCEINLINE_FUNCTION void keep_inverses(Coef* place) {
    stored_inverses = place;
    reserve(held_inverses);
  }

  KOKKOS_FORCEINLINE_FUNCTION Segment<Coef, Value> reduce(const System& system, Index line,
                                                          const Run& run,
                                                          RunGrowth<RealOf<Value>>& growth) {
    const auto words = this->words_of(system, run);
    const auto terms = system.matrix.template terms<Coef>(line, run);
    const RowRole<> first{.pinned = terms.pins_first};
    Segment<Coef, Value> segment =
        as_segment(complete<Value>(words.row(0, this->x[0]), shift, first));
    PASCALTDMA_UNROLL
    for (int k = 1; k < Length; ++k) {
      if (!run.has(k)) break;
      const Coef of_pivot = inverse_pivot(segment.last);
      inverse(k - 1) = of_pivot;
      merge(segment, of_pivot, complete<Value>(words.row(k, this->x[k]), shift, RowRole<>{}),
            growth);
      growth.end_row(k - 1);
    }
    if (terms.pins_last) pin_last_row(segment);
    return segment;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool finish(const System& system, Index line, const Run& run,
                                          const Ends<Value>& ends) {
    const auto words = this->words_of(system, run);
    const RowRole<> first{.pinned = system.matrix.template terms<Coef>(line, run).pins_first};
    const auto row = [&](int k) {
      return complete<Value>(words.row(k, this->x[k]), Coef(0), k == 0 ? first : RowRole<>{});
    };
    Value y = ends.before;
    for_each_table_row<Length>(run, [&](int k, const auto& /*rows*/) {
      if (k + 1 < Length) this->y(k) = y = inverse(k) * (row(k).d - row(k).a * y);
    });
    Growth<RealOf<typename System::Cell>> growth;
    Value after = ends.last;
    for_each_table_row<Length, true>(run, [&](int k, const auto& rows) {
      if (k + 1 < Length) {
        const PivotRow<Coef, Value> pivot{Coef(0), inverse(k) * row(k).c, this->y(k)};
        if (rows.has(k + 1)) after = back_substitute(pivot, after);
      }
      round_to_cell(after, this->x[k], k, growth);
    });
    return growth.is_finite();
  }

  KOKKOS_FORCEINLINE_FUNCTION Coef& inverse(int k) {
    return k < Scratch.inverses ? stored_inverses[k] : held_inverses[k - Scratch.inverses];
  }

  Coef shift;
  Coef* stored_inverses;
  Coef held_inverses[Length - 1 - Scratch.inverses];
};

}  // namespace PascalTDMA::detail
