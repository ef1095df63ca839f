#pragma once

#include <PascalTDMA/detail/array/Shape.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

#include <array>
#include <limits>

namespace PascalTDMA::detail {

/// Maps a line's place in a Traversal to an offset. Dimensions that follow each other in memory are
/// fused, so most arrays need only the inner one.
struct LineMap {
  static constexpr Index endless = std::numeric_limits<Index>::max();

  Index inner_stride = 0;
  /// The lines after which the middle and the outer index grow, and what each step adds.
  Divisor inner_lines = endless;
  Index middle_jump = 0;
  Divisor middle_lines = endless;
  Index outer_jump = 0;

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index line) const {
    const Index offset = line * inner_stride;
    if (inner_lines.value == endless) return offset;
    return offset + inner_lines.into(line) * middle_jump + middle_lines.into(line) * outer_jump;
  }

  LineMap times(Index factor) const {
    return {inner_stride * factor, inner_lines, middle_jump * factor, middle_lines,
            outer_jump * factor};
  }

  bool is_identity() const { return inner_stride == 1 && middle_jump == 0 && outer_jump == 0; }
  bool is_constant() const { return inner_stride == 0 && middle_jump == 0 && outer_jump == 0; }

  /// How many lines from `line` on, at most `most`, are `inner_stride` apart.
  KOKKOS_FORCEINLINE_FUNCTION int even_lines(Index line, int most) const {
    const Index rest = (inner_lines.into(line) + 1) * inner_lines.value - line;
    return rest < most ? static_cast<int>(rest) : most;
  }
};

/// Any View, along any axis, as lines and rows. This is the only array type that kernels see.
template <class T>
struct Lines {
  T* data = nullptr;
  LineMap line_offset;
  Index row_stride = 0;

  KOKKOS_FORCEINLINE_FUNCTION T* at(Index line, Index row) const {
    return data + line_offset(line) + row * row_stride;
  }
};

/// The order in which one solve visits the lines: that of the solution's memory.
class Traversal {
 public:
  Traversal(const Shape& shape, const PerDimension& solution_strides);

  const Shape& shape() const { return shape_; }

  /// Whether the rows of a line lie closer together than neighbouring lines do.
  bool rows_are_fastest() const { return rows_are_fastest_; }

  LineMap map(const PerDimension& strides) const;

  template <class T>
  Lines<T> lines(T* data, const PerDimension& strides) const {
    return {data, map(strides), strides[shape_.axis()]};
  }

  /// Those longer than 1 come first, fastest first, and the axis comes last.
  int dimension_at(int place) const { return order_[place]; }

  /// For each dimension, the step in a line's place when that index grows by one.
  PerDimension place_strides() const;

 private:
  Shape shape_;
  std::array<int, max_rank> order_{};
  int dimensions_ = 0;  // the line dimensions longer than 1
  bool rows_are_fastest_ = true;
};

/// Visits lines in the order of their numbers, which is the same on all ranks.
inline Traversal by_number(const Shape& shape) { return {shape, shape.line_number_strides()}; }

}  // namespace PascalTDMA::detail
