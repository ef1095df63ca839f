#include <PascalTDMA/detail/array/Lines.hpp>

#include <cstdlib>
#include <utility>

namespace PascalTDMA::detail {

Traversal::Traversal(const Shape& shape, const PerDimension& solution_strides) : shape_(shape) {
  const auto distance = [&](int dimension) { return std::abs(solution_strides[dimension]); };
  int last = shape.rank() - 1;
  order_[last] = shape.axis();
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    if (dimension == shape.axis()) continue;
    if (shape.extent(dimension) <= 1) {
      order_[--last] = dimension;
      continue;
    }
    int place = dimensions_++;
    order_[place] = dimension;
    for (; place > 0 && distance(dimension) < distance(order_[place - 1]); --place) {
      std::swap(order_[place], order_[place - 1]);
    }
  }
  rows_are_fastest_ =
      dimensions_ == 0 || (shape.rows() > 1 && distance(shape.axis()) < distance(order_[0]));
}

LineMap Traversal::map(const PerDimension& strides) const {
  std::array<Index, max_rank - 1> stride{};
  std::array<Index, max_rank - 1> extent{};
  int fused = 0;
  for (int place = 0; place < dimensions_; ++place) {
    const int dimension = order_[place];
    if (fused > 0 && strides[dimension] == stride[fused - 1] * extent[fused - 1]) {
      extent[fused - 1] *= shape_.extent(dimension);
    } else {
      stride[fused] = strides[dimension];
      extent[fused++] = shape_.extent(dimension);
    }
  }
  LineMap result{.inner_stride = stride[0]};
  if (fused > 1) {
    result.inner_lines = extent[0];
    result.middle_jump = stride[1] - extent[0] * stride[0];
  }
  if (fused > 2) {
    result.middle_lines = extent[0] * extent[1];
    result.outer_jump = stride[2] - extent[1] * stride[1];
  }
  return result;
}

PerDimension Traversal::place_strides() const {
  PerDimension strides{1, 1, 1, 1};
  Index stride = 1;
  for (int place = 0; place < dimensions_; ++place) {
    strides[order_[place]] = stride;
    stride *= shape_.extent(order_[place]);
  }
  return strides;
}

}  // namespace PascalTDMA::detail
