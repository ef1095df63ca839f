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

  /// A worker's words are columns of m: the Columns, and the y of each row. Those of its lanes lie
  /// side
  /// by side, and those of a lane `stride` apart.
  struct Memory {
    T* words;
    Index stride;
  };

  KOKKOS_FUNCTION void solve(const Memory& memory, const Share& lines, Index chunk) const {
    const Share rows{chunk * chunk_rows_,
                     Kokkos::min(chunk_rows_, pass_.rows.count - chunk * chunk_rows_)};
    bool is_easy[Lanes] = {};
    if (table_.hard(chunk) == T(0)) {
      // Columns of a known size can stay in registers.
      T held[M > 0 ? shared_block_columns * M * Lanes : 1];
      const Memory work = M > 0 ? Memory{held, Lanes} : memory;
      const Columns own{column(work, 0), column(work, 1), column(work, 2), column(work, 3),
                        column(memory, shared_block_columns)};
      reduce(own, lines, rows);
      conclude(own, lines, chunk, is_easy);
      if (pass_.writes_solution()) finish(own, lines, rows, is_easy);
    }
    for (int lane = 0; lane < Lanes && lane < lines.count; ++lane)
      pass_.deferral(lines.first + lane, chunk) = is_easy[lane] ? 0 : 1;
  }

 private:
  /// A GPU's thread would else wait for memory in every row.
  static constexpr int rows_ahead = 3;

  struct Columns {
    Memory first_d, x_before;
    Memory latest, next;  ///< the y or x of the row just done, and of the one in hand
    Memory kept;          ///< the y of the first row
  };

  KOKKOS_FORCEINLINE_FUNCTION Index m() const { return M > 0 ? M : table_.m; }

  KOKKOS_FORCEINLINE_FUNCTION Memory column(const Memory& memory, Index index) const {
    return {memory.words + index * m() * memory.stride, memory.stride};
  }

  /// That block of the row, and the next.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_factors(Index row, int which) const {
    for (Index k = 0; k < 2 * m() * m(); k += 16) prefetch_to_l1(table_.of_row(row, which) + k);
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy(const Memory& from, const Memory& to) const {
    for (Index p = 0; p < m(); ++p) {
      PASCALTDMA_HOST_SIMD
      for (int lane = 0; lane < Lanes; ++lane)
        to.words[p * to.stride + lane] = from.words[p * from.stride + lane];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear(const Memory& to) const {
    for (Index p = 0; p < m(); ++p) {
      for (int lane = 0; lane < Lanes; ++lane) to.words[p * to.stride + lane] = T(0);
    }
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
    for (int lane = 0; lane < Lanes && lane < lines.count; ++lane) {
      Cell* const cells = first + operand.offset(lines.first + lane, row);
      for (Index p = 0; p < m(); ++p) visit(lane, p, cells[p * step]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void reduce(const Columns& own, const Share& lines,
                                          const Share& rows) const {
    const Operand& rhs = system_.operands[system_.rhs];
    const Memory& y = own.next;
    clear(own.first_d);
    for (Index k = 0; k < rows.count; ++k) {
      const Index row = rows.first + k;
      if (rhs.data != nullptr && k + rows_ahead < rows.count)
        each_cell(static_cast<const T*>(rhs.data), rhs, lines, row + rows_ahead,
                  [](int, Index, const T& d) { prefetch_to_l1(&d); });
      if (k + 1 < rows.count) prefetch_factors(row + 1, Factors::lower);
      if (rhs.data == nullptr || lines.count < Lanes) clear(y);
      if (rhs.data != nullptr)
        each_cell(static_cast<const T*>(rhs.data), rhs, lines, row,
                  [&](int lane, Index p, const T& d) { y.words[p * y.stride + lane] = d; });
      if (k > 0) subtract(table_.of_row(row, Factors::lower), own.latest, y);
      if (!is_bordered_ || k + 1 < rows.count) {
        divide(table_.of_row(row, Factors::lu), y);
        if (is_bordered_ && pass_.step != Step::reconstruct)
          subtract(table_.of_row(row, Factors::first_c), y, own.first_d);
        if (pass_.writes_solution()) copy(y, column(own.kept, k));
      }
      copy(y, own.latest);
    }
  }

  /// Leaves the last unknown in place of the last y.
  KOKKOS_FORCEINLINE_FUNCTION void conclude(const Columns& own, const Share& lines, Index chunk,
                                            bool (&is_easy)[Lanes]) const {
    const Memory& last = own.latest;
    if (is_bordered_ && pass_.closes_lines()) {
      subtract(table_.of_chunk(chunk, Factors::last_c), own.first_d, last);
      divide(table_.of_chunk(chunk, Factors::closing), last);
    }
    for (int lane = 0; lane < Lanes; ++lane) {
      const Index line = lines.first + Kokkos::min<Index>(lane, lines.count - 1);
      if (pass_.step == Step::reduce && lane < lines.count) write_record(own, lane, line, chunk);
      const T* const ends = pass_.step == Step::reconstruct
                                ? reinterpret_cast<const T*>(pass_.reduced.ends.at(line, chunk))
                                : nullptr;
      is_easy[lane] = lane < lines.count;
      for (Index p = 0; p < m(); ++p) {
        T& x = last.words[p * last.stride + lane];
        is_easy[lane] =
            is_easy[lane] && is_finite(x) && (ends == nullptr || is_finite(ends[m() + p]));
        if (ends != nullptr) x = ends[m() + p];
        own.x_before.words[p * last.stride + lane] = ends != nullptr ? ends[p] : x;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_record(const Columns& own, int lane, Index line,
                                                Index chunk) const {
    T* const d = pass_.reduced.rhs_at<T>(line, chunk);
    for (Index p = 0; p < m(); ++p) {
      d[p] = own.first_d.words[p * own.first_d.stride + lane];
      d[m() + p] = own.latest.words[p * own.latest.stride + lane];
    }
    if (pass_.reduced.couplings.data == nullptr) return;
    T* const couplings = pass_.reduced.couplings_at<T>(line, chunk);
    for (Index k = 0; k < Factors::closing * m() * m(); ++k)
      couplings[k] = table_.of_chunk(chunk, 0)[k];
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Columns& own, const Share& lines, const Share& rows,
                                          const bool (&is_easy)[Lanes]) const {
    const Output<T>& output = system_.output;
    const Operand cells{.line_offset = output.cells.line_offset,
                        .row_stride = output.cells.row_stride,
                        .equation_stride = system_.component_stride};
    const Memory& x = own.latest;
    bool is_plain = !output.blend.scales;
    for (int lane = 0; lane < Lanes && lane < lines.count; ++lane)
      is_plain = is_plain && is_easy[lane];
    for (Index k = rows.count - 1; k >= 0; --k) {
      const Index row = rows.first + k;
      for (Index p = 0; p < m() && k >= rows_ahead; ++p)
        prefetch_to_l1(column(own.kept, k - rows_ahead).words + p * own.kept.stride);
      if (k > 0) prefetch_factors(row - 1, Factors::c);
      if (k + 1 < rows.count) {
        copy(column(own.kept, k), own.next);
        subtract(table_.of_row(row, Factors::c), x, own.next);
        if (is_bordered_) subtract(table_.of_row(row, Factors::a), own.x_before, own.next);
        copy(own.next, x);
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
    for (int lane = 0; lane < Lanes; ++lane) {
      if (is_easy[lane] && !is_finite(x.words[lane]))
        pass_.faults.report_unwritten(lines.first + lane, true);
    }
  }

  BlockSystem<T> system_;
  Factors table_;
  Pass pass_;
  Index chunk_rows_;
  bool is_bordered_;
};

/// Calls work<M>() with the size of the blocks if that is at most Largest, or else with 0.
template <int Largest, int M = 2, class Work>
void with_small_size(int size, const Work& work) {
  if constexpr (M > Largest) {
    work.template operator()<0>();
  } else {
    size == M ? work.template operator()<M>() : with_small_size<Largest, M + 1>(size, work);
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
  with_small_size<16>(system.matrix.block, [&]<int M>() {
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
