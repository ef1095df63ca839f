#include <PascalTDMA/detail/pivoting/BandLayout.hpp>

#include <PascalTDMA/detail/numbers/Partition.hpp>
#include <PascalTDMA/detail/pivoting/BandLU.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <limits>

namespace PascalTDMA::detail {

void require_band_lu() {
  if (has_band_lu) return;
  fail("pivoting is partial, which needs the package KokkosKernels, but PascalTDMA was built ",
       "without it");
}

BandShape band_shape(const Distribution& distribution, bool on_host) {
  // A cache line of doubles on a CPU, and a warp on a GPU.
  const BandShape shape{distribution.all_rows, distribution.options.cyclic, on_host ? 8 : 32,
                        distribution.is_structured() ? 2 : 1};
  if (!is_addressable(shape.rows, shape.height())) {
    fail("a line has ", shape.rows, " rows but pivoting allows at most ",
         std::numeric_limits<int>::max() / shape.height());
  }
  return shape;
}

BandLayout::BandLayout(const Distribution& distribution, const MatrixForm& form,
                       const Traversal& traversal) {
  const Shape& shape = distribution.shape;
  if (shape.lines() == 0) return;
  const Index ranks = std::ssize(distribution.rows_by_rank);
  const Shape distinct = form.distinct_lines(shape);
  replicated = distinct.lines() <= shape.lines() / ranks;

  const Shape& source = replicated ? distinct : shape;
  const Traversal each_matrix(source, distribution.strides);
  read = source.lines();
  read_to_line = each_matrix.map(traversal.place_strides());
  read_to_number = each_matrix.map(source.line_number_strides());
  read_to_line_number = each_matrix.map(shape.line_number_strides());

  const Share share = replicated ? Share{0, read} : share_of(read, ranks, distribution.rank);
  kept = share.count;
  first_kept = share.first;
  kept_strides =
      distribution.exchanges ? source.line_number_strides() : each_matrix.place_strides();
  if (replicated) kept_strides = form.where_varying(kept_strides);
}

}  // namespace PascalTDMA::detail
