#include <PascalTDMA/detail/factors/Snapshot.hpp>

#include <PascalTDMA/detail/input/MatrixForm.hpp>

namespace PascalTDMA::detail {
namespace {

/// Calls visit(operand, its rows), in one order for every matrix of a plan.
template <class Matrix, class Visit>
void for_each_kept_operand(Matrix& matrix, const Visit& visit) {
  for (int k = -matrix.reach; k <= matrix.reach; ++k) visit(matrix.diagonal(k), matrix.ends.rows);
  visit(matrix.shift, 1);
  for (const int side : {0, 1}) visit(matrix.outside[side], matrix.reach);
}

}  // namespace

Snapshot::Array Snapshot::carve(Arena& arena, const Call& call, const LineMap& lines,
                                ArrayCopy copy, Index cell_bytes) {
  if (!call.has_cells()) return {};
  const MatrixForm form = form_of(lines, call.traversal);
  const Traversal stored(form.distinct_lines(call.traversal.shape()),
                         call.traversal.place_strides());
  copy.lines = {0, stored.shape().lines()};
  copy.all_lines = call.lines;
  copy.rows_are_fastest = copy.lines.count == 1 || call.rows_are_fastest;
  if (copy.rows.count == 1) copy.rows_are_fastest = false;
  copy.to_line = stored.map(call.traversal.place_strides());
  return {copy, arena.take(copy.cells() * cell_bytes), form.where_varying(stored.place_strides())};
}

Snapshot::Snapshot(const Call& call, Arena& arena) : matrix_(call.matrix) {
  for_each_kept_operand(matrix_, [&](Operand& operand, Index rows) {
    Array& array = operands_.emplace_back();
    if (operand.is_number()) return;
    const ArrayCopy shape{.rows = {0, operand.row_stride != 0 ? rows : 1},
                          .equations = operand.equations,
                          .unknowns = operand.unknowns};
    array = carve(arena, call, operand.line_offset, shape, matrix_.type.bytes());
    operand = array.copy.operand(array.cells, matrix_.type);
  });
  const auto per_line = [&](const auto& given, Index cell_bytes) {
    return given.is_number()
               ? Array()
               : carve(arena, call, given.cells.line_offset, {.rows = {0, 1}}, cell_bytes);
  };
  pinned_ = per_line(matrix_.pinned, sizeof(Mark));
  begin_ = per_line(matrix_.bounds.begin, sizeof(Index));
  end_ = per_line(matrix_.bounds.end, sizeof(Index));
}

void Snapshot::fill(const Instance& exec, const Call& call) const {
  auto array = operands_.begin();
  for_each_kept_operand(call.matrix, [&](const Operand& operand, Index /*rows*/) {
    if (array->cells != nullptr)
      copy_operand(exec, operand, array->copy, matrix_.type, array->cells);
    ++array;
  });
  copy_cells(exec, call.matrix.pinned, pinned_.copy, reinterpret_cast<Mark*>(pinned_.cells));
  copy_cells(exec, call.matrix.bounds.begin, begin_.copy, reinterpret_cast<Index*>(begin_.cells));
  copy_cells(exec, call.matrix.bounds.end, end_.copy, reinterpret_cast<Index*>(end_.cells));
}

MatrixDescription Snapshot::matrix(const Traversal& traversal) const {
  MatrixDescription result = matrix_;
  auto array = operands_.begin();
  for_each_kept_operand(result, [&](Operand& operand, Index /*rows*/) {
    if (!operand.is_number())
      operand.line_offset = traversal.map(array->strides).times(operand.line_offset.inner_stride);
    ++array;
  });
  result.pinned.cells = {reinterpret_cast<const Mark*>(pinned_.cells),
                         traversal.map(pinned_.strides)};
  const auto place = [&](Bound& bound, const Array& own) {
    if (bound.bytes > 0)
      bound = {{own.cells, traversal.map(own.strides).times(sizeof(Index))}, 0, sizeof(Index)};
  };
  place(result.bounds.begin, begin_);
  place(result.bounds.end, end_);
  return result;
}

}  // namespace PascalTDMA::detail
