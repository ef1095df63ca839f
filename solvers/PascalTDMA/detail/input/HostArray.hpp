#pragma once

// On a CPU every array has one type. A callable hides behind an Evaluator, which fills a buffer
// with a vector loop. So a user's file compiles only that loop, and the library has the kernels.

#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/input/Evaluators.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// With an Evaluator, `cells` has no data, and only tells where the entries differ.
template <class T>
struct HostArray : Stored<T> {
  const Evaluator<T>* evaluator = nullptr;

  HostArray() = default;
  HostArray(const Stored<T>& array) : Stored<T>(array) {}

  template <class From>
  HostArray(const Stored<From>& array, Evaluators& owner)
      : Stored<T>{{nullptr, array.cells.line_offset, array.cells.row_stride}},
        evaluator(owner.make<StoredEvaluator<T, From>>(array)) {}

  template <class Array>
    requires is_computed<Array>
  HostArray(const Array& array, Evaluators& owner)
      : Stored<T>{{nullptr, {.inner_stride = 1}, 1}},
        evaluator(owner.make<ComputedEvaluator<T, Array>>(array)) {}

  bool is_number() const { return evaluator == nullptr && Stored<T>::is_number(); }

  KOKKOS_FORCEINLINE_FUNCTION T at(Index line, Index row) const {
    if (evaluator == nullptr) return Stored<T>::at(line, row);
    T entry;
    copy_run(line, Run{row, 1}, &entry);
    return entry;
  }

  /// The run's step must be 1.
  template <int Most, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(Index line, const Run& run, const Take& take) const {
    if (this->cells.data != nullptr && run.has(Most - 1)) {
      const T* const first = this->cells.at(line, run.first);
      for (int k = 0; k < Most; ++k) take(k, first[k * this->cells.row_stride]);
      return;
    }
    T entries[Most] = {};
    copy_run(line, run, entries);
    for (int k = 0; k < Most; ++k) take(k, entries[k]);
  }

 private:
  PASCALTDMA_DEVICE_INLINE void copy_run(Index line, const Run& run, T* entries) const {
    KOKKOS_IF_ON_HOST((if (evaluator != nullptr) return evaluator->along_rows(line, run.first,
                                                                              run.count, entries);))
    for (int k = 0; k < run.count; ++k) entries[k] = Stored<T>::at(line, run.first + k);
  }
};

/// A diagonal of a transpose: another one, `offset` rows further on. See AdaptedMatrix.
template <class T>
class BesideEvaluator final : public Evaluator<T> {
 public:
  /// `array` must outlive this.
  BesideEvaluator(const HostArray<T>& array, int offset, const Stored<T>& outside, Index rows)
      : stored_(array),
        outside_(outside),
        inside_(array.evaluator != nullptr ? *array.evaluator : stored_),
        beyond_(outside.is_number() ? inside_ : outside_),
        offset_(offset),
        rows_(rows) {}

  BesideEvaluator(const BesideEvaluator&) = delete;
  BesideEvaluator& operator=(const BesideEvaluator&) = delete;

  void along_rows(Index line, Index row, int count, T* entries) const override {
    in_parts(row, count, [&](const Evaluator<T>& source, Index from, int skipped, int length) {
      source.along_rows(line, from, length, entries + skipped);
    });
  }

  void across_lines(const Patch& patch, T* entries) const override {
    in_parts(patch.row, patch.rows,
             [&](const Evaluator<T>& source, Index from, int skipped, int rows) {
               source.across_lines({patch.line, from, patch.lines, rows, patch.pitch},
                                   entries + skipped * patch.pitch);
             });
  }

 private:
  template <class Fill>
  void in_parts(Index row, int count, const Fill& fill) const {
    const int before = row + offset_ < 0 ? 1 : 0;
    const int after = row + offset_ + count > rows_ ? 1 : 0;
    if (before > 0) fill(beyond_, rows_ - 1, 0, 1);
    if (count > before + after)
      fill(inside_, row + offset_ + before, before, count - before - after);
    if (after > 0) fill(beyond_, 0, count - 1, 1);
  }

  StoredEvaluator<T, T> stored_, outside_;
  const Evaluator<T>& inside_;
  const Evaluator<T>& beyond_;
  int offset_;
  Index rows_;
};

}  // namespace PascalTDMA::detail
