#include <PascalTDMA/detail/array/Shape.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

namespace PascalTDMA::detail {

Shape::Shape(const ArrayLayout& field, int axis)
    : rank_(field.rank), axis_(axis < 0 ? axis + field.rank : axis), extents_(field.extents) {
  if (axis_ < 0 || axis_ >= rank_) {
    fail("axis is ", axis, " but x has rank ", rank_, ", so it must be from ", -rank_, " to ",
         rank_ - 1);
  }
}

Index Shape::lines() const {
  Index count = 1;
  for (int dimension = 0; dimension < rank_; ++dimension) {
    if (dimension != axis_) count *= extents_[dimension];
  }
  return count;
}

void Shape::require_rank(std::string_view what, int actual, int expected) const {
  if (actual != expected) {
    fail(what, " has rank ", actual, " but the plan, made for a field of rank ", rank_,
         ", expects ", expected);
  }
}

Index Shape::matching_stride(std::string_view what, const ArrayLayout& array, int own_dimension,
                             int dimension, bool may_broadcast) const {
  const Index actual = array.extents[own_dimension];
  const Index expected = extents_[dimension];
  if (actual != expected && (!may_broadcast || actual != 1)) {
    fail(what, ".extent(", own_dimension + (own_dimension < array.left_out ? 0 : 1), ") is ",
         actual, " but the plan expects ", expected, may_broadcast && expected != 1 ? " or 1" : "");
  }
  return actual == 1 ? 0 : array.strides[own_dimension];
}

PerDimension Shape::field_strides(std::string_view what, const ArrayLayout& field) const {
  require_rank(what, field.rank, rank_);
  PerDimension strides{};
  for (int dimension = 0; dimension < rank_; ++dimension) {
    strides[dimension] = matching_stride(what, field, dimension, dimension, false);
  }
  return strides;
}

PerDimension Shape::diagonal_strides(std::string_view what, const ArrayLayout& diagonal) const {
  PerDimension strides{};
  if (diagonal.rank == 1) {
    strides[axis_] = matching_stride(what, diagonal, 0, axis_, false);
    return strides;
  }
  require_rank(what, diagonal.rank, rank_);
  for (int dimension = 0; dimension < rank_; ++dimension) {
    strides[dimension] = matching_stride(what, diagonal, dimension, dimension, dimension != axis_);
  }
  return strides;
}

PerDimension Shape::per_line_strides(std::string_view what, const ArrayLayout& values) const {
  require_rank(what, values.rank, rank_ - 1);
  PerDimension strides{};
  for (int own = 0; own < values.rank; ++own) {
    const int dimension = own < axis_ ? own : own + 1;
    strides[dimension] = matching_stride(what, values, own, dimension, true);
  }
  return strides;
}

PerDimension Shape::line_number_strides() const {
  PerDimension strides{};
  Index stride = 1;
  for (int dimension = 0; dimension < rank_; ++dimension) {
    if (dimension == axis_) continue;
    strides[dimension] = stride;
    stride *= extents_[dimension];
  }
  return strides;
}

std::string Shape::describe_line(Index number) const {
  const PerDimension strides = line_number_strides();
  std::string text = "x(";
  for (int dimension = 0; dimension < rank_; ++dimension) {
    if (dimension > 0) text += ", ";
    text += dimension == axis_ ? ":" : join(number / strides[dimension] % extents_[dimension]);
  }
  return text + ")";
}

}  // namespace PascalTDMA::detail
