#pragma once

// Checks the arrays of a call from C++ or C, and reduces them to what kernels read. A wrong one
// throws an Error.

#include <PascalTDMA/Pinned.hpp>
#include <PascalTDMA/detail/array/MemoryRegion.hpp>
#include <PascalTDMA/detail/input/AdaptedMatrix.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/input/Output.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <optional>
#include <string_view>

namespace PascalTDMA::detail {

/// An array as its owner describes it.
template <class T>
struct ArrayArgument {
  T* data;
  ArrayLayout layout;

  MemoryRegion region() const { return {reinterpret_cast<std::intptr_t>(data), sizeof(T), layout}; }
};

class ArgumentReader {
 public:
  /// In the plan's own Traversal, for a call without a field.
  explicit ArgumentReader(const Distribution& distribution,
                          Structure matrix = Structure::tridiagonal)
      : ArgumentReader(distribution, matrix, distribution.strides) {}

  /// In the Traversal of x.
  ArgumentReader(const Distribution& distribution, const ArrayLayout& x,
                 Structure matrix = Structure::tridiagonal)
      : ArgumentReader(distribution, matrix, distribution.field.field_strides("x", x)) {}

  /// In the Traversal of a field with these strides.
  ArgumentReader(const Distribution& distribution, Structure matrix, const PerDimension& strides)
      : distribution_(distribution), traversal_(distribution.shape, strides) {
    require_structure(distribution, matrix);
  }

  /// Of x. Unlike the Traversal's, it has the index of the components.
  const Shape& shape() const { return distribution_.field; }
  const Traversal& traversal() const { return traversal_; }

  LineEnds line_ends() const {
    const Index first = distribution_.first_row;
    return {
        shape().rows(), {-first, distribution_.all_rows - first}, !distribution_.options.cyclic};
  }

  template <class T>
  Stored<T> field(std::string_view what, const ArrayArgument<const T>& array) const {
    return {traversal_.lines(array.data, shape().field_strides(what, array.layout))};
  }

  /// From now on an array that overlaps x is refused: a solve would overwrite it before reading it.
  template <class T>
  Output<T> output(const ArrayArgument<T>& x, const Blend<T>& blend) {
    output_ = x.region();
    return {traversal_.lines(x.data, shape().field_strides("x", x.layout)), blend};
  }

  template <class T>
  Stored<T> rhs(const ArrayArgument<const T>& array) const {
    const Stored<T> cells = field("rhs", array);
    if (output_ && !coincide(*output_, array.region()) && overlap(*output_, array.region())) {
      fail("x overlaps rhs in part but must be the same cells, or share none with it");
    }
    return cells;
  }

  template <class T>
  Stored<T> diagonal(std::string_view what, const ArrayArgument<const T>& array) const {
    return input(what, array, shape().diagonal_strides(what, array.layout));
  }

  template <class T>
  Stored<T> per_line(std::string_view what, const ArrayArgument<const T>& array) const {
    return input(what, array, shape().per_line_strides(what, array.layout));
  }

  Stored<Mark> marks(const ArrayArgument<const bool>& singular) const {
    return per_line<Mark>("singular",
                          {reinterpret_cast<const Mark*>(singular.data), singular.layout});
  }

  /// Bounds that differ by line are checked in a kernel.
  Bounds bounds(const Bound& begin, const Bound& end) const;

  /// Throws unless a diagonal's blocks have a row and a column for each component.
  void require_blocks(std::string_view what, const ArrayLayout& column, Index unknowns) const;

  /// Throws if the adaptors do not go together, or with the plan.
  void require_possible(bool is_diffusion, bool is_transposed, Pin pin) const;

 private:
  template <class T>
  Stored<T> input(std::string_view what, const ArrayArgument<const T>& array,
                  const PerDimension& strides) const {
    if (output_ && overlap(*output_, array.region())) {
      fail("x overlaps ", what, " but must share no cell with it");
    }
    return {traversal_.lines(array.data, strides)};
  }

  const Distribution& distribution_;
  Traversal traversal_;
  std::optional<MemoryRegion> output_;
};

}  // namespace PascalTDMA::detail
