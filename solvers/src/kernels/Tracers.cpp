#include "kernels/Tracers.hpp"

#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/input/MatrixForm.hpp>

namespace PascalTDMA::detail {
namespace {

bool pays(const Call& call, Index matrices, const KernelResources& resources) {
  const Tuning& tuning = resources.tuning;
  if (matrices == call.lines || matrices == 1 || call.lines < tile_unit) return false;
  if (resources.device.has_teams())
    return matrices >= tuning.tracer_lines && matrices * call.rows() >= tuning.tracer_cells;
  // A few tracers would not employ many more threads.
  return matrices >= tuning.tracer_lines || (matrices >= tile_unit && call.lines <= 4 * matrices);
}

PerDimension strides_of(const LineMap& lines, const Traversal& traversal) {
  PerDimension strides = traversal.place_strides();
  for (Index& stride : strides) stride = lines(stride);
  return strides;
}

}  // namespace

bool takes_tracers_in_turn(const SystemType& type, const DeviceTraits& device) {
  return device.has_teams() ? has_tracer_kernels(type, true)
                            : type.block == 1 || has_tuned_blocks(type);
}

void put_tracers_last(Call& call, ScalarType arithmetic, const KernelResources& resources) {
  const Traversal old = call.traversal;
  const Shape& shape = old.shape();
  // A callable has its own copy of the order.
  if (shape.rank() <= 2 || !call.made.empty() || call.is_kept_across_ranks || !call.has_cells())
    return;
  MatrixDescription& matrix = call.matrix;
  const SystemType type{call.rhs.type,       matrix.type,  arithmetic,
                        matrix.is_diffusion, matrix.reach, matrix.block};
  if (!takes_tracers_in_turn(type, resources.device)) return;
  const MatrixForm form = form_of(call);
  const int fastest = old.dimension_at(0);
  // Tracers that lie side by side read their matrix once anyway, if they fill a warp or a vector.
  const bool fill_lanes = !form.varies[fastest] && !old.rows_are_fastest() &&
                          (resources.device.has_teams() || shape.extent(fastest) >= tile_unit);
  if (fill_lanes || !pays(call, form.distinct_lines(shape).lines(), resources)) return;

  PerDimension ranking = strides_of(call.x.cells.line_offset, old);
  for (int dimension = 0; dimension < max_rank; ++dimension) {
    if (!form.varies[dimension]) ranking[dimension] = LineMap::endless - max_rank + dimension;
  }
  ranking[shape.axis()] = call.x.cells.row_stride;
  call.traversal = {shape, ranking};
  call.rows_are_fastest = call.traversal.rows_are_fastest();

  const auto reorder = [&](LineMap& lines) { lines = call.traversal.map(strides_of(lines, old)); };
  for (int k = -matrix.reach; k <= matrix.reach; ++k) reorder(matrix.diagonal(k).line_offset);
  for (LineMap* lines :
       {&matrix.shift.line_offset, &matrix.pinned.cells.line_offset,
        &matrix.bounds.begin.cells.line_offset, &matrix.bounds.end.cells.line_offset,
        &call.rhs.line_offset, &call.x.cells.line_offset, &call.line_number})
    reorder(*lines);
}

Index count_tracers(const Call& call, const KernelResources& resources) {
  const MatrixDescription& matrix = call.matrix;
  const PerDimension steps = call.traversal.place_strides();
  Index matrices = call.lines;
  for (int place = call.traversal.shape().rank() - 2; place >= 0; --place) {
    const int dimension = call.traversal.dimension_at(place);
    if (call.traversal.shape().extent(dimension) == 1) continue;
    const Index step = steps[dimension];
    const auto repeats = [&](const auto& array) { return array.line_offset(step) == 0; };
    if (!matrix.all_operands(repeats) || !repeats(matrix.pinned.cells) ||
        !repeats(matrix.bounds.begin.cells) || !repeats(matrix.bounds.end.cells))
      break;
    matrices = step;
  }
  return pays(call, matrices, resources) ? call.lines / matrices : 1;
}

}  // namespace PascalTDMA::detail
