#pragma once

// One of BlockTeams sweeps a chunk of a line, with blocks of any size and scalar. Its elements are
// rows, or the Segments of a reduced system.

#include "kernels/blocks/BlockSystem.hpp"
#include "kernels/blocks/SegmentInMemory.hpp"

namespace PascalTDMA::detail {

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): offsets within a block are
// small, and a GPU multiplies ints faster

/// Where first.a, first.c, last.a, last.c and last.b start in their rows.
KOKKOS_FORCEINLINE_FUNCTION int start_of_coupling(int part, int m) {
  if (part == 0) return m + 1;
  if (part == 2) return 2 * m + 1;
  return part == 3 ? m : 0;
}

/// Calls visit(a word of a record, the same word of a Segment as BlockWords lays it out).
template <class T, class Team, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_record_word(Team& team, int m, const Records& records,
                                                      Index line, Index row, T* first, T* last,
                                                      const Visit& visit) {
  T* const matrix =
      records.couplings.data != nullptr ? records.couplings_at<T>(line, row) : nullptr;
  T* const d = records.rhs_at<T>(line, row);
  team.step([&](const auto& columns) {
    for (int column = columns.thread; column < 5 * m; column += columns.threads) {
      const int part = column / m;
      const int q = column - part * m;
      const int place = start_of_coupling(part, m) + q;
      for (int p = 0; p < m && matrix != nullptr; ++p)
        visit(matrix[(part * m + p) * m + q],
              part < 2 ? first[p * (2 * m + 1) + place] : last[p * (3 * m + 1) + place]);
      if (part == 0) visit(d[q], first[q * (2 * m + 1) + m]);
      if (part == 1) visit(d[m + q], last[q * (3 * m + 1) + 2 * m]);
    }
  });
}

template <class Cell, class T>
struct BlockRowSource {
  static constexpr bool has_segments = false;

