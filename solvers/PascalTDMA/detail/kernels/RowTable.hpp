#pragma once

#include <PascalTDMA/detail/algebra/FactoredTree.hpp>
#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/kernels/Table.hpp>

namespace PascalTDMA::detail {

template <class Coef, int Reach = 1>
struct RunSummary {
  std::conditional_t<(Reach > 1), BlockSegment<Coef, Reach>, Segment<Coef, Coef>> segment;
  RunGrowth<RealOf<Coef>> growth;
};

/// The words of one run. They are its factors; or, where lines differ by a shift, its rows.
template <class Coef, int Reach = 1>
struct RunWords {
  static constexpr int per_row = 4 * Reach + 1;

  Coef* words;
  int stride;
  int row_words = per_row;

  KOKKOS_FORCEINLINE_FUNCTION Coef& at(int k, int word) const {
    return words[Index{k * row_words + word} * stride];
  }

  KOKKOS_FORCEINLINE_FUNCTION ForwardFactors<Coef> forward(int k) const {
    return {at(k, 0), at(k, 1), at(k, 2)};
  }
  KOKKOS_FORCEINLINE_FUNCTION BackwardFactors<Coef> backward(int k) const {
    return {at(k, 3), at(k, 4)};
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> row(int k, const Value& d) const {
    return {at(k, 0), at(k, 1), at(k, 2), d};
  }

  /// The same two of a wider band. Step k removes row k of the run.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION BandMultipliers<T, Reach> multipliers(int k) const {
    BandMultipliers<T, Reach> by;
    by.inverse = T(at(k, 0));
    PASCALTDMA_UNROLL_BY(8)
    for (int p = 0; p < Reach; ++p) {
      by.below[p] = T(at(k, 1 + p));
      by.first[p] = T(at(k, 1 + Reach + p));
    }
    return by;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION BandPivot<T, Reach> pivot(int k, const T& d) const {
    BandPivot<T, Reach> own;
    own.d = d;
    PASCALTDMA_UNROLL_BY(8)
    for (int q = 0; q < Reach; ++q) {
      own.a[q] = T(at(k, 1 + 2 * Reach + q));
      own.c[q] = T(at(k, 1 + 3 * Reach + q));
    }
    return own;
  }
};

template <class Coef, int Reach = 1>
struct RowTable {
  using Words = RunWords<Coef, Reach>;

  KOKKOS_FORCEINLINE_FUNCTION explicit RowTable(const Table& table)
      : run_length(table.layout.run_length),
        words(reinterpret_cast<Coef*>(table.words)),
        summaries(reinterpret_cast<RunSummary<Coef, Reach>*>(table.summaries)) {}

  /// Where no runs lie side by side, rows follow each other whatever their runs.
  KOKKOS_FORCEINLINE_FUNCTION Words from_row(Index row) const {
    return {words + row * Words::per_row, 1};
  }

  /// `side_by_side` is the layout's. As a constant, it makes the offsets of the words constants
  /// too.
  KOKKOS_FORCEINLINE_FUNCTION Words run(Index index, int side_by_side) const {
    const Index place = index & (side_by_side - 1);
    return {words + (index - place) * run_length * Words::per_row + place, side_by_side};
  }

  int run_length;
  Coef* words;
  RunSummary<Coef, Reach>* summaries;
};

}  // namespace PascalTDMA::detail
