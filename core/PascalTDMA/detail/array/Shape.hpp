#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>

#include <array>
#include <string>
#include <string_view>

namespace PascalTDMA::detail {

inline constexpr int max_rank = 4;

/// One number per dimension of a field.
using PerDimension = std::array<Index, max_rank>;

/// What the library needs to know of a View, apart from its address and value type.
struct ArrayLayout {
  int rank = 0;
  PerDimension extents{1, 1, 1, 1};
  PerDimension strides{};
  int left_out = max_rank + 1;  ///< an index that the array has beside these
};

template <class View>
ArrayLayout layout_of(const View& view, int left_out = max_rank + 1) {
  ArrayLayout layout{.left_out = left_out};
  if constexpr (View::rank() > 0) {
    for (int dimension = 0; dimension < static_cast<int>(View::rank()); ++dimension) {
      if (dimension == left_out) continue;
      layout.extents[layout.rank] = static_cast<Index>(view.extent(dimension));
      layout.strides[layout.rank++] = static_cast<Index>(view.stride(dimension));
    }
  }
  return layout;
}

/// A field seen as lines along one axis. Lines are numbered with the first index fastest, in every
/// layout and on every rank.
///
/// The `..._strides` functions check an argument's extents against the field's, and return its
/// stride in each dimension of the field: 0 where it is broadcast. `what` names it in the Error.
class Shape {
 public:
  Shape() = default;
  Shape(const ArrayLayout& field, int axis);

  bool operator==(const Shape&) const = default;

  int rank() const { return rank_; }
  int axis() const { return axis_; }
  Index extent(int dimension) const { return extents_[dimension]; }
  Index rows() const { return extents_[axis_]; }
  Index lines() const;

  PerDimension field_strides(std::string_view what, const ArrayLayout& field) const;
  PerDimension diagonal_strides(std::string_view what, const ArrayLayout& diagonal) const;
  PerDimension per_line_strides(std::string_view what, const ArrayLayout& values) const;

  /// The strides that turn a line's indices into its number.
  PerDimension line_number_strides() const;

  /// A line as a slice of the field, such as "x(3, :, 5)".
  std::string describe_line(Index number) const;

 private:
  void require_rank(std::string_view what, int actual, int expected) const;
  Index matching_stride(std::string_view what, const ArrayLayout& array, int own_dimension,
                        int dimension, bool may_broadcast) const;

  int rank_ = 1;
  int axis_ = 0;
  PerDimension extents_{0, 1, 1, 1};
};

}  // namespace PascalTDMA::detail
