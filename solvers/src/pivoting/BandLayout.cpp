#include <PascalTDMA/detail/pivoting/BandLayout.hpp>

#include <PascalTDMA/detail/numbers/Partition.hpp>

#include <limits>

namespace PascalTDMA::detail {

BandLayout BandLayout::of(const Distribution& distribution, const MatrixForm& form,
                          const Traversal& traversal) {
  const Shape& shape = distribution.shape;
  if (shape.lines() == 0) return {};
  const Index ranks = std::ssize(distribution.rows_by_rank);
  const Shape distinct = form.distinct_lines(shape);
  const bool replicated = distinct.lines() <= shape.lines() / ranks;
  const Shape& source = replicated ? distinct : shape;
  const Traversal each_matrix(source, distribution.strides);
  const Share kept =
      replicated ? Share{0, source.lines()} : share_of(source.lines(), ranks, distribution.rank);
  const PerDimension strides =
      distribution.exchanges ? source.line_number_strides() : each_matrix.place_strides();
  return {.read = source.lines(),
          .read_to_line = each_matrix.map(traversal.place_strides()),
          .read_to_number = each_matrix.map(source.line_number_strides()),
          .read_to_line_number = each_matrix.map(shape.line_number_strides()),
          .replicated = replicated,
          .kept = kept.count,
          .kept_strides = replicated ? form.where_varying(strides) : strides,
          .first_kept = kept.first};
}

}  // namespace PascalTDMA::detail
