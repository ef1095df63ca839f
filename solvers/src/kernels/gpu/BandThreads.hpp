#pragma once

#include "kernels/gpu/BandRuns.hpp"

namespace PascalTDMA::detail {

/// The GPU's kernel for a band of more than five diagonals that differs from line to line. The
/// Segments of a team would not fit in scratch. So a thread sweeps a chunk of a line, and keeps the
/// pivot rows in memory.
template <class T, int R, bool IsBordered>
struct BandThreads {
  KOKKOS_FUNCTION void operator()(Index worker) const {
    if (pass.is_stopped()) return;
    for (Index item = worker; item < pass.lines.count * chunks; item += workers) {
      const Index chunk = item / pass.lines.count;
      const Index line = pass.lines.first + item - chunk * pass.lines.count;
      const auto start_of = [&](Index of) {
        return cut_for_reach(Kokkos::min(of * chunk_rows, pass.rows.count), pass.rows.count, R);
      };
      const Run run{start_of(chunk), static_cast<int>(start_of(chunk + 1) - start_of(chunk))};
      const BlockEnds<T, R> ends = reduce(kept + worker, line, chunk, run);
      if (pass.writes_solution()) finish(kept + worker, line, run, ends);
    }
  }

  BandSystem<T, T, R> system;
  Pass pass;
  Index chunk_rows, chunks, workers;
  T* kept;  ///< [row][word][worker]

 private:
  using Pivot = std::conditional_t<IsBordered, BandPivot<T, R>, OpenBandPivot<T, R>>;

  KOKKOS_FORCEINLINE_FUNCTION BandRow<T, R> load(Index line, Index row) const {
    BandRow<T, R> own;
    PASCALTDMA_UNROLL
    for (int j = 0; j <= 2 * R; ++j) own.at[j] = system.diagonals[j].at(line, row);
    own.d = system.rhs.at(line, row);
    return own;
  }

  /// Calls visit(entry, its place in memory).
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_kept(T* own, int k, Pivot& pivot,
                                                 const Visit& visit) const {
    // NOLINTNEXTLINE(misc-const-correctness): one visit writes them
    T* const words = own + k * Index{sizeof(Pivot) / sizeof(T)} * workers;
    visit(pivot.d, words[0]);
    PASCALTDMA_UNROLL
    for (int q = 0; q < R; ++q) {
      visit(pivot.c[q], words[(1 + q) * workers]);
      if constexpr (IsBordered) visit(pivot.a[q], words[(1 + R + q) * workers]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION BlockEnds<T, R> reduce(T* own, Index line, Index chunk,
                                                     const Run& run) const {
    const LineEnds& ends = system.terms.ends;
    const T shift = system.terms.shift.at(line, 0);
    const bool is_pinned = system.terms.is_pinned(line);
    const auto completed = [&](const BandRow<T, R>& given, Index row) {
      RowRole<bool, R> role{.pinned = is_pinned && row == ends.pinned_row()};
      PASCALTDMA_UNROLL
      for (int j = 0; j < R; ++j) {
        role.ignores_lower[j] = ends.ignores(row, -1 - j);
        role.ignores_upper[j] = ends.ignores(row, 1 + j);
      }
      return complete(given, shift, role);
    };
    BandRow<T, R> first[R];
    PASCALTDMA_UNROLL
    for (int k = 0; k < R; ++k) first[k] = completed(load(line, run.row(k)), run.row(k));
    BlockSegment<T, R> segment = as_band_segment(first);
    RunGrowth<RealOf<T>> growth;
    // A row is loaded a step ahead.
    BandRow<T, R> next = load(line, run.row(Kokkos::min(R, run.count - 1)));
    PASCALTDMA_DO_NOT_UNROLL
    for (int k = R; k < run.count; ++k) {
      const BandRow<T, R> row = completed(next, run.row(k));
      next = load(line, run.row(Kokkos::min(k + 1, run.count - 1)));
      Pivot pivot;
      if constexpr (IsBordered) {
        pivot = merge(segment, row, growth);
      } else {
        pivot = extend_open(segment.last, row, growth);
      }
      growth.end_row(k - R);
      if (pass.writes_solution())
        for_each_kept(own, k - R, pivot, [](const T& entry, T& place) { place = entry; });
    }
    pass.judge(line, growth, {run.first + growth.reliable_rows, FaultPlace::in_run}, segment);
    return pass.conclude(line, chunk, segment, {run.row(run.count - 1), FaultPlace::at_close});
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(T* own, Index line, const Run& run,
                                          const BlockEnds<T, R>& ends) const {
    Column<T, R> x = ends.last;
    if (!is_finite(x)) return pass.faults.report_unwritten(line, false);
    const auto store = [&](int k, const T& value) {
      system.output.blend.store(value, *system.output.cells.at(line, run.row(k)));
    };
    PASCALTDMA_UNROLL
    for (int p = 0; p < R; ++p) store(run.count - R + p, x.at[p][0]);
    // Loads cannot pass stores, so those of some rows come first.
    constexpr int together = 4;
    for (int last = run.count - R - 1; last >= 0; last -= together) {
      Pivot pivots[together];
      PASCALTDMA_UNROLL
      for (int j = 0; j < together; ++j)
        for_each_kept(own, Kokkos::max(last - j, 0), pivots[j],
                      [](T& entry, const T& place) { entry = place; });
      PASCALTDMA_UNROLL
      for (int j = 0; j < together; ++j) {
        if (j > last) break;
        if constexpr (IsBordered) {
          x = back_substitute(pivots[j], ends.before, x);
        } else {
          x = back_substitute(pivots[j], x);
        }
        store(last - j, x.at[0][0]);
      }
    }
    // Anything that is not finite has spread to the first row.
    if (!is_finite(x)) pass.faults.report_unwritten(line, true);
  }
};

template <class Exec, class T, int R>
void run_band_threads(const Launch& launch, const BandSystem<T, T, R>& system) {
  const KernelChoice& choice = launch.choice;
  const Index workers = std::min<Index>(launch.pass.lines.count * choice.chunks, choice.workers);
  const auto run = [&]<bool IsBordered>() {
    for_each_index(launch.label(), launch.exec().as<typename Exec::execution_space>(), workers,
                   BandThreads<T, R, IsBordered>{
                       system, launch.pass, choice.chunk_rows, choice.chunks, workers,
                       reinterpret_cast<T*>(launch.resources.workspace.data)});
  };
  choice.is_bordered() ? run.template operator()<true>() : run.template operator()<false>();
}

}  // namespace PascalTDMA::detail
