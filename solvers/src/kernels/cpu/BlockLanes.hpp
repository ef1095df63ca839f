#pragma once

#include "kernels/blocks/EasyPivot.hpp"
#include "kernels/blocks/SharedBlocks.hpp"
#include "kernels/cpu/BlockRowLoader.hpp"
#include "kernels/cpu/HostKernels.hpp"

namespace PascalTDMA::detail {

/// The CPU's quick kernel for blocks of any size, with a line in each SIMD lane. Pivot rows and the
/// first row of a Segment are matrices [c d a]; an open line has no a.
template <class T, int N>
class BlockLanes {
  using V = Simd<T, N>;

 public:
  explicit BlockLanes(const TileWork& work)
      : system_(work.system),
        pass_(work.pass),
        m_(work.system.matrix.block),
        is_bordered_(work.choice.is_bordered()),
        words_(work.system.matrix.block, work.choice.chunk_rows, is_bordered_),
        width_(words_.width),
        memory_(reinterpret_cast<V*>(Arena(work.arena).take(work.choice.quick.worker_bytes))) {}

  void solve(const Share& lines, Index chunk, const Share& rows) {
    const Index vectors = divide_up(lines.count, N);
    for (Index k = 0; k < rows.count; ++k) {
      BlockRowLoader<T, N>(system_, static_cast<int>(m_))
          .load(lines, rows.first + k, memory_, words_.all);
      for (Index vector = 0; vector < vectors; ++vector) {
        aim(lines, vector);
        if (k == 0) start();
        eliminate_before(k);
        if (is_bordered_ && k + 1 == rows.count) {
          end_run(k, chunk);
        } else {
          make_pivot(k);
        }
      }
    }
    for (Index vector = 0; vector < vectors; ++vector) {
      aim(lines, vector);
      conclude(rows.count - 1, chunk);
    }
    for (Index k = rows.count - 1; k >= 0 && pass_.writes_solution(); --k) {
      for (Index vector = 0; vector < vectors; ++vector) {
        aim(lines, vector);
        substitute(k, rows);
      }
    }
  }

 private:
  /// The terms left[k] right[k * stride + j], for k below `count`.
  struct Product {
    const V *left, *right;
    Index count, stride;
  };

  template <int Columns>
  PASCALTDMA_INLINE static void subtract_some(const V* from, const Product& terms, Index first,
                                              const V& factor, V* to) {
    V sums[Columns];
#pragma GCC unroll 8
    for (int j = 0; j < Columns; ++j) sums[j] = from != nullptr ? from[first + j] : V(0);
    const V* right = terms.right + first;
    for (Index k = 0; k < terms.count; ++k, right += terms.stride) {
#pragma GCC unroll 8
      for (int j = 0; j < Columns; ++j) sums[j] = sums[j] - terms.left[k] * right[j];
    }
#pragma GCC unroll 8
    for (int j = 0; j < Columns; ++j) to[first + j] = factor * sums[j];
  }

  /// to[j] = factor (from[j] - terms), where a null `from` has zeros.
  static void subtract(const V* from, const Product terms, Index columns, const V* factor, V* to) {
    const V scale = factor != nullptr ? *factor : V(1);
    Index first = 0;
    for (; first + 8 <= columns; first += 8) subtract_some<8>(from, terms, first, scale, to);
    if ((columns & 4) != 0) subtract_some<4>(from, terms, first, scale, to);
    if ((columns & 2) != 0) subtract_some<2>(from, terms, columns & ~3, scale, to);
    if ((columns & 1) != 0) subtract_some<1>(from, terms, columns - 1, scale, to);
  }

  PASCALTDMA_INLINE void aim(const Share& lines, Index vector) {
    own_ = memory_ + vector * words_.all;
    line_ = lines.first + vector * N;
    lanes_ = least(static_cast<int>(lines.count - vector * N), N);
  }

  PASCALTDMA_INLINE V* given(int which, Index p = 0) const { return own_ + (which * m_ + p) * m_; }
  PASCALTDMA_INLINE V* first_row(Index p = 0) const { return own_ + words_.first + p * width_; }
  PASCALTDMA_INLINE V& hard() const { return own_[words_.hard]; }

  /// Row -1 says x = x_before. A pass that writes nothing keeps only the latest two.
  PASCALTDMA_INLINE V* pivot_row(Index k, Index p = 0) const {
    return own_ + words_.kept + ((pass_.writes_solution() ? k + 1 : (k + 1) % 2) * m_ + p) * width_;
  }

