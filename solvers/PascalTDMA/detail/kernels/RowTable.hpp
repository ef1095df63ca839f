#pragma once

// The rows of a matrix that all lines share, prepared once and laid out for the kernel that reads
// them. They stay in the cache, so a solve moves only x.

#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class Coef>
struct RunSummary {
  Segment<Coef, Coef> segment;
  RunGrowth<RealOf<Coef>> growth;
};

/// For teams along rows, whose neighbouring threads take neighbouring runs, the same word of this
/// many runs lies side by side.
inline constexpr int table_block = 16;

/// The words of one run. They are its factors; or, where lines differ by a shift, its a, b and c.
template <class Coef>
struct RunWords {
  static constexpr int per_row = 5;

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

  template <class... Word>
  KOKKOS_FORCEINLINE_FUNCTION void write(int k, const Word&... word) const {
    int next = 0;
    ((at(k, next++) = word), ...);
  }
};

struct TableLayout {
  Index runs = 0;
  int run_length = 0;
  int block = 1;  ///< 1 or table_block

  bool operator==(const TableLayout&) const = default;

  Index words() const { return round_up(runs, block) * run_length * RunWords<float>::per_row; }
};

template <class Coef>
struct RowTable {
  TableLayout layout;
  Coef* words = nullptr;
  RunSummary<Coef>* summaries = nullptr;

  static RowTable in(Arena& arena, const TableLayout& layout) {
    Coef* const words = arena.take<Coef>(layout.words());
    return {layout, words, arena.take<RunSummary<Coef>>(layout.runs)};
  }

  static Index bytes(const TableLayout& layout) {
    return Arena::bytes_for<Coef>(layout.words()) + Arena::bytes_for<RunSummary<Coef>>(layout.runs);
  }

  /// For a layout without blocks, in which rows follow each other whatever their runs.
  KOKKOS_FORCEINLINE_FUNCTION RunWords<Coef> from_row(Index row) const {
    return {words + row * RunWords<Coef>::per_row, 1};
  }

  /// Block is the layout's. As a constant, it makes the offsets of the words constants too.
  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION RunWords<Coef> run(Index index) const {
    const Index place = index & (Block - 1);
    return {words + (index - place) * layout.run_length * RunWords<Coef>::per_row + place, Block};
  }
};

/// Fills one run of a table from the first line of a matrix.
template <class Matrix, class Coef>
struct FillTable {
  static constexpr int loaded_rows = 8;

  KOKKOS_FUNCTION void operator()(Index run) const {
    const Index first = run * table.layout.run_length;
    const auto count = static_cast<int>(Kokkos::min<Index>(table.layout.run_length, rows - first));
    const RunWords<Coef> words =
        table.layout.block == 1 ? table.template run<1>(run) : table.template run<table_block>(run);
    for (int done = 0; done < table.layout.run_length; done += loaded_rows) {
      Row<Coef, Coef> given[loaded_rows] = {};
      if (done < count)
        read_rows(matrix, 0, {first + done, Kokkos::min(int{loaded_rows}, count - done)}, given);
      for (int k = 0; k < loaded_rows; ++k)
        words.write(done + k, given[k].a, given[k].b, given[k].c);
    }
    if (factors) table.summaries[run] = factor(words, count);
  }

  KOKKOS_FUNCTION static RunSummary<Coef> factor(const RunWords<Coef>& words, int count) {
    RunSummary<Coef> run{as_segment(words.row(0, Coef(0))), {}};
    const auto write = [&](int k, const RowFactors<Coef>& row) {
      words.write(k, row.forward.inverse, row.forward.a, row.forward.first_c, row.backward.a,
                  row.backward.c);
    };
    Coef a(0);
    for (int k = 0; k + 1 < count; ++k) {
      const Row<Coef, Coef> next = words.row(k + 1, Coef(0));
      write(k, factor_row(run.segment, a, next, run.growth));
      run.growth.end_row(k);
      a = next.a;
    }
    write(count - 1, factor_last_row(a));
    return run;
  }

  Matrix matrix;
  Index rows;
  RowTable<Coef> table;
  bool factors;
};

/// With the factors of a matrix that all lines share.
template <class Space, class Matrix, class Coef>
void factor_into(const Space& exec, const Matrix& matrix, Index rows, const RowTable<Coef>& table) {
  for_each_index("PascalTDMA::factor rows", exec, table.layout.runs,
                 FillTable<Matrix, Coef>{matrix, rows, table, true});
}

/// With the rows that lines share before their shifts and pins.
template <class Space, class Matrix, class Coef>
void copy_into(const Space& exec, Matrix matrix, Index rows, const RowTable<Coef>& table) {
  matrix.shift = {};
  matrix.pinned = {};
  matrix.pins_zero_shift = false;
  for_each_index("PascalTDMA::copy rows", exec, table.layout.runs,
                 FillTable<Matrix, Coef>{matrix, rows, table, false});
}

}  // namespace PascalTDMA::detail
