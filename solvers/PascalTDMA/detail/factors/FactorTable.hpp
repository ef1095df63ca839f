#pragma once

#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/array/Lines.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

inline constexpr int table_block_bytes = 128;

/// Where the words of each distinct matrix lie. Within a block of matrices the same word of each
/// lies side by side, for vector loads.
struct TableLayout {
  Index matrices = 0;
  Index runs = 0;
  int block_shift = 0;
  Index block_stride = 0;
  Index run_stride = 0;
  int word_stride = 0;

  KOKKOS_FORCEINLINE_FUNCTION Index block() const { return Index{1} << block_shift; }
  Index words() const { return divide_up(matrices, block()) * block_stride; }
};

/// The factors of a level of runs or of ranks, as kernels see them.
template <class Coef>
struct FactorTable {
  Coef* words = nullptr;
  TableLayout layout;
  LineMap line_to_matrix{.inner_stride = 1};
  Index first_line = 0;

  KOKKOS_FORCEINLINE_FUNCTION Index matrix_of(Index line) const {
    return line_to_matrix(first_line + line);
  }

  KOKKOS_FORCEINLINE_FUNCTION RunWords<Coef> at(Index matrix, Index run) const {
    return {words + (matrix >> layout.block_shift) * layout.block_stride +
                (matrix & (layout.block() - 1)) + run * layout.run_stride,
            layout.word_stride};
  }

  /// The table of the MergeFactors between chunks of `runs` runs, a power of two.
  FactorTable every(Index runs) const {
    FactorTable result = *this;
    result.layout.runs = divide_up(layout.runs, runs);
    result.layout.run_stride *= runs;
    return result;
  }
};

/// One of several tables in the same storage.
struct TablePlace {
  TableLayout layout;
  Index first_word = 0;
  LineMap line_to_matrix{.inner_stride = 1};
  Index first_line = 0;

  Index end_word() const { return first_word + layout.words(); }

  template <class Coef>
  FactorTable<Coef> in(Coef* words) const {
    return {words + first_word, layout, line_to_matrix, first_line};
  }
};

}  // namespace PascalTDMA::detail