  void start() const {
    hard() = V(0);
    for (Index p = 0; p < m_; ++p) {
      for (Index j = 0; j < width_; ++j) {
        pivot_row(-1, p)[j] = V(j == m_ + 1 + p ? -1 : 0);
        first_row(p)[j] = V(j == p ? -1 : 0);
      }
    }
  }

  /// Leaves b in its place, and [c d a] in that of the pivot row.
  void eliminate_before(Index k) const {
    const V* const previous = pivot_row(k - 1);
    for (Index p = 0; p < m_; ++p) {
      const V* const a = given(system_.lower, p);
      V* const b = given(system_.diagonal, p);
      V* const row = pivot_row(k, p);
      own_[words_.sizes + p] = magnitude(b[p]);
      subtract(b, {a, previous, m_, width_}, m_, nullptr, b);
      for (Index q = 0; q < m_; ++q) row[q] = given(system_.upper, p)[q];
      subtract(nullptr, {a, previous + m_, m_, width_}, width_ - m_, nullptr, row + m_);
      row[m_] = row[m_] + given(system_.rhs)[p];
    }
  }

  void factor(float lost) const {
    hard() = hard() + factor_without_swaps(given(system_.diagonal), m_, own_ + words_.sizes, lost);
  }

  void divide(V* rows, Index columns) const {
    for (Index p = 0; p < m_; ++p) {
      const V* const lu = given(system_.diagonal, p);
      subtract(rows + p * width_, {lu, rows, p, width_}, columns, lu + p, rows + p * width_);
    }
    for (Index p = m_ - 2; p >= 0; --p) {
      V* const row = rows + p * width_;
      subtract(row, {given(system_.diagonal, p) + p + 1, row + width_, m_ - 1 - p, width_}, columns,
               nullptr, row);
    }
  }

  void make_pivot(Index k) const {
    factor(lost_in_step<T>);
    V* const pivot = pivot_row(k);
    divide(pivot, width_);
    if (!is_bordered_) return;
    for (Index p = 0; p < m_; ++p) {
      for (Index j = m_ + 1; j < width_; ++j)
        pivot[p * width_ + j] = without_subnormals(pivot[p * width_ + j]);
      if (pass_.step == Step::reconstruct) continue;
      V* const first = first_row(p);
      V* const c = given(system_.lower);
      for (Index q = 0; q < m_; ++q) c[q] = without_subnormals(first[q]);
      subtract(nullptr, {c, pivot, m_, width_}, m_, nullptr, first);
      subtract(first + m_, {c, pivot + m_, m_, width_}, m_ + 1, nullptr, first + m_);
    }
  }

  /// The run's last row is no pivot row, and its b is factored only to judge it. That of a cyclic
  /// line then takes in the first row, which leaves the last unknown in place of its d.
  void end_run(Index k, Index chunk) const {
    for (int lane = 0; lane < lanes_ && pass_.step == Step::reduce; ++lane)
      write_record(k, chunk, lane);
    for (Index p = 0; p < m_ && pass_.closes_lines(); ++p) {
      V* const last = pivot_row(k, p);
      subtract(last + m_, {last, first_row() + m_, m_, width_}, m_ + 1, nullptr, last + m_);
      subtract(given(system_.diagonal, p), {last, first_row(), m_, width_}, m_, nullptr,
               given(system_.lower, p));
    }
    factor(lost_in_step<T>);
    if (!pass_.closes_lines()) return;
    for (Index p = 0; p < m_; ++p) {
      for (Index q = 0; q < m_; ++q)
        given(system_.diagonal, p)[q] = given(system_.lower, p)[q] + pivot_row(k, p)[m_ + 1 + q];
    }
    factor(lost_at_end<T>);
    divide(pivot_row(k) + m_, 1);
  }

  void write_record(Index k, Index chunk, int lane) const {
    T* const d = pass_.reduced.rhs_at<T>(line_ + lane, chunk);
    for (Index p = 0; p < m_; ++p) {
      const V* const last = pivot_row(k, p);
      d[p] = first_row(p)[m_][lane];
      d[m_ + p] = last[m_][lane];
      if (pass_.reduced.couplings.data == nullptr) continue;
      T* const matrix = pass_.reduced.couplings_at<T>(line_ + lane, chunk);
      const V* const parts[] = {first_row(p) + m_ + 1, first_row(p), last + m_ + 1, last,
                                given(system_.diagonal, p)};
      for (Index part = 0; part < 5; ++part) {
        for (Index q = 0; q < m_; ++q) matrix[(part * m_ + p) * m_ + q] = parts[part][q][lane];
      }
    }
  }

