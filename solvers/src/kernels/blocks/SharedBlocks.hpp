#pragma once

// The elimination of blocks that all lines share, as a Table holds it, and the sweep that applies
// it. Like the other quick kernels it has no row swaps, and defers what is hard.

#include "kernels/blocks/BlockSystem.hpp"
#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/kernels/LineSolver.hpp>

namespace PascalTDMA::detail {

/// Each row k has the pivot row x(k) + c x(k+1) + a x_before = y, where lu y = d - lower y(k-1).
/// The first row of its chunk then loses first_c y. Blocks lie row by row.
template <class T>
struct BlockTable {
  enum OfRow : int { lower, lu, c, a, first_c, blocks_of_row };
  /// A chunk starts with the five couplings of its record. `closing` is the lu of a cyclic line.
  enum OfChunk : int {
    chunk_first_a,
    chunk_first_c,
    last_a,
    last_c,
    last_b,
    closing,
    blocks_of_chunk
  };

  BlockTable(const Table& table, int size)
      : words(reinterpret_cast<T*>(table.words)),
        summaries(reinterpret_cast<T*>(table.summaries)),
        m(size) {}

  /// A chunk's blocks are followed by its hardness, and by room for the sizes of a diagonal.
  KOKKOS_FORCEINLINE_FUNCTION static Index chunk_words(Index m) {
    return blocks_of_chunk * m * m + 1 + m;
  }

  KOKKOS_FORCEINLINE_FUNCTION T* of_row(Index row, int which) const {
    return words + (row * blocks_of_row + which) * m * m;
  }
  KOKKOS_FORCEINLINE_FUNCTION T* of_chunk(Index chunk, int which) const {
    return summaries + chunk * chunk_words(m) + which * m * m;
  }
  KOKKOS_FORCEINLINE_FUNCTION T& hard(Index chunk) const {
    return *of_chunk(chunk, blocks_of_chunk);
  }
  KOKKOS_FORCEINLINE_FUNCTION T* sizes(Index chunk) const { return &hard(chunk) + 1; }

  T *words, *summaries;
  Index m;
};

/// A worker takes `Lanes` lines at a time: one on a GPU, and a few vectors on a CPU. The size of
/// the blocks is M, unless that is 0.
template <class T, int Lanes, int M>
class SharedBlockSweep {
  using Factors = BlockTable<T>;

 public:
  SharedBlockSweep(const LineSystem& system, const Table& table, const Pass& pass,
                   const KernelChoice& choice)
      : system_(system),
        table_(table, system.matrix.block),
        pass_(pass),
        chunk_rows_(choice.chunk_rows),
        is_bordered_(choice.is_bordered()) {}

  /// A worker's words are columns of m: the first row's d, the Ends, and the y of each row. Those
  /// of its lanes lie side by side, and those of a lane `stride` apart.
  struct Memory {
    T* words;
    Index stride;
  };

  KOKKOS_FUNCTION void solve(const Memory& memory, const Share& lines, Index chunk) const {
    const Share rows{chunk * chunk_rows_,
                     Kokkos::min(chunk_rows_, pass_.rows.count - chunk * chunk_rows_)};
    bool is_easy[Lanes] = {};
    if (table_.hard(chunk) == T(0)) {
      reduce(memory, lines, rows);
      conclude(memory, lines, chunk, rows, is_easy);
      if (pass_.writes_solution()) finish(memory, lines, rows, is_easy);
    }
    for (int lane = 0; lane < lines.count; ++lane)
      pass_.deferral(lines.first + lane, chunk) = is_easy[lane] ? 0 : 1;
  }

 private:
  static constexpr int first_d = 0, before = 1, first_y = 2;

  KOKKOS_FORCEINLINE_FUNCTION Index m() const { return M > 0 ? M : table_.m; }

  KOKKOS_FORCEINLINE_FUNCTION Memory column(const Memory& memory, Index index) const {
    return {memory.words + index * m() * memory.stride, memory.stride};
  }

