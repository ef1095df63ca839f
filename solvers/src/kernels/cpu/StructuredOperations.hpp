#pragma once

// What a StructuredSweep does with the rows of a run. An operation is made from the run's Segment,
// extends that row by row, and saves it. Each step keeps what `back` needs to find its unknown.

#include "structured/FiveTable.hpp"

#include <PascalTDMA/detail/backend/Simd.hpp>

namespace PascalTDMA::detail {

/// For any run. Its border is its coupling to the unknown before it.
template <class Number, int N, class Pivot>
struct BorderedRun {
  using Kept = Pivot;
  using Value = Block<Number, N, 1>;
  static constexpr bool reads_matrix = true;

  PASCALTDMA_INLINE explicit BorderedRun(const BlockSegment<Number, N>& run) : segment(run) {}
  PASCALTDMA_INLINE void save(BlockSegment<Number, N>& run) const { run = segment; }

  template <class Next, class Steps>
  PASCALTDMA_INLINE Kept extend(const Next& next, const Steps& /*steps*/, int /*k*/,
                                Growth<RealOf<Number>>& growth) {
    const Kept pivot = merge(segment, next, growth);
    if constexpr (sizeof(typename RealOf<Number>::Scalar) == sizeof(float)) {
      flush_subnormals(segment.first.c);
      flush_subnormals(segment.last.a);
    }
    return pivot;
  }

  template <class Steps>
  PASCALTDMA_INLINE static Value back(const Kept& kept, const Steps& /*steps*/, int /*k*/,
                                      const Value& before, const Value& after) {
    return back_substitute(kept, before, after);
  }

  PASCALTDMA_INLINE static void flush_subnormals(Block<Number, N>& block) {
#pragma GCC unroll 4
    for (int k = 0; k < N * N; ++k)
      block.at[k / N][k % N] = without_subnormals(block.at[k / N][k % N]);
  }

  BlockSegment<Number, N> segment;
};

/// For a whole, open line: the plain Thomas algorithm, at under half the arithmetic.
template <class Number, int N, class Pivot>
struct OpenRun {
  using Kept = Pivot;
  using Value = Block<Number, N, 1>;
  static constexpr bool reads_matrix = true;

  PASCALTDMA_INLINE explicit OpenRun(const BlockSegment<Number, N>& run) : last(run.last) {}

  PASCALTDMA_INLINE void save(BlockSegment<Number, N>& run) const {
    run.last.b = last.b;
    run.last.c = last.c;
    run.last.d = last.d;
  }

  template <class Next, class Steps>
  PASCALTDMA_INLINE Kept extend(const Next& next, const Steps& /*steps*/, int /*k*/,
                                Growth<RealOf<Number>>& growth) {
    return extend_open(last, next, growth);
  }

  template <class Steps>
  PASCALTDMA_INLINE static Value back(const Kept& kept, const Steps& /*steps*/, int /*k*/,
                                      const Value& /*before*/, const Value& after) {
    return back_substitute(kept, after);
  }

  BlockRow<Number, N> last;
};

/// For five diagonals whose factors are in a FiveTable. Step k removes row k of the run.
template <class Number>
struct TabledRun {
  using Kept = Number;
  static constexpr bool reads_matrix = false;

  PASCALTDMA_INLINE explicit TabledRun(const BlockSegment<Number, 2>& run)
      : first(run.first.d), last(run.last.d) {}

  PASCALTDMA_INLINE void save(BlockSegment<Number, 2>& run) const {
    run.first.d = first;
    run.last.d = last;
  }

  template <class Steps>
  PASCALTDMA_INLINE Kept extend(const Number& next, const Steps& steps, int k,
                                Growth<RealOf<Number>>& /*growth*/) {
    return steps.template multipliers<Number>(k).template apply<0>(first, last, next);
  }

  template <class Steps>
  PASCALTDMA_INLINE static Pair<Number> back(const Kept& kept, const Steps& steps, int k,
                                             const Pair<Number>& before,
                                             const Pair<Number>& after) {
    return back_substitute(steps.pivot(k, kept), before, after);
  }

  Pair<Number> first, last;
};

}  // namespace PascalTDMA::detail
