#pragma once

#include "kernels/blocks/SegmentInMemory.hpp"
#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/structured/StructuredSystem.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// One of BlockTeams sweeps a chunk of a line, with blocks of any size and scalar.
template <class Cell, class T>
struct AnyBlockSweep {
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, Index item, T* work, T* kept) const {
    if (pass.is_stopped()) return;
    const int m = system.components;
    const Index chunk = item / pass.lines.count;
    const Index line = pass.lines.first + item - chunk * pass.lines.count;
    const Index first = chunk * chunk_rows;
    const Index count = Kokkos::min(chunk_rows, system.length - first);
    T* const next = work + pass.records.segment_words();
    T* const product = next + m * (3 * m + 1);
    T* const ends = product + m * (2 * m + 4);
    const Index kept_words = Index{m} * (is_bordered ? 2 * m + 1 : m + 1);

    const SegmentInMemory<T, Team> run(team, m, is_bordered, work, product, pass.faults, line);
    load(team, line, first, run.last_row());
    run.start();
    for (Index k = 1; k < count; ++k) {
      load(team, line, first + k, next);
      run.merge(next, pass.writes_solution() ? kept + (k - 1) * kept_words : nullptr,
                {first + k - 1, FaultPlace::in_run}, pass.step != Step::reconstruct);
    }
    if (pass.closes_lines()) {
      run.close(pass.cyclic, ends, {first + count - 1, FaultPlace::at_close});
    } else if (pass.step == Step::reduce) {
      copy(team, work, pass.records.segment_words(), pass.records.segment(line, chunk));
    } else {
      copy(team, pass.records.ends_of(line, chunk), 2 * m, ends);
    }

    // The two latest unknowns take turns after `before`.
    for (Index k = count - 1; k >= 0 && pass.writes_solution(); --k) {
      const Index turn = (count - 1 - k) % 2;
      T* const own = ends + (1 + turn) * m;
      const T* const after = ends + (2 - turn) * m;
      // Together, a GPU's threads wait for memory only once.
      if (k + 1 < count) copy(team, kept + k * kept_words, kept_words, product);
      team.step([&](const auto& columns) {
        for (int p = columns.thread; p < m; p += columns.threads) {
          if (k + 1 < count) own[p] = run.back_substitute(product, p, ends, after);
          const auto cell = convert<Cell>(own[p]);
          pass.faults.require_finite(line, cell, {});
          system.store(line, first + k, p, cell);
        }
      });
    }
  }

  StructuredSystem<Cell> system;
  SegmentPass<T> pass;
  Index chunk_rows;
  bool is_bordered;

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void copy(Team& team, const T* from, Index count, T* to) {
    team.step([&](const auto& columns) {
      columns.each(0, static_cast<int>(count), [&](int k) { to[k] = from[k]; });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static int operand_of(int column, int m) {
    if (column < 2 * m) return column < m ? Operands::diagonal : Operands::upper;
    return column == 2 * m ? Operands::rhs : Operands::lower;
  }

  /// As [b c d a].
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void load(Team& team, Index line, Index row, T* to) const {
    const int m = system.components;
    team.step([&](const auto& columns) {
      for (int column = columns.thread; column < 3 * m + 1; column += columns.threads) {
        const int which = operand_of(column, m);
        const int q = column > 2 * m ? column - 2 * m - 1 : column % m;
        const Operand<Cell>& operand = system.operands[which];
        const bool is_zero =
            operand.is_number() ||
            (which != Operands::rhs && system.ignores(row, which - Operands::diagonal));
        const Cell* const cells = is_zero ? nullptr : operand.entry(0, q).cells.at(line, row);
        for (int p = 0; p < m; ++p)
          to[p * (3 * m + 1) + column] =
              is_zero ? T(0) : convert<T>(cells[p * operand.equation_stride]);
      }
    });
  }
};

}  // namespace PascalTDMA::detail
