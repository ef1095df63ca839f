#pragma once

#include <PascalTDMA/detail/factors/RowTable.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>
#include <PascalTDMA/detail/kernels/KernelChoice.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// This rank's rows of the user's problem, or a window of them. Memory holds Entries and Cells; the
/// arithmetic is on Coefs and Values, which are wider with Precision::extended.
template <class MatrixType, class ValueType>
struct RowSystem : Fields<InPrecisionOf<typename MatrixType::Entry, ValueType>> {
  using Matrix = MatrixType;
  using Entry = typename Matrix::Entry;
  using Cell = InPrecisionOf<Entry, ValueType>;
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

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, const Run& run, Element (&rows)[Most]) const {
    matrix.load(line, run, rows);
    this->rhs.template read<Most>(line, run, [&](int k, const Cell& d) { rows[k].d = d; });
  }
};

template <class Exec, class Entry, class Value>
using UniformSystem = RowSystem<UniformMatrix<Exec, Entry>, Value>;

template <class Entry, class Value>
using HostSystem = RowSystem<RowMatrix<Entry, HostArray<Entry>>, Value>;

/// Whether the kernels that read a RowTable are compiled for a System.
template <class Exec, class System>
inline constexpr bool has_tables =
    std::is_same_v<typename System::Matrix, UniformMatrix<Exec, typename System::Entry>>;

template <class Matrix>
MatrixKind kind_of(const Matrix& matrix) {
  const auto is_shared = [](const auto&... array) {
    return (array.cells.line_offset.is_constant() && ...);
  };
  if (!is_shared(matrix.lower, matrix.diagonal, matrix.upper)) return MatrixKind::per_line;
  return is_shared(matrix.shift, matrix.pinned) ? MatrixKind::shared : MatrixKind::shifted;
}

template <class System>
inline constexpr bool is_extended = !std::is_same_v<typename System::Cell, typename System::Value>;

}  // namespace PascalTDMA::detail