  /// to[p] = scale (to[p] - the sum of block[p][q] from[q] over some q)
  KOKKOS_FORCEINLINE_FUNCTION void subtract(const T* block, Index p, const Share& terms,
                                            const Memory& from, const Memory& to,
                                            T scale = T(1)) const {
    T* const own = to.words + p * to.stride;
    T sum[Lanes];
    for (int lane = 0; lane < Lanes; ++lane) sum[lane] = own[lane];
    for (Index q = terms.first; q < terms.first + terms.count; ++q) {
      const T entry = block[p * m() + q];
      const T* const other = from.words + q * from.stride;
      PASCALTDMA_HOST_SIMD
      for (int lane = 0; lane < Lanes; ++lane) sum[lane] -= entry * other[lane];
    }
    for (int lane = 0; lane < Lanes; ++lane) own[lane] = scale * sum[lane];
  }

  KOKKOS_FORCEINLINE_FUNCTION void subtract(const T* block, const Memory& from,
                                            const Memory& to) const {
    for (Index p = 0; p < m(); ++p) subtract(block, p, {0, m()}, from, to);
  }

  KOKKOS_FORCEINLINE_FUNCTION void divide(const T* lu, const Memory& x) const {
    for (Index p = 0; p < m(); ++p) subtract(lu, p, {0, p}, x, x, lu[p * m() + p]);
    for (Index p = m() - 2; p >= 0; --p) subtract(lu, p, {p + 1, m() - 1 - p}, x, x);
  }

