#pragma once

#include "Arrays.hpp"

#include <PascalTDMA/detail/input/Aliasing.hpp>
#include <PascalTDMA/detail/input/RowSystem.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace PascalTDMA::detail {

template <FieldScalar T>
constexpr int type_of() {
  constexpr bool single = std::is_same_v<RealOf<T>, float>;
  if (Complex<T>) return single ? PASCAL_TDMA_COMPLEX_FLOAT : PASCAL_TDMA_COMPLEX_DOUBLE;
  return single ? PASCAL_TDMA_FLOAT : PASCAL_TDMA_DOUBLE;
}

/// Turns the C interface's arrays into what kernels read, as MatrixReader and read_fields do for
/// Views. A wrong array throws an Error.
template <class Scalar>
class ArrayReader {
 public:
  /// In the plan's own Traversal, as factors need it.
  explicit ArrayReader(const Distribution& distribution)
      : distribution_(distribution), traversal_(distribution.shape, distribution.strides) {}

  ArrayReader(const Distribution& distribution, const pascal_tdma_array& x)
      : distribution_(distribution),
        x_(cells_of("x", x, type_of<Scalar>())),
        traversal_(shape(), shape().field_strides("x", x_.layout)) {}

  const Traversal& traversal() const { return traversal_; }
  const MemoryRegion& x_cells() const { return x_; }

  Stored<Scalar> field(std::string_view what, const pascal_tdma_array& array) const {
    return field_at(what, array, cells_of(what, array, type_of<Scalar>()));
  }

  /// `x` is the constructor's.
  Fields<Scalar> fields(const pascal_tdma_array* rhs, const pascal_tdma_array& x) const {
    require_distinct_cells(x_.layout);
    const Stored<Scalar> output = field_at("x", x, x_);
    Stored<Scalar> input = output;
    if (rhs != nullptr && rhs->type != PASCAL_TDMA_NONE) {
      const MemoryRegion cells = cells_of("rhs", *rhs, type_of<Scalar>());
      input = field_at("rhs", *rhs, cells);
      require_same_or_apart(x_, cells);
    }
    const Lines<const Scalar>& cells = output.cells;
    return fields_of<Scalar>(
        traversal_, input,
        {.cells = {const_cast<Scalar*>(cells.data), cells.line_offset, cells.row_stride}});
  }

  template <class Entry>
  RowMatrix<Entry> matrix(const pascal_tdma_matrix& given) const {
    const bool is_shifted = given.shift.type != PASCAL_TDMA_NONE;
    const auto entries = [&](std::string_view what, const pascal_tdma_array& array, auto strides) {
      if (is_number(array)) return Stored<Entry>{.cells = {}, .number = number<Entry>(array)};
      const ArrayLayout layout = cells_of(what, array, type_of<Entry>()).layout;
      return stored<Entry>(array, (shape().*strides)(what, layout));
    };
    return {.lower = entries("lower", given.lower, &Shape::diagonal_strides),
            .diagonal = entries("diagonal", given.diagonal, &Shape::diagonal_strides),
            .upper = entries("upper", given.upper, &Shape::diagonal_strides),
            .shift = is_shifted ? entries("shift", given.shift, &Shape::per_line_strides)
                                : Stored<Entry>(),
            .pinned = marks(given.singular),
            .is_shifted = is_shifted,
            .starts_lines = distribution_.starts_lines,
            .cyclic = distribution_.options.cyclic};
  }

 private:
  const Shape& shape() const { return distribution_.shape; }

  template <class T>
  Stored<T> stored(const pascal_tdma_array& array, const PerDimension& strides) const {
    return {.cells = traversal_.lines(static_cast<const T*>(array.data), strides)};
  }

  Stored<Scalar> field_at(std::string_view what, const pascal_tdma_array& array,
                          const MemoryRegion& cells) const {
    return stored<Scalar>(array, shape().field_strides(what, cells.layout));
  }

  template <class Entry>
  static Entry number(const pascal_tdma_array& array) {
    if constexpr (Complex<Entry>) {
      const double imaginary = is_complex_type(array.type) ? array.number[1] : 0;
      return convert<Entry>(Kokkos::complex<double>(array.number[0], imaginary));
    } else {
      return convert<Entry>(array.number[0]);
    }
  }

  Stored<bool> marks(const pascal_tdma_array& singular) const {
    if (singular.type == PASCAL_TDMA_NONE) return {};
    const ArrayLayout layout = cells_of("singular", singular, PASCAL_TDMA_BOOL).layout;
    return stored<bool>(singular, shape().per_line_strides("singular", layout));
  }

  const Distribution& distribution_;
  MemoryRegion x_{};
  Traversal traversal_;
};

}  // namespace PascalTDMA::detail