  /// Puts the Ends where the blocks were, and defers the lines that are hard.
  void conclude(Index last, Index chunk) const {
    V* const before = given(system_.upper);
    V* const x = given(last % 2 == 0 ? system_.lower : system_.diagonal);
    for (Index p = 0; p < m_; ++p) {
      before[p] = x[p] = pivot_row(last, p)[m_];
      hard() = hard() + V(0) * x[p];
      for (int lane = 0; lane < lanes_ && pass_.step == Step::reconstruct; ++lane) {
        const T* const ends =
            reinterpret_cast<const T*>(pass_.reduced.ends.at(line_ + lane, chunk));
        before[p].set(lane, ends[p]);
        x[p].set(lane, ends[m_ + p]);
      }
      hard() = hard() + V(0) * x[p];
    }
    for (int lane = 0; lane < lanes_; ++lane)
      pass_.deferral(line_ + lane, chunk) = hard()[lane] == 0 ? 0 : 1;
  }

  void substitute(Index k, const Share& rows) const {
    V* const x = given(k % 2 == 0 ? system_.lower : system_.diagonal);
    const V* const after = given(k % 2 == 0 ? system_.diagonal : system_.lower);
    const V* const before = given(system_.upper);
    for (Index p = 0; p < m_ && k + 1 < rows.count; ++p) {
      const V* const row = pivot_row(k, p);
      V sum = row[m_];
      for (Index q = 0; q < m_; ++q) {
        prefetch(row + q - m_ * width_);
        sum = sum - row[q] * after[q];
      }
      for (Index q = 0; q < m_ && is_bordered_; ++q) sum = sum - row[m_ + 1 + q] * before[q];
      x[p] = sum;
    }
    for (int lane = 0; lane < lanes_; ++lane) {
      if (hard()[lane] != 0) continue;
      T* const cells = system_.output.cells.at(line_ + lane, rows.first + k);
      for (Index p = 0; p < m_; ++p) {
        system_.output.blend.store(x[p][lane], cells[p * system_.component_stride]);
        if (k == 0 && !is_finite(x[p][lane])) pass_.faults.report_unwritten(line_ + lane, true);
      }
    }
  }

  BlockSystem<T> system_;
  const Pass& pass_;
  Index m_;
  bool is_bordered_;
  LaneWords words_;
  Index width_;
  V* memory_;

  // The vector of lines that it works on.
  V* own_ = nullptr;
  Index line_ = 0;
  int lanes_ = 0;
};

/// Calls solve(lines, chunk).
template <class Solve>
void for_each_quick_tile(const TileWork& work, const Solve& solve) {
  const KernelChoice& choice = work.choice;
  const Share& lines = work.pass.lines;
  const Index tiles = divide_up(lines.count, choice.quick.lanes);
  const Share share = share_of(tiles * choice.chunks, choice.quick.workers, work.worker);
  for (Index item = share.first; item < share.first + share.count; ++item) {
    const Index line = item % tiles * choice.quick.lanes;
    solve(Share{lines.first + line, std::min<Index>(choice.quick.lanes, lines.count - line)},
          item / tiles);
  }
}

template <int Bytes, class T>
// NOLINTNEXTLINE(misc-use-internal-linkage): HostKernels.hpp declares it
void sweep_block_lanes(const TileWork& work) {
  const KernelChoice& choice = work.choice;
  if (choice.problem.kind == MatrixKind::shared) {
    constexpr int lanes = shared_block_vectors * Bytes / int{sizeof(T)};
    T* const words = reinterpret_cast<T*>(Arena(work.arena).take(choice.quick.worker_bytes));
    return with_small_size<largest_tuned_block>(work.system.matrix.block, [&]<int M>() {
      const SharedBlockSweep<T, lanes, M> sweep(work.system, work.table, work.pass, choice);
      for_each_quick_tile(work, [&](const Share& lines, Index chunk) {
        sweep.solve({words, lanes}, lines, chunk);
      });
    });
  }
  BlockLanes<T, Bytes / sizeof(T)> sweep(work);
  for_each_quick_tile(work, [&](const Share& lines, Index chunk) {
    const Index row = chunk * choice.chunk_rows;
    sweep.solve(lines, chunk, {row, std::min(choice.chunk_rows, work.pass.rows.count - row)});
  });
}

}  // namespace PascalTDMA::detail