  /// As [b c d a].
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void load(Team& team, int m, Index line, Index row, T* /*first*/,
                                        T* last) const {
    team.step([&](const auto& columns) {
      for (int column = columns.thread; column < 3 * m + 1; column += columns.threads) {
        const int which = column <= 2 * m ? system.diagonal + column / m : system.lower;
        const int q = column > 2 * m ? column - 2 * m - 1 : column % m;
        const Operand& operand = system.operands[which];
        const Cell* const cells = system.cells(which, line, row);
        for (int p = 0; p < m; ++p) {
          last[p * (3 * m + 1) + column] =
              cells == nullptr
                  ? T(0)
                  : convert<T>(cells[p * operand.equation_stride + q * operand.unknown_stride]);
        }
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Pass& pass, int /*m*/, Index line, const Run& run,
                                         int k, int p, const T& x, const T& /*before*/) const {
    const auto cell = convert<Cell>(x);
    if (!is_finite(cell)) pass.faults.report_unwritten(line, true);
    system.store(line, run.row(k), p, cell);
  }

  BlockSystem<Cell> system;
};

template <class T>
struct BlockSegmentSource {
  static constexpr bool has_segments = true;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void load(Team& team, int m, Index line, Index row, T* first,
                                        T* last) const {
    for_each_record_word(team, m, records, line, row, first, last,
                         [](const T& stored, T& own) { own = stored; });
  }

  /// A Segment's last unknown is the one before the next.
  KOKKOS_FORCEINLINE_FUNCTION void store(const Pass& /*pass*/, int m, Index line, const Run& run,
                                         int k, int p, const T& x, const T& before) const {
    const auto ends = [&](int of) {
      return reinterpret_cast<T*>(records.ends.at(line, run.row(of)));
    };
    ends(k)[m + p] = x;
    if (run.has(k + 1)) ends(k + 1)[p] = x;
    if (k == 0) ends(0)[p] = before;
  }

  Records records;
};

template <class T, class Source>
struct AnyBlockSweep {
  KOKKOS_FORCEINLINE_FUNCTION static FaultPlace place_of(Index row) {
    return Source::has_segments ? FaultPlace() : FaultPlace{row, FaultPlace::in_run};
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, Index item, T* work, T* kept) const {
    const Index chunk = item / pass.lines.count;
    const Index line = pass.lines.first + item - chunk * pass.lines.count;
    if (pass.is_stopped() || pass.is_done(line, chunk)) return;
    const Run run{chunk * chunk_rows,
                  static_cast<int>(Kokkos::min(chunk_rows, pass.rows.count - chunk * chunk_rows))};
    const BlockWords words(m, Source::has_segments);
    T* const ends = work + words.unknowns;
    const Index kept_words = Index{m} * (is_bordered ? 2 * m + 1 : m + 1);
    const SegmentInMemory<T, Team> segment(team, m, is_bordered, work, work + words.product,
                                           pass.faults, line);

    source.load(team, m, line, run.first, work, work + words.last);
    if (!Source::has_segments) segment.start();
    for (int k = 1; k < run.count; ++k) {
      source.load(team, m, line, run.row(k), work + words.next_first, work + words.next_last);
      if (Source::has_segments) segment.eliminate_after(work + words.next_first);
      segment.merge(work + words.next_last,
                    pass.writes_solution() ? kept + (k - 1) * kept_words : nullptr,
                    place_of(run.row(k - 1)), pass.step != Step::reconstruct);
    }

    if (pass.closes_lines()) {
      segment.close(pass.cyclic, ends, {run.row(run.count - 1), FaultPlace::at_close});
    } else if (pass.step == Step::reduce) {
      poison_if_flagged(team, line, work + words.last + 2 * m, 3 * m + 1);
      for_each_record_word(team, m, pass.reduced, line, chunk, work, work + words.last,
                           [](T& stored, const T& own) { stored = own; });
    } else {
      copy(team, reinterpret_cast<const T*>(pass.reduced.ends.at(line, chunk)), 2 * m, ends);
    }

    if (!pass.writes_solution()) return;
    poison_if_flagged(team, line, ends + m, 1);
    if (!Source::has_segments && !is_finite(ends[m])) {
      // All threads must have read that word before the next chunk overwrites it.
      return team.step([&](const auto& /*columns*/) { pass.faults.report_unwritten(line, false); });
    }

    // The two latest unknowns take turns after the one before the chunk.
    for (int k = run.count - 1; k >= 0; --k) {
      const int turn = (run.count - 1 - k) % 2;
      T* const own = ends + (1 + turn) * m;
      const T* const after = ends + (2 - turn) * m;
      // Together, a GPU's threads wait for memory only once.
      if (run.has(k + 1)) copy(team, kept + k * kept_words, kept_words, work + words.product);
      team.step([&](const auto& columns) {
        for (int p = columns.thread; p < m; p += columns.threads) {
          if (run.has(k + 1))
            own[p] = segment.back_substitute(work + words.product, p, ends, after);
          source.store(pass, m, line, run, k, p, own[p], ends[p]);
        }
      });
    }
  }

  Source source;
  Pass pass;
  Index chunk_rows;
  int m;
  bool is_bordered;

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void poison_if_flagged(Team& team, Index line, T* column,
                                                     int stride) const {
    team.step([&](const auto& columns) {
      if (columns.thread > 0 || !pass.faults.is_flagged(line)) return;
      for (int p = 0; p < m; ++p) make_nan(column[p * stride]);
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void copy(Team& team, const T* from, Index count, T* to) {
    team.step([&](const auto& columns) {
      columns.each(0, static_cast<int>(count), [&](int k) { to[k] = from[k]; });
    });
  }
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

template <class Exec, class T, class Source>
void sweep_any_blocks(const Launch& launch, const Source& source) {
  const KernelChoice& choice = launch.choice;
  run_block_teams<Exec, T>(
      launch, AnyBlockSweep<T, Source>{source, launch.pass, choice.chunk_rows,
                                       choice.problem.type.size(), choice.is_bordered()});
}

}  // namespace PascalTDMA::detail
