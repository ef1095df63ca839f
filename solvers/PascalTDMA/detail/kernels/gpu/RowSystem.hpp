#pragma once

#include <PascalTDMA/detail/input/AdaptedMatrix.hpp>
#include <PascalTDMA/detail/input/Output.hpp>
#include <PascalTDMA/detail/kernels/Records.hpp>
#include <PascalTDMA/detail/kernels/RowTable.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// This rank's rows of the user's problem, or a window of them. Memory holds Entries and Cells; the
/// arithmetic is on Coefs and Values, which are wider with Precision::extended.
template <class MatrixType, class ValueType, class Rhs>
struct RowSystem : Fields<Rhs> {
  using Matrix = MatrixType;
  using Entry = typename Matrix::Entry;
  using Cell = typename Rhs::Entry;
  using Coef = InPrecisionOf<ValueType, Entry>;
  using Value = ValueType;
  using Element = Row<Entry, Cell>;
  using Reduced = ReducedSystem<Coef, Value>;

  Matrix matrix;
  Index first_row = 0;  ///< of the `length` rows that are swept
  MatrixKind kind = MatrixKind::per_line;
  RowTable<Coef> table{};  ///< for the other kinds

  RowSystem window(Index line_count, Index first, Index rows) const {
    RowSystem part{*this, matrix, first};
    part.lines = line_count;
    part.length = rows;
    return part;
  }

  /// The same problem for other kernels.
  template <class OtherMatrix, class OtherValue>
  RowSystem<OtherMatrix, OtherValue, Rhs> as() const {
    return {*this, matrix, first_row, kind, table};
  }

  /// The right-hand side comes first, since a callable diagonal waits for its loads.
  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, const Run& run, Element (&rows)[Most]) const {
    this->rhs.template read<Most>(line, run, [&](int k, const Cell& d) { rows[k].d = d; });
    matrix.load(line, run, rows);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_terms(Index line) const { matrix.prefetch_terms(line); }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, const Run& run, Cell (&x)[Most]) const {
    this->output.store(line, run, matrix.solved_in(line, run), x);
  }
};

template <class Exec, class Entry, class Value>
using UniformSystem =
    RowSystem<UniformMatrix<Exec, Entry>, Value, UniformArray<Exec, InPrecisionOf<Entry, Value>>>;

template <class Entry, class Value>
using HostSystem = RowSystem<AdaptedMatrix<RowMatrix<Entry, HostArray<Entry>>>, Value,
                             HostArray<InPrecisionOf<Entry, Value>>>;

/// Whether the kernels that read a RowTable are compiled for a System.
template <class Exec, class System, class Uniform = UniformMatrix<Exec, typename System::Entry>>
inline constexpr bool has_tables =
    !has_sum<typename System::Value> &&
    std::is_same_v<typename System::Matrix,
                   std::conditional_t<Teams<Exec>::exist, typename Uniform::Plain, Uniform>>;

template <class Matrix>
MatrixKind kind_of(const Matrix& matrix) {
  const auto is_shared = [](const auto&... array) {
    return (array.cells.line_offset.is_constant() && ...);
  };
  if (matrix.is_adapted() || !is_shared(matrix.lower, matrix.diagonal, matrix.upper))
    return MatrixKind::per_line;
  // A table's factors can pin only a first row.
  const bool shares_all = is_shared(matrix.shift, matrix.pinned) && !matrix.ends.pins_last;
  return shares_all ? MatrixKind::shared : MatrixKind::shifted;
}

template <class System>
inline constexpr bool has_callable = false;
template <class Matrix, class Value, class Rhs>
inline constexpr bool has_callable<RowSystem<Matrix, Value, Rhs>> =
    Matrix::has_callable || is_computed<Rhs>;

template <class System>
inline constexpr bool is_extended =
    !std::is_same_v<typename System::Cell, Unknown<typename System::Value>>;

}  // namespace PascalTDMA::detail
