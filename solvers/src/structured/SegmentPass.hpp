#pragma once

#include <PascalTDMA/detail/algebra/BlockRows.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// The Segments of m x m blocks and their Ends, as [chunk][line], in memory and in messages.
///
/// A Segment is its first row as the m x (2m + 1) matrix [c d a], and then its last as [b c d a].
/// Ends are `before` and then `last`.
template <class T>
struct SegmentRecords {
  T* segments = nullptr;
  T* ends = nullptr;
  Index lines = 0, chunks = 0;
  int m = 0;

  KOKKOS_FORCEINLINE_FUNCTION Index segment_words() const { return Index{m} * (5 * m + 2); }

  KOKKOS_FORCEINLINE_FUNCTION T* segment(Index line, Index chunk) const {
    return segments + (chunk * lines + line) * segment_words();
  }

  KOKKOS_FORCEINLINE_FUNCTION T* ends_of(Index line, Index chunk) const {
    return ends + (chunk * lines + line) * 2 * m;
  }

  /// `lane` takes a number from what a Block holds.
  template <class Number, int N, class Lane>
  KOKKOS_FORCEINLINE_FUNCTION void set(Index line, Index chunk, const BlockSegment<Number, N>& run,
                                       const Lane& lane) const {
    T* first = segment(line, chunk);
    T* last = first + N * (2 * N + 1);
    PASCALTDMA_UNROLL
    for (int p = 0; p < N; ++p, first += 2 * N + 1, last += 3 * N + 1) {
      first[N] = lane(run.first.d.at[p][0]);
      last[N + N] = lane(run.last.d.at[p][0]);
      PASCALTDMA_UNROLL
      for (int q = 0; q < N; ++q) {
        first[q] = lane(run.first.c.at[p][q]);
        first[N + 1 + q] = lane(run.first.a.at[p][q]);
        last[q] = lane(run.last.b.at[p][q]);
        last[N + q] = lane(run.last.c.at[p][q]);
        last[2 * N + 1 + q] = lane(run.last.a.at[p][q]);
      }
    }
  }
};

/// The Pass of a structured system.
template <class T>
struct SegmentPass {
  Step step;
  bool cyclic;
  FaultFlags faults;
  SegmentRecords<T> records;
  Share lines;

  KOKKOS_FORCEINLINE_FUNCTION bool closes_lines() const {
    return step == Step::whole || step == Step::inspect;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool writes_solution() const {
    return step == Step::whole || step == Step::reconstruct;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_stopped() const {
    return step == Step::reconstruct && faults.head->is_stopped;
  }

  KOKKOS_FORCEINLINE_FUNCTION void expect_ends(Index line, Index chunk) const {
    if (step == Step::reconstruct) prefetch_to_l1(records.ends_of(line, chunk));
  }

  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION BlockEnds<T, N> conclude(Index line, Index chunk,
                                                       const BlockSegment<T, N>& segment,
                                                       Growth<RealOf<T>>& growth) const {
    if (closes_lines()) return close_line(segment, cyclic, growth);
    if (step == Step::reconstruct)
      return *reinterpret_cast<const BlockEnds<T, N>*>(records.ends_of(line, chunk));
    records.set(line, chunk, segment, [](const T& number) { return number; });
    return {};
  }
};

}  // namespace PascalTDMA::detail
