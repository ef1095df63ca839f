#pragma once

#include "kernels/blocks/BlockSystem.hpp"
#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/kernels/LineSolver.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The GPU's kernel for small blocks. A thread sweeps a chunk of a line with its blocks in
/// registers, and keeps the pivot rows in memory. Whole, open lines need no x_before.
template <class T, int N, bool IsBordered>
struct BlockThreads {
  using Coef = Block<T, N>;
  using Value = Block<T, N, 1>;

  KOKKOS_FUNCTION void operator()(Index worker) const {
    if (pass.is_stopped()) return;
    for (Index item = worker; item < pass.lines.count * chunks; item += workers) {
      const Index chunk = item / pass.lines.count;
      const Index line = pass.lines.first + item - chunk * pass.lines.count;
      if (pass.is_done(line, chunk)) continue;
      const Index first = chunk * chunk_rows;
      const Run run{first, static_cast<int>(Kokkos::min(chunk_rows, pass.rows.count - first))};
      const BlockEnds<T, N> ends = reduce(worker, line, chunk, run);
      if (pass.writes_solution()) finish(worker, line, run, ends);
    }
  }

  BlockSystem<T> system;
  Pass pass;
  Index chunk_rows, chunks, workers;
  T* kept;  ///< [row][word][worker]

 private:
  static constexpr int kept_words = (IsBordered ? 2 : 1) * N * N + N;

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION Block<T, N, Columns> load(int which, Index line, Index row) const {
    const Operand& operand = system.operands[which];
    const T* const first = system.cells(which, line, row);
    Block<T, N, Columns> block(0);
    if (first == nullptr) return block;
    PASCALTDMA_UNROLL
    for (int k = 0; k < N * Columns; ++k) {
      block.at[k / Columns][k % Columns] =
          first[k / Columns * operand.equation_stride + k % Columns * operand.unknown_stride];
    }
    return block;
  }

  KOKKOS_FORCEINLINE_FUNCTION BlockRow<T, N> row_at(Index line, Index row) const {
    return {load<N>(system.lower, line, row), load<N>(system.diagonal, line, row),
            load<N>(system.upper, line, row), load<1>(system.rhs, line, row)};
  }

  /// Calls visit(entry, its place in memory).
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_kept(Index worker, int k, BlockPivot<T, N>& pivot,
                                                 const Visit& visit) const {
    T* word = kept + Index{k} * kept_words * workers + worker;
    const auto next = [&](T& entry) {
      visit(entry, *word);
      word += workers;
    };
    PASCALTDMA_UNROLL
    for (int p = 0; p < N; ++p) {
      next(pivot.d.at[p][0]);
      PASCALTDMA_UNROLL
      for (int q = 0; q < N; ++q) {
        next(pivot.c.at[p][q]);
        if (IsBordered) next(pivot.a.at[p][q]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION BlockEnds<T, N> reduce(Index worker, Index line, Index chunk,
                                                     const Run& run) const {
    BlockSegment<T, N> segment = as_segment(row_at(line, run.first));
    RunGrowth<T> growth;
    for (int k = 1; k < run.count; ++k) {
      // Early loads hide their latency, but from 4 x 4 on they would push a border out of
      // registers.
      constexpr bool loads_early = !IsBordered || N < 4;
      const BlockRow<T, N> early = loads_early ? row_at(line, run.first + k) : segment.last;
      BlockPivot<T, N> pivot = IsBordered
                                   ? make_pivot(segment.last, inverse_pivot(segment.last), growth)
                                   : make_open_pivot(segment.last, growth);

      if (IsBordered && pass.step != Step::reconstruct)
        segment.first = eliminate_after(segment.first, pivot);
      const T amplified =
          IsBordered ? amplification(pivot) + magnitude(segment.first.c) : magnitude(pivot.c);
      growth.end_row(k - 1);
      if (pass.writes_solution())
        for_each_kept(worker, k - 1, pivot, [](const T& entry, T& place) { place = entry; });
      segment.last = eliminate_before(loads_early ? early : row_at(line, run.first + k), pivot,
                                      amplified, growth);
    }
    pass.judge(line, growth, {run.first + growth.reliable_rows, FaultPlace::in_run}, segment);
    const FaultPlace place{run.first + run.count - 1, FaultPlace::at_close};
    if (IsBordered) return pass.conclude(line, chunk, segment, place);
    Growth<T> closing;
    BlockEnds<T, N> ends = close_line(segment, false, closing);
    if (pass.faults.report(line, closing, place)) make_nan(ends.last);
    return ends;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(Index worker, Index line, const Run& run,
                                          const BlockEnds<T, N>& ends) const {
    Value x = ends.last;
    if (!is_finite(x)) return pass.faults.report_unwritten(line, false);
    for (int k = run.count - 1; k >= 0; --k) {
      // Loaded before the stores, which it could not pass.
      BlockPivot<T, N> pivot;
      for_each_kept(worker, k > 0 ? k - 1 : 0, pivot,
                    [](T& entry, const T& place) { entry = place; });
      PASCALTDMA_UNROLL
      for (int p = 0; p < N; ++p) system.store(line, run.first + k, p, x.at[p][0]);
      if (k == 0) break;
      x = IsBordered ? back_substitute(pivot, ends.before, x) : back_substitute(pivot, x);
    }
    // Anything that is not finite has spread to the first row.
    if (!is_finite(x)) pass.faults.report_unwritten(line, true);
  }
};

template <class Exec, int N = 2, class T>
void run_block_threads(const Launch& launch, const BlockSystem<T>& system) {
  const KernelChoice& choice = launch.choice;
  if constexpr (N < largest_tuned_block) {
    if (choice.problem.type.block > N) return run_block_threads<Exec, N + 1>(launch, system);
  }
  const Index workers = std::min<Index>(launch.pass.lines.count * choice.chunks, choice.workers);
  const auto run = [&]<bool IsBordered>() {
    for_each_index(launch.label(), launch.exec().as<typename Exec::execution_space>(), workers,
                   BlockThreads<T, N, IsBordered>{
                       system, launch.pass, choice.chunk_rows, choice.chunks, workers,
                       reinterpret_cast<T*>(launch.resources.workspace.data)});
  };
  choice.is_bordered() ? run.template operator()<true>() : run.template operator()<false>();
}

}  // namespace PascalTDMA::detail
