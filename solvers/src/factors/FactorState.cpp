// Where the parts of factors lie.

#include <PascalTDMA/detail/factors/FactorState.hpp>

#include <random>

namespace PascalTDMA::detail {

ArrayCopy::ArrayCopy(const MatrixForm& form, bool varies_by_row, const Distribution& distribution,
                     Index cell_bytes, Index& end)
    : is_number(false), offset(end) {
  const Shape& shape = distribution.shape;
  if (shape.lines() == 0 || shape.rows() == 0) return;
  const Traversal all_lines(shape, distribution.strides);
  const Traversal stored(form.distinct_lines(shape), distribution.strides);
  lines = stored.shape().lines();
  rows = varies_by_row ? shape.rows() : 1;
  rows_are_fastest = varies_by_row && (lines == 1 || all_lines.rows_are_fastest());
  to_line = stored.map(all_lines.place_strides());
  strides = form.where_varying(stored.place_strides());
  for (Index& stride : strides) stride *= rows_are_fastest ? rows : 1;
  if (varies_by_row) strides[shape.axis()] = rows_are_fastest ? 1 : lines;
  end += round_up(lines * rows * cell_bytes, Arena::alignment);
}

KeptCouplings::KeptCouplings(const Round& round, const MatrixForm& form, const Shape& shape,
                             Index coupling_bytes, Index& end)
    : offset(end), matrices(round.owned.count) {
  if (round.owned_records() == 0) return;
  const Shape distinct = form.distinct_lines(shape);
  if (distinct.lines() < matrices) {
    matrices = distinct.lines();
    to_matrix = by_number(shape).map(form.where_varying(distinct.line_number_strides()));
    first_line = round.owned.first;
  }
  end += round_up(matrices * round.holders() * coupling_bytes, Arena::alignment);
}

Index new_factor_identity(const Communicator& comm) {
  // A count would repeat on communicators that share only some ranks.
  thread_local std::mt19937_64 random(std::random_device{}());
  return comm.minimum(1 + static_cast<Index>(random() >> 4U));
}

}  // namespace PascalTDMA::detail