  /// Calls visit(lane, component, its cell).
  template <class Cell, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_cell(Cell* first, const Operand& operand,
                                             const Share& lines, Index row,
                                             const Visit& visit) const {
    const Index step = operand.equation_stride;
    if (Lanes > 1 && operand.line_offset.inner_stride == 1 &&
        operand.line_offset.even_lines(lines.first, static_cast<int>(lines.count)) == Lanes) {
      Cell* const cells = first + operand.offset(lines.first, row);
      for (Index p = 0; p < m(); ++p) {
        for (int lane = 0; lane < Lanes; ++lane) visit(lane, p, cells[p * step + lane]);
      }
      return;
    }
    for (int lane = 0; lane < lines.count; ++lane) {
      Cell* const cells = first + operand.offset(lines.first + lane, row);
      for (Index p = 0; p < m(); ++p) visit(lane, p, cells[p * step]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void reduce(const Memory& memory, const Share& lines,
                                          const Share& rows) const {
    const Operand& rhs = system_.operands[system_.rhs];
    const auto clear = [&](const Memory& words) {
      for (Index k = 0; k < m() * Lanes; ++k)
        words.words[k / Lanes * words.stride + k % Lanes] = T(0);
    };
    clear(column(memory, first_d));
    for (Index k = 0; k < rows.count; ++k) {
      const Index row = rows.first + k;
      const Memory y = column(memory, first_y + k);
      if (rhs.data == nullptr || lines.count < Lanes) clear(y);
      if (rhs.data != nullptr)
        each_cell(static_cast<const T*>(rhs.data), rhs, lines, row,
                  [&](int lane, Index p, const T& d) { y.words[p * y.stride + lane] = d; });
      if (k > 0) subtract(table_.of_row(row, Factors::lower), column(memory, first_y + k - 1), y);
      if (is_bordered_ && k + 1 == rows.count) break;
      divide(table_.of_row(row, Factors::lu), y);
      if (is_bordered_ && pass_.step != Step::reconstruct)
        subtract(table_.of_row(row, Factors::first_c), y, column(memory, first_d));
    }
  }

  /// Leaves the last unknown in place of the last y.
  KOKKOS_FORCEINLINE_FUNCTION void conclude(const Memory& memory, const Share& lines, Index chunk,
                                            const Share& rows, bool (&is_easy)[Lanes]) const {
    const Memory last = column(memory, first_y + rows.count - 1);
    if (is_bordered_ && pass_.closes_lines()) {
      subtract(table_.of_chunk(chunk, Factors::last_c), column(memory, first_d), last);
      divide(table_.of_chunk(chunk, Factors::closing), last);
    }
    for (int lane = 0; lane < Lanes; ++lane) {
      const Index line = lines.first + Kokkos::min<Index>(lane, lines.count - 1);
      if (pass_.step == Step::reduce && lane < lines.count)
        write_record(line, chunk, {memory.words + lane, memory.stride}, rows.count);
      const T* const ends = pass_.step == Step::reconstruct
                                ? reinterpret_cast<const T*>(pass_.reduced.ends.at(line, chunk))
                                : nullptr;
      is_easy[lane] = lane < lines.count;
      for (Index p = 0; p < m(); ++p) {
        T& x = last.words[p * last.stride + lane];
        is_easy[lane] =
            is_easy[lane] && is_finite(x) && (ends == nullptr || is_finite(ends[m() + p]));
        if (ends != nullptr) x = ends[m() + p];
        column(memory, before).words[p * last.stride + lane] = ends != nullptr ? ends[p] : x;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_record(Index line, Index chunk, const Memory& lane,
                                                Index rows) const {
    T* const d = pass_.reduced.rhs_at<T>(line, chunk);
    for (Index p = 0; p < m(); ++p) {
      d[p] = column(lane, first_d).words[p * lane.stride];
      d[m() + p] = column(lane, first_y + rows - 1).words[p * lane.stride];
    }
    if (pass_.reduced.couplings.data == nullptr) return;
    T* const couplings = pass_.reduced.couplings_at<T>(line, chunk);
    for (Index k = 0; k < Factors::closing * m() * m(); ++k)
      couplings[k] = table_.of_chunk(chunk, 0)[k];
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Memory& memory, const Share& lines,
                                          const Share& rows, const bool (&is_easy)[Lanes]) const {
    const Output<T>& output = system_.output;
    const Operand cells{.line_offset = output.cells.line_offset,
                        .row_stride = output.cells.row_stride,
                        .equation_stride = system_.component_stride};
    bool is_plain = !output.blend.scales;
    for (int lane = 0; lane < lines.count; ++lane) is_plain = is_plain && is_easy[lane];
    for (Index k = rows.count - 1; k >= 0; --k) {
      const Index row = rows.first + k;
      const Memory x = column(memory, first_y + k);
      if (k + 1 < rows.count) {
        subtract(table_.of_row(row, Factors::c), column(memory, first_y + k + 1), x);
        if (is_bordered_) subtract(table_.of_row(row, Factors::a), column(memory, before), x);
      }
      if (is_plain) {
        each_cell(output.cells.data, cells, lines, row,
                  [&](int lane, Index p, T& cell) { cell = x.words[p * x.stride + lane]; });
        continue;
      }
      each_cell(output.cells.data, cells, lines, row, [&](int lane, Index p, T& cell) {
        if (is_easy[lane]) output.blend.store(x.words[p * x.stride + lane], cell);
      });
    }
    // Anything that is not finite has spread to the first row.
    for (int lane = 0; lane < lines.count; ++lane) {
      if (is_easy[lane] && !is_finite(column(memory, first_y).words[lane]))
        pass_.faults.report_unwritten(lines.first + lane, true);
    }
  }

  BlockSystem<T> system_;
  Factors table_;
  Pass pass_;
  Index chunk_rows_;
  bool is_bordered_;
};

/// Calls work<M>() with the size of the blocks if that is small, or else with 0.
template <int M = 2, class Work>
void with_small_size(int size, const Work& work) {
  if constexpr (M > largest_tuned_block) {
    work.template operator()<0>();
  } else {
    size == M ? work.template operator()<M>() : with_small_size<M + 1>(size, work);
  }
}

/// On a GPU.
template <class T, int M>
struct SharedBlockThreads {
  KOKKOS_FUNCTION void operator()(Index worker) const {
    if (pass.is_stopped()) return;
    for (Index item = worker; item < pass.lines.count * chunks; item += workers) {
      const Index chunk = item / pass.lines.count;
      sweep.solve({words + worker, workers},
                  {pass.lines.first + item - chunk * pass.lines.count, 1}, chunk);
    }
  }

  SharedBlockSweep<T, 1, M> sweep;
  Pass pass;
  T* words;
  Index chunks, workers;
};

template <class Exec, class T>
void run_shared_block_threads(const Launch& launch, const LineSystem& system, const Table& table) {
  const KernelChoice& choice = launch.choice;
  with_small_size(system.matrix.block, [&]<int M>() {
    for_each_index(quick_label(choice), launch.exec().as<typename Exec::execution_space>(),
                   choice.quick.workers,
                   SharedBlockThreads<T, M>{{system, table, launch.pass, choice},
                                            launch.pass,
                                            reinterpret_cast<T*>(launch.resources.workspace.data),
                                            choice.chunks,
                                            choice.quick.workers});
  });
}

}  // namespace PascalTDMA::detail
