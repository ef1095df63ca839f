#pragma once

#include <PascalTDMA/detail/Communicator.hpp>
#include <PascalTDMA/detail/Distribution.hpp>
#include <PascalTDMA/detail/Lines.hpp>
#include <PascalTDMA/detail/Routes.hpp>
#include <PascalTDMA/detail/factored/FactorTable.hpp>

#include <bitset>

namespace PascalTDMA::detail {

struct MatrixForm {
  std::bitset<max_rank> varies;  ///< the dimensions along which the lines' matrices differ
  bool complex = false;
};

/// Collective. Throws on every rank if two differ. A rank without cells takes the others' `varies`.
MatrixForm agree_on(MatrixForm form, const Shape& shape, const Communicator& comm);

/// What the kernels that replay factors want of their table.
struct TableStyle {
  int run_length;
  int coef_bytes;
  bool for_teams;
};

/// How the factors of a MatrixForm are stored and exchanged: once for each distinct matrix.
struct FactorLayout {
  FactorLayout() = default;
  /// Without `routes` the lines are whole.
  FactorLayout(const Distribution& distribution, const Routes* routes, const MatrixForm& form,
               const TableStyle& style);

  TableLayout rows;
  PerDimension matrix_strides{};  ///< from a line's indices to its matrix in `rows`
  LineMap matrix_to_line;         ///< to a line that has it, in the plan's own Traversal

  /// Few matrices go to every rank. Otherwise each line's goes to its owner, as in a solve.
  bool replicated = false;
  Index sent = 0;
  LineMap sent_to_matrix;
  TableLayout ranks;
  LineMap owned_to_matrix{.inner_stride = 1};  ///< of `ranks`, from `first_owned` on
  Index first_owned = 0;
};

}  // namespace PascalTDMA::detail
