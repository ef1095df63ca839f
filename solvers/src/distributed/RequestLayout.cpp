#include <PascalTDMA/detail/distributed/RequestLayout.hpp>

namespace PascalTDMA::detail {
namespace {

Traversal tracers_first(const Shape& shape, const MatrixForm& form) {
  PerDimension ranking{};
  for (int dimension = 0; dimension < max_rank; ++dimension)
    ranking[dimension] = dimension + (form.varies[dimension] ? max_rank : 0);
  return {shape, ranking};
}

}  // namespace

RequestLayout::RequestLayout(const Shape& shape, const SystemType& type, Index tracers, Index pitch,
                             bool has_couplings)
    : type_(type),
      form_{~std::bitset<max_rank>(tracers)},
      order_(tracers_first(shape, form_)),
      tracers_(shape.lines() / std::max<Index>(form_.distinct_lines(shape).lines(), 1)),
      pitch_(pitch),
      has_couplings_(has_couplings) {}

Records RequestLayout::own(std::byte* buffer, const Traversal& traversal) const {
  const Shape& shape = order_.shape();
  Records records = Records::in(type_, buffer, request_bytes(), has_tracers() || !has_couplings_,
                                buffer, shape.lines(), 1, traversal.map(order_.place_strides()));
  if (!has_tracers()) return records;
  const PerDimension strides =
      form_.where_varying(form_.distinct_lines(shape).line_number_strides());
  records.couplings = {buffer + couplings_offset(shape.lines()),
                       traversal.map(strides).times(type_.couplings())};
  return records;
}

Records RequestLayout::of(const Share& lines, Index holders, std::byte* requests,
                          std::byte* replies) const {
  Records records = Records::in(type_, requests, request_bytes(), has_tracers() || !has_couplings_,
                                replies, lines.count, holders);
  if (!has_tracers()) return records;
  records.couplings = {requests + couplings_offset(lines.count * holders),
                       {.inner_lines = tracers_, .middle_jump = type_.couplings()},
                       matrices_of(lines).count * type_.couplings()};
  records.first_coupled_line = lines.first % tracers_;
  return records;
}

Round RequestLayout::of_matrices(const Round& step) const {
  Round own = step;
  own.held = matrices_of(step.held);
  own.owned = matrices_of(step.owned);
  for (auto& [rank, records] : own.to_owners) {
    records = matrices_of({step.held.first + records.first, records.count});
    records.first -= own.held.first;
  }
  for (Index holder = 0; holder < own.holders(); ++holder)
    own.from_holders[holder].records = {holder * own.owned.count, own.owned.count};
  return own;
}

Share RequestLayout::matrices_of(const Share& lines) const {
  const Index first = lines.first / tracers_;
  return {first, lines.count == 0 ? 0 : divide_up(lines.first + lines.count, tracers_) - first};
}

}  // namespace PascalTDMA::detail
