#include <PascalTDMA/detail/kernels/Table.hpp>

#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/tuning/TeamBudget.hpp>

namespace PascalTDMA::detail {

TableLayout TableLayout::of(const Distribution& distribution, const SystemType& type,
                            const DeviceTraits& device, const Tuning& tuning,
                            bool rows_are_fastest) {
  const Index rows = distribution.shape.rows();
  const KernelProblem problem{distribution.shape.lines(),
                              rows,
                              type,
                              MatrixKind::shared,
                              rows_are_fastest,
                              !distribution.exchanges,
                              !distribution.exchanges && !distribution.options.cyclic};
  if (type.block > 1) {
    const KernelChoice choice = choose_kernel(problem, device, tuning);
    return {.rows = rows,
            .runs = choice.chunks,
            .run_length = static_cast<int>(choice.chunk_rows),
            .is_bordered = choice.is_bordered(),
            .wraps = choice.chunks == 1 && !problem.is_open && !distribution.exchanges};
  }
  if (!device.has_teams()) {
    const bool is_one_tile = !distribution.exchanges && rows >= 2 && rows <= tuning.longest_tile;
    TableLayout layout{rows, divide_up(rows, serial_run), serial_run, 1,
                       is_one_tile && type.reach == 1 && distribution.pivots()};
    if (type.reach > 1 && distribution.has_cells())
      layout.tree_runs = static_cast<int>(
          divide_up(choose_kernel(problem, device, tuning).chunk_rows, serial_run));
    return layout;
  }
  const int length = TeamBudget(Operation::substitute, type, rows_are_fastest, false).run_length;
  if (type.reach > 1 && distribution.has_cells()) {
    return {rows,   divide_up(rows, length),
            length, runs_side_by_side<most_reach>,
            false,  choose_kernel(problem, device, tuning).runs};
  }
  return {rows, divide_up(rows, length), length, rows_are_fastest ? runs_side_by_side<1> : 1};
}

MatrixKind kind_of(const MatrixDescription& matrix, const SystemType& type, bool on_teams) {
  bool shares_rows =
      !matrix.is_adapted() &&
      (matrix.block == 1 || (has_quick_blocks(type) && !matrix.has_pins() && !matrix.has_shift()));
  for (int k = -matrix.reach; k <= matrix.reach; ++k)
    shares_rows = shares_rows && matrix.diagonal(k).line_offset.is_constant();
  if (!shares_rows) return MatrixKind::per_line;
  // The factors of three diagonals can pin only a first row.
  if (matrix.shift.line_offset.is_constant() && matrix.pinned.cells.line_offset.is_constant() &&
      (matrix.reach > 1 || !matrix.ends.pins_last))
    return MatrixKind::shared;
  return on_teams && matrix.reach == 1 ? MatrixKind::shifted : MatrixKind::per_line;
}

}  // namespace PascalTDMA::detail
