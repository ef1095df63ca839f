#pragma once

// On a CPU every array has one type. A callable hides behind an Evaluator, which fills a buffer
// with a vector loop. So a user's file compiles only that loop, and the library has the kernels.

#include <PascalTDMA/detail/input/Arrays.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <limits>
#include <memory>

namespace PascalTDMA::detail {

template <class T>
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Writes the entries of `count` consecutive rows of a line.
  virtual void along_rows(Index line, Index row, int count, T* entries) const = 0;

  /// Writes the entries of `count` consecutive lines in a row.
  virtual void across_lines(Index line, Index row, int count, T* entries) const = 0;
};

/// Reads a Stored array as entries of another type, or of its own.
template <class T, class From>
class StoredEvaluator final : public Evaluator<T> {
 public:
  explicit StoredEvaluator(const Lines<const From>& cells) : cells_(cells) {}

  void along_rows(Index line, Index row, int count, T* entries) const override {
    copy(cells_.at(line, row), cells_.row_stride, count, entries);
  }

  void across_lines(Index line, Index row, int count, T* entries) const override {
    for (int done = 0, even = 0; done < count; done += even) {
      even = cells_.line_offset.even_lines(line + done, count - done);
      copy(cells_.at(line + done, row), cells_.line_offset.inner_stride, even, entries + done);
    }
  }

 private:
  static void copy(const From* from, Index stride, int count, T* to) {
    if (stride == 1) {
      std::copy_n(from, count, to);
    } else {
      for (int k = 0; k < count; ++k) to[k] = from[k * stride];
    }
  }

  Lines<const From> cells_;
};

/// Rows at which the callable may not be called get 0.
template <class T, class Entry, class Function, int Rank>
class ComputedEvaluator final : public Evaluator<T> {
  using Array = Computed<Entry, Function, Rank>;
  using Indices = typename Array::Indices;

 public:
  explicit ComputedEvaluator(const Array& array) : array_(array), inner_(array.axis) {
    for (int dimension = 0; dimension < Rank; ++dimension) {
      const bool counts_lines = dimension != array.axis && array.extents[dimension].value > 1;
      if (counts_lines && array.place_strides[dimension].value == 1) inner_ = dimension;
    }
  }

  void along_rows(Index line, Index row, int count, T* entries) const override {
    const Index first = std::max(row, array_.first_row);
    const Index end = std::min(row + count, array_.last_row + 1);
    entries[0] = entries[count - 1] = T(0);
    Indices indices = array_.indices_of(line);
    indices[array_.axis] = first;
    fill(indices, array_.axis, static_cast<int>(end - first), entries + (first - row));
  }

  void across_lines(Index line, Index row, int count, T* entries) const override {
    if (row < array_.first_row || row > array_.last_row) {
      std::fill_n(entries, count, T(0));
      return;
    }
    for (int done = 0, even = 0; done < count; done += even) {
      Indices indices = array_.indices_of(line + done);
      indices[array_.axis] = row;
      even = static_cast<int>(
          std::min<Index>(count - done, array_.extents[inner_].value - indices[inner_]));
      fill(indices, inner_, even, entries + done);
    }
  }

 private:
  /// From `indices` on, along the dimension `varied`.
  template <int Dimension = 0>
  void fill(const Indices& indices, int varied, int count, T* entries) const {
    if constexpr (Dimension < Rank) {
      if (varied != Dimension) return fill<Dimension + 1>(indices, varied, count, entries);
      const bool fits_int = indices[Dimension] + count <= std::numeric_limits<int>::max();
      if (fits_int && PASCALTDMA_HAS_AVX2())
        return fill_vectors<Dimension>(indices, count, entries);
      for (int k = 0; k < count; ++k) {
        entries[k] = array_.call(indices, Dimension, indices[Dimension] + k);
      }
    }
  }

  /// It counts in an int, as most callables do: a compiler cannot follow a narrowed index.
  template <int Dimension>
  PASCALTDMA_WITH_AVX2 PASCALTDMA_FLATTEN void fill_vectors(const Indices indices, int count,
                                                            T* __restrict entries) const {
    const auto first = static_cast<int>(indices[Dimension]);
    for (int k = 0; k < count; ++k) entries[k] = array_.call(indices, Dimension, first + k);
  }

  Array array_;
  int inner_;  // the dimension in which consecutive lines differ
};

/// With an Evaluator, `cells` has no data, and only tells where the entries differ.
template <class T>
struct HostArray : Stored<T> {
  std::shared_ptr<const Evaluator<T>> evaluator;

  HostArray() = default;
  HostArray(const Stored<T>& array) : Stored<T>(array) {}

  template <class From>
  HostArray(const Stored<From>& array)
      : Stored<T>{{nullptr, array.cells.line_offset, array.cells.row_stride}},
        evaluator(std::make_shared<StoredEvaluator<T, From>>(array.cells)) {}

  template <class Entry, class Function, int Rank>
  HostArray(const Computed<Entry, Function, Rank>& array)
      : Stored<T>{{nullptr, {.inner_stride = 1}, 1}},
        evaluator(std::make_shared<ComputedEvaluator<T, Entry, Function, Rank>>(array)) {}

  bool is_number() const { return !evaluator && Stored<T>::is_number(); }

  KOKKOS_FORCEINLINE_FUNCTION T at(Index line, Index row) const {
    T entry{};
    read<1>(line, Run{row, 1}, [&](int, const T& value) { entry = value; });
    return entry;
  }

  /// The run's step must be 1.
  template <int Most, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(Index line, const Run& run, const Take& take) const {
    KOKKOS_IF_ON_HOST((if (evaluator) {
      T entries[Most] = {};
      evaluator->along_rows(line, run.first, run.count, entries);
      for (int k = 0; k < Most; ++k) take(k, entries[k]);
      return;
    }))
    Stored<T>::template read<Most>(line, run, take);
  }
};

}  // namespace PascalTDMA::detail
