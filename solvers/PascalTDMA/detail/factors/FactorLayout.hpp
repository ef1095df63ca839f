#pragma once

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/factors/FactorTable.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <vector>

namespace PascalTDMA::detail {

/// What the kernels that replay factors want of their table.
struct TableStyle {
  int run_length;
  int coef_bytes;
  bool for_teams;
};

/// How the factors of a MatrixForm are stored and exchanged: once for each distinct matrix.
struct FactorLayout {
  FactorLayout() = default;
  /// `window_rows` is 0 unless the neighbour exchange serves the matrix.
  FactorLayout(const Distribution& distribution, const Rounds& route, const MatrixForm& form,
               const TableStyle& style, Index window_rows);

  Index words = 0;  ///< of all tables

  TablePlace rows;
  PerDimension matrix_strides{};  ///< from a line's indices to its matrix in `rows`
  LineMap matrix_to_line;         ///< to a line that has it, in the plan's own Traversal

  /// The rows and the tables of the two windows. A window of all rows is `rows` itself.
  Index window = 0;
  TablePlace head, tail;

  /// Few matrices go to every owner. Otherwise each line's goes to its own, as in a solve.
  bool replicated = false;
  LineMap sent_to_matrix;
  std::vector<TablePlace> rounds;
};

}  // namespace PascalTDMA::detail
