#include <PascalTDMA/detail/factored/FactorLayout.hpp>

#include <PascalTDMA/detail/Message.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <string>

namespace PascalTDMA::detail {
namespace {

using Dimensions = std::bitset<max_rank>;

std::string describe(Index bits) {
  const Dimensions varies(bits);
  if (varies.none()) return "is shared by all lines";
  std::string text = "varies with index";
  for (int dimension = 0; dimension < max_rank; ++dimension) {
    if (varies[dimension]) text += join(text.back() == 'x' ? " " : " and ", dimension);
  }
  return text;
}

/// The field with one line for each distinct matrix.
Shape distinct_lines(const Shape& shape, const Dimensions& varies) {
  ArrayLayout field{.rank = shape.rank()};
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    if (varies[dimension] || dimension == shape.axis()) {
      field.extents[dimension] = shape.extent(dimension);
    }
  }
  return {field, shape.axis()};
}

PerDimension only(const Dimensions& varies, PerDimension strides) {
  for (int dimension = 0; dimension < max_rank; ++dimension) {
    if (!varies[dimension]) strides[dimension] = 0;
  }
  return strides;
}

/// Visits lines in the order of their numbers, which is the same on all ranks.
Traversal by_number(const Shape& shape) { return {shape, shape.line_number_strides()}; }

TableLayout lay_out(Index matrices, Index runs, int row_count, const TableStyle& style,
                    bool along_rows) {
  const Index words = RunWords<float>::joint_words + RunWords<float>::row_words * row_count;
  const unsigned full_block = table_block_bytes / style.coef_bytes;
  // Neighbouring threads of a team then take neighbouring runs of one matrix.
  if (style.for_teams && (along_rows || matrices < full_block)) {
    return {matrices, runs, 0, runs * words, 1, static_cast<int>(runs)};
  }
  const unsigned block = matrices < full_block ? 1 : full_block;
  return {matrices,
          runs,
          std::countr_zero(block),
          runs * words * block,
          words * block,
          static_cast<int>(block)};
}

}  // namespace

MatrixForm agree_on(MatrixForm form, const Shape& shape, const Communicator& comm) {
  constexpr Index no_opinion = std::numeric_limits<Index>::max();
  const bool has_cells = shape.lines() > 0 && shape.rows() > 0;
  const auto bits = static_cast<Index>(form.varies.to_ulong());
  std::array<Index, 4> least{has_cells ? bits : no_opinion, has_cells ? -bits : no_opinion,
                             form.complex ? 1 : 0, form.complex ? 0 : 1};
  comm.minimum(least);
  if (least[2] + least[3] == 0) fail("the matrix is complex on some ranks but real on others");
  if (least[0] == no_opinion) return {{}, form.complex};
  if (least[0] != -least[1]) {
    fail("ranks disagree on the form of the matrix: it ", describe(least[0]), " on some but ",
         describe(-least[1]), " on others");
  }
  return {Dimensions(least[0]), form.complex};
}

FactorLayout::FactorLayout(const Distribution& distribution, const Route& route,
                           const MatrixForm& form, const TableStyle& style, Index window_rows)
    : window(window_rows) {
  const Shape& shape = distribution.shape;
  const Shape distinct = distinct_lines(shape, form.varies);
  const Index matrices = shape.lines() == 0 ? 0 : distinct.lines();
  const Traversal all_lines(shape, distribution.strides);
  const Traversal each_matrix(distinct, distribution.strides);
  const auto add = [&](const TableLayout& table) {
    const TablePlace place{table, words};
    words = place.end_word();
    return place;
  };
  const auto add_rows = [&](Index count) {
    return add(lay_out(matrices, divide_up(count, style.run_length), style.run_length, style,
                       all_lines.rows_are_fastest()));
  };
  rows = add_rows(shape.rows());
  matrix_strides = only(form.varies, each_matrix.place_strides());
  matrix_to_line = each_matrix.map(all_lines.place_strides());
  head = window == shape.rows() ? rows : add_rows(window);
  tail = window == shape.rows() ? rows : add_rows(window);

  replicated = matrices <= shape.lines() / std::ssize(distribution.rows_by_rank);
  sent_to_matrix = by_number(replicated ? distinct : shape).map(matrix_strides);
  for (const Round& round : route) {
    const Index owned = replicated ? std::min(matrices, round.owned.count) : round.owned.count;
    TablePlace& place = rounds.emplace_back(add(lay_out(owned, round.holders(), 0, style, false)));
    if (!replicated) continue;
    place.line_to_matrix = by_number(shape).map(only(form.varies, distinct.line_number_strides()));
    place.first_line = round.owned.first;
  }
}

}  // namespace PascalTDMA::detail
