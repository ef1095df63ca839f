#pragma once

#include <PascalTDMA/detail/input/Evaluators.hpp>

#include <algorithm>
#include <limits>

namespace PascalTDMA::detail {

/// The main diagonal of three that are all callables, on lines that are not ragged. They usually
/// read one field, so in one loop they share its loads, and one wait for memory.
template <class T, class Lower, class Diagonal, class Upper>
class JointEvaluator final : public ComputedEvaluator<T, Diagonal> {
  using Indices = typename Diagonal::Indices;

 public:
  JointEvaluator(const Lower& lower, const Diagonal& diagonal, const Upper& upper)
      : ComputedEvaluator<T, Diagonal>(diagonal), lower_(lower), upper_(upper) {}

  bool all_along_rows(Index line, Index row, int count,
                      const ThreeDiagonals<T>& entries) const override {
    if (!PASCALTDMA_HAS_AVX2() || row + count > std::numeric_limits<int>::max()) return false;
    const Diagonal& centre = this->array();
    const Index first = std::clamp<Index>(lower_.array().allowed.rows.begin - row, 0, count);
    const Index end = std::clamp<Index>(upper_.array().allowed.rows.end - row, first, count);
    Indices indices = centre.indices_of(line);
    indices[centre.axis] = row + first;
    fill(indices, centre.axis, static_cast<int>(end - first), entries, first);
    for (Index k = 0; k < first; ++k) fill_end(indices, row + k, entries, k);
    for (Index k = end; k < count; ++k) fill_end(indices, row + k, entries, k);
    return true;
  }

  bool all_across_lines(const Patch& patch, const ThreeDiagonals<T>& entries) const override {
    const Diagonal& centre = this->array();
    const int inner = centre.order[0];
    const Index extent = centre.extents[0].value;
    if (!PASCALTDMA_HAS_AVX2() || extent > std::numeric_limits<int>::max()) return false;
    for (int done = 0, even = 0; done < patch.lines; done += even) {
      Indices indices = centre.indices_of(patch.line + done);
      even = static_cast<int>(std::min<Index>(patch.lines - done, extent - indices[inner]));
      for (int k = 0; k < patch.rows; ++k) {
        const Index row = indices[centre.axis] = patch.row + k;
        const Index offset = k * patch.pitch + done;
        if (lower_.array().allowed.rows.has(row) && upper_.array().allowed.rows.has(row)) {
          fill(indices, inner, even, entries, offset);
          continue;
        }
        const Patch end{patch.line + done, row, even, 1, 0};
        lower_.across_lines(end, entries.lower + offset);
        this->across_lines(end, entries.diagonal + offset);
        upper_.across_lines(end, entries.upper + offset);
      }
    }
    return true;
  }

 private:
  /// A row at an open end, where not all three may be called.
  PASCALTDMA_NOINLINE void fill_end(const Indices& indices, Index row,
                                    const ThreeDiagonals<T>& entries, Index offset) const {
    const auto entry = [&](const auto& array) {
      return array.allowed.rows.has(row) ? array.call(indices, array.axis, row) : T(0);
    };
    entries.lower[offset] = entry(lower_.array());
    entries.diagonal[offset] = entry(this->array());
    entries.upper[offset] = entry(upper_.array());
  }

  template <int Dimension = 0>
  void fill(const Indices& indices, int varied, int count, const ThreeDiagonals<T>& entries,
            Index offset) const {
    if constexpr (Dimension < static_cast<int>(Indices::size())) {
      if (varied != Dimension) return fill<Dimension + 1>(indices, varied, count, entries, offset);
      fill_vectors<Dimension>(indices, count, entries.lower + offset, entries.diagonal + offset,
                              entries.upper + offset);
    }
  }

  template <int Dimension>
  PASCALTDMA_WITH_AVX2 PASCALTDMA_FLATTEN void fill_vectors(const Indices indices, int count,
                                                            T* __restrict a, T* __restrict b,
                                                            T* __restrict c) const {
    const auto first = static_cast<int>(indices[Dimension]);
    for (int k = 0; k < count; ++k) {
      a[k] = lower_.array().call(indices, Dimension, first + k);
      b[k] = this->array().call(indices, Dimension, first + k);
      c[k] = upper_.array().call(indices, Dimension, first + k);
    }
  }

  ComputedEvaluator<T, Lower> lower_;
  ComputedEvaluator<T, Upper> upper_;
};

}  // namespace PascalTDMA::detail
