#pragma once

#include "BlockTeams.hpp"
#include "SegmentPass.hpp"

#include <Kokkos_Core.hpp>

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): offsets within a block are
// small, and a GPU multiplies ints faster
namespace PascalTDMA::detail {

/// The steps of Elimination.hpp on a Segment of m x m blocks, in place, laid out as SegmentRecords
/// has it. Without a border, the columns of a and the whole first row are left alone.
template <class T, class Team>
class SegmentInMemory {
 public:
  /// `product` has room for a first row.
  KOKKOS_FORCEINLINE_FUNCTION SegmentInMemory(Team& team, int m, bool is_bordered, T* segment,
                                              T* product, const FaultFlags& faults, Index line)
      : team_(team),
        m_(m),
        short_(2 * m + 1),
        long_(3 * m + 1),
        width_(is_bordered ? 2 * m + 1 : m + 1),
        first_(segment),
        last_(segment + Index{m} * short_),
        product_(product),
        faults_(faults),
        line_(line) {}

  KOKKOS_FORCEINLINE_FUNCTION T* last_row() const { return last_; }

  /// Makes it a run of its last row alone.
  KOKKOS_FORCEINLINE_FUNCTION void start() const {
    for_each_entry(
        [&](int p, int column) { first_[p * short_ + column] = T(column == p ? -1 : 0); });
  }

  /// Removes from the last row the unknown after it, which `first` of the next run expresses.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate_after(const T* first) const {
    multiply(last_ + m_, long_, first, short_);
    for_each_entry([&](int p, int column) {
      T& entry = last_[p * long_ + (column > m_ ? column - m_ - 1 : m_ + column)];
      entry = (column < m_ ? T(0) : entry) - product_[p * short_ + column];
    });
  }

  /// Extends the run by the row `next`. The pivot row goes to `kept` as [c d a], if there is one.
  /// A run whose Ends are known needs no first row.
  KOKKOS_FORCEINLINE_FUNCTION void merge(const T* next, T* kept, const FaultPlace& place,
                                         bool needs_first = true) const {
    divide_by_pivot(place, true);
    const T* const pivot = last_ + m_;
    if (kept != nullptr)
      for_each_entry(
          [&](int p, int column) { kept[p * width_ + column] = pivot[p * long_ + column]; });
    if (width_ == short_ && needs_first) {
      multiply(first_, short_, pivot, long_);
      for_each_entry([&](int p, int column) {
        T& entry = first_[p * short_ + column];
        entry = (column < m_ ? T(0) : entry) - product_[p * short_ + column];
      });
    }
    multiply(next + short_, long_, pivot, long_);
    for_each_entry([&](int p, int column) {
      const int own = p * long_ + (column < m_ ? column : m_ + column);
      last_[own] = (column > m_ ? T(0) : next[own]) - product_[p * short_ + column];
      if (column < m_) last_[own + m_] = next[own + m_];
    });
  }

  /// Solves a Segment that spans a whole line, and writes its Ends.
  KOKKOS_FORCEINLINE_FUNCTION void close(bool cyclic, T* ends, const FaultPlace& place) const {
    if (cyclic) {
      eliminate_after(first_);
      for_each_entry([&](int p, int column) {
        T* const entry = last_ + p * long_ + column;
        if (column < m_) *entry += entry[m_] + entry[short_];
      });
    }
    divide_by_pivot(place, false);
    team_.step([&](const auto& columns) {
      columns.each(0, m_, [&](int p) {
        ends[m_ + p] = last_[p * long_ + 2 * m_];
        ends[p] = cyclic ? ends[m_ + p] : T(0);
      });
    });
  }

