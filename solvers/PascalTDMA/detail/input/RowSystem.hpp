#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// This rank's rows of the user's matrix. The defaults cover numbers, and Views of Entry.
template <class EntryType, class Lower = Stored<EntryType>, class Diagonal = Stored<EntryType>,
          class Upper = Stored<EntryType>, class Shift = Stored<EntryType>>
struct RowMatrix {
  using Entry = EntryType;

  Lower lower;
  Diagonal diagonal;
  Upper upper;
  Shift shift;
  Stored<bool> pinned;
  bool is_shifted;
  bool starts_lines;  ///< whether row 0 here is the first of the whole line
  bool cyclic;

  /// For numbers and Views.
  bool is_the_same_in_all_lines() const {
    const auto constant = [](const auto&... array) {
      return (array.cells.line_offset.is_constant() && ...);
    };
    return constant(lower, diagonal, upper, shift, pinned);
  }

  /// The same matrix without its first rows.
  RowMatrix from_row(Index first) const {
    RowMatrix rest = *this;
    rest.lower.skip_rows(first);
    rest.diagonal.skip_rows(first);
    rest.upper.skip_rows(first);
    rest.starts_lines = starts_lines && first == 0;
    return rest;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_pinned_row(Index line, Index row) const {
    return starts_lines && row == 0 && pinned.at(line, 0);
  }

  /// The first row of a whole line, as it is solved.
  template <class Coef, class Value>
  KOKKOS_FORCEINLINE_FUNCTION Row<Coef, Value> first_row(Index line,
                                                         const Row<Coef, Value>& given) const {
    if (pinned.at(line, 0)) return {Coef(0), Coef(1), Coef(0), Value(0)};
    return {cyclic ? given.a : Coef(0), given.b, given.c, given.d};
  }

  /// Starts the loads of a run and uses none of them, so that all are in flight together.
  template <int Most, class Coef, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void load_matrix(Index line, const Run& rows,
                                               Row<Coef, Value> (&run)[Most]) const {
    lower.template read<Most>(line, rows, [&](int k, const auto& a) { run[k].a = a; });
    diagonal.template read<Most>(line, rows, [&](int k, const auto& b) { run[k].b = b; });
    upper.template read<Most>(line, rows, [&](int k, const auto& c) { run[k].c = c; });
  }

  /// Completes a loaded run.
  template <int Most, class Coef, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void adjust(Index line, Index row,
                                          Row<Coef, Value> (&run)[Most]) const {
    if (is_shifted) {
      const Coef lambda = shift.at(line, 0);
      PASCALTDMA_UNROLL
      for (int k = 0; k < Most; ++k) run[k].b += lambda;
    }
    if (starts_lines && row == 0) run[0] = first_row(line, run[0]);
  }
};

/// This rank's rows of the user's problem. Memory holds Entries and Cells; the arithmetic is on
/// Coefs and Values, which are wider with Precision::extended.
template <class Matrix, class ValueType>
struct RowSystem : Matrix, Fields<InPrecisionOf<typename Matrix::Entry, ValueType>> {
  using Entry = typename Matrix::Entry;
  using Cell = InPrecisionOf<Entry, ValueType>;
  using Coef = InPrecisionOf<ValueType, Entry>;
  using Value = ValueType;
  using Element = Row<Entry, Cell>;
  using Reduced = ReducedSystem<Coef, Value>;

  static Reduced chunk_level(const RecordsOf<Reduced>& records, Index /*chunk_rows*/) {
    return {records};
  }
  static Reduced rank_level(const RecordsOf<Reduced>& records, int /*round*/) { return {records}; }

  RowSystem window(Index line_count, Index first_row, Index rows) const {
    RowSystem part{this->from_row(first_row), *this};
    part.lines = line_count;
    part.keep_rows(first_row, rows);
    return part;
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, const Run& rows, Element (&run)[Most]) const {
    this->load_matrix(line, rows, run);
    this->rhs.template read<Most>(line, rows, [&](int k, const Cell& d) { run[k].d = d; });
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, const Run& rows, const Value& /*before*/,
                                         Cell (&x)[Most]) const {
    this->output.store(line, rows, x);
  }
};

template <class Entry, class Value>
using StoredSystem = RowSystem<RowMatrix<Entry>, Value>;

// clang-format off
/// Expands `each(first, Entry, Value)` for every StoredSystem.
#define PASCALTDMA_EVERY_PAIR(each, first)                     \
  each(first, float, float)                                    \
  each(first, float, double)                                   \
  each(first, double, double)                                  \
  each(first, float, Kokkos::complex<float>)                   \
  each(first, float, Kokkos::complex<double>)                  \
  each(first, double, Kokkos::complex<double>)                 \
  each(first, Kokkos::complex<float>, Kokkos::complex<float>)  \
  each(first, Kokkos::complex<float>, Kokkos::complex<double>) \
  each(first, Kokkos::complex<double>, Kokkos::complex<double>)
// clang-format on

}  // namespace PascalTDMA::detail
