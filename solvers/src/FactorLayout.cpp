#include <PascalTDMA/detail/factors/FactorLayout.hpp>

#include <algorithm>
#include <bit>

namespace PascalTDMA::detail {
namespace {

TableLayout lay_out(Index matrices, Index runs, int row_count, const TableStyle& style,
                    bool along_rows) {
  const Index words = RunWords<float>::joint_words + RunWords<float>::row_words * row_count;
  const int full_block = table_block_bytes / style.coef_bytes;
  // Neighbouring threads of a team then take neighbouring runs of one matrix.
  if (style.for_teams && (along_rows || matrices < full_block)) {
    return {matrices, runs, 0, runs * words, 1, static_cast<int>(runs)};
  }
  const int block = matrices < full_block ? 1 : full_block;
  return {matrices,      runs, std::countr_zero(static_cast<unsigned>(block)), runs * words * block,
          words * block, block};
}

}  // namespace

FactorLayout::FactorLayout(const Distribution& distribution, const Rounds& route,
                           const MatrixForm& form, const TableStyle& style, Index window_rows)
    : window(window_rows) {
  const Shape& shape = distribution.shape;
  const Shape distinct = form.distinct_lines(shape);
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
  matrix_strides = form.where_varying(each_matrix.place_strides());
  matrix_to_line = each_matrix.map(all_lines.place_strides());
  head = window == shape.rows() ? rows : add_rows(window);
  tail = window == shape.rows() ? rows : add_rows(window);

  replicated = matrices <= shape.lines() / std::ssize(distribution.rows_by_rank);
  sent_to_matrix = by_number(replicated ? distinct : shape).map(matrix_strides);
  for (const Round& round : route) {
    const Index owned = replicated ? std::min(matrices, round.owned.count) : round.owned.count;
    TablePlace& place = rounds.emplace_back(add(lay_out(owned, round.holders(), 0, style, false)));
    if (!replicated) continue;
    place.line_to_matrix = by_number(shape).map(form.where_varying(distinct.line_number_strides()));
    place.first_line = round.owned.first;
  }
}

}  // namespace PascalTDMA::detail