  /// Component p of the unknown that a kept pivot row expresses.
  KOKKOS_FORCEINLINE_FUNCTION T back_substitute(const T* kept, int p, const T* before,
                                                const T* after) const {
    const T* const row = kept + p * width_;
    T x = row[m_];
    for (int q = 0; q < m_ && width_ == short_; ++q) x -= row[m_ + 1 + q] * before[q];
    for (int q = 0; q < m_; ++q) x -= row[q] * after[q];
    return x;
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(const Visit& visit) const {
    team_.step([&](const auto& columns) { columns.each({0, m_, 0, width_}, visit); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const T* left, int left_stride, const T* right,
                                            int right_stride) const {
    team_.step([&](const auto& columns) {
      const auto add = [&]<int Count>(int k) {
        add_terms<Count>(columns, left + k, left_stride, right + k * right_stride, right_stride,
                         k == 0);
      };
      int k = 0;
      for (; k + 4 <= m_; k += 4) add.template operator()<4>(k);
      for (; k + 2 <= m_; k += 2) add.template operator()<2>(k);
      if (k < m_) add.template operator()<1>(k);
    });
  }

  template <int Count, class Columns>
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(const Columns& columns, const T* __restrict left,
                                             int left_stride, const T* __restrict right,
                                             int right_stride, bool starts) const {
    T* __restrict const sums = product_;
    columns.each({0, m_, 0, width_}, [&](int p, int column) {
      T sum = starts ? T(0) : sums[p * short_ + column];
      PASCALTDMA_UNROLL_BY(4)
      for (int k = 0; k < Count; ++k)
        sum += left[p * left_stride + k] * right[k * right_stride + column];
      sums[p * short_ + column] = sum;
    });
  }

  /// LU with row swaps on [b c d a]. A step leaves its own column as it is, since all threads read
  /// that.
  KOKKOS_FORCEINLINE_FUNCTION void divide_by_pivot(const FaultPlace& place, bool observes) const {
    for (int k = 0; k < m_; ++k)
      team_.step([&](const auto& columns) { eliminate_column(columns, k, place); });
    team_.step([&](const auto& columns) {
      for (int k = m_ - 1; k > 0; --k) subtract_row(columns, k, {0, k, m_, m_ + width_}, -1);
    });
    team_.step([&](const auto& columns) {
      if (columns.thread == 0) report(place, observes);
    });
  }

  template <class Columns>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate_column(const Columns& columns, int k,
                                                    const FaultPlace& place) const {
    const T* const column = last_ + k;
    int largest = k;
    RealOf<T> size = magnitude(column[k * long_]);
    for (int p = k + 1; p < m_; ++p) {
      const RealOf<T> own = magnitude(column[p * long_]);
      largest = own > size ? p : largest;
      size = larger(own, size);
    }
    if (columns.thread == 0) faults_.require_finite(line_, column[largest * long_], place);
    const T inverse = reciprocal(column[largest * long_]);
    T* const own = last_ + k * long_;
    T* const other = last_ + largest * long_;
    columns.each(k + 1, m_ + width_, [&](int q) {
      const T entry = other[q];
      other[q] = own[q];
      own[q] = inverse * entry;
    });
    subtract_row(columns, k, {k + 1, m_, k + 1, m_ + width_}, largest);
  }

  /// Removes unknown k from some rows. The row `swapped` finds its entry of column k in row k.
  template <class Columns>
  KOKKOS_FORCEINLINE_FUNCTION void subtract_row(const Columns& columns, int k,
                                                const Submatrix& part, int swapped) const {
    const T* __restrict const pivot = last_ + k * long_;
    const T* __restrict const factors = last_ + k;
    T* __restrict const changed = last_;
    const int stride = long_;
    columns.each(part, [&](int p, int column) {
      changed[p * stride + column] -= factors[(p == swapped ? k : p) * stride] * pivot[column];
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void report(const FaultPlace& place, bool observes) const {
    Growth<RealOf<T>> growth;
    T a(0);
    T c(0);
    T first_c(0);
    for (int p = 0; p < m_; ++p) {
      const T* const row = last_ + p * long_;
      growth.require_finite(row[2 * m_]);
      c += row[m_ + p];
      if (width_ != short_) continue;
      a += row[short_ + p];
      first_c += first_[p * short_ + p];
    }
    if (observes) growth.observe(magnitude(a) + magnitude(c) + magnitude(first_c));
    faults_.report(line_, growth, place);
  }

  Team& team_;
  int m_;
  int short_, long_;  // the words in a row of [c d a], and of [b c d a]
  int width_;         // those of [c d a] that are in use
  T *first_, *last_, *product_;
  const FaultFlags& faults_;
  Index line_;
};

}  // namespace PascalTDMA::detail
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
