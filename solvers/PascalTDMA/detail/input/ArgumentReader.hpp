#pragma once

// Checks the arrays of a call from C++ or C, and reduces them to what kernels read. A wrong one
// throws an Error.

#include <PascalTDMA/detail/array/MemoryRegion.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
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
  explicit ArgumentReader(const Distribution& distribution)
      : distribution_(distribution), traversal_(distribution.shape, distribution.strides) {}

  /// In the Traversal of x.
  ArgumentReader(const Distribution& distribution, const ArrayLayout& x)
      : distribution_(distribution), traversal_(shape(), shape().field_strides("x", x)) {}

  const Shape& shape() const { return distribution_.shape; }
  const Traversal& traversal() const { return traversal_; }

  LineEnds line_ends() const {
    return LineEnds::of(shape().rows(), distribution_.options.cyclic, distribution_.starts_lines,
                        distribution_.ends_lines);
  }

  template <class T>
  Stored<T> field(std::string_view what, const ArrayArgument<const T>& array) const {
    return {traversal_.lines(array.data, shape().field_strides(what, array.layout))};
  }

  /// From now on an array that overlaps x is refused: a solve would overwrite it before reading it.
  template <class T>
  Fields<T> fields(const ArrayArgument<const T>& rhs, const ArrayArgument<T>& x,
                   const Blend<T>& blend = {}) {
    const Stored<T> input = field("rhs", rhs);
    output_ = x.region();
    if (!coincide(*output_, rhs.region()) && overlap(*output_, rhs.region())) {
      fail("x overlaps rhs in part but must be the same cells, or share none with it");
    }
    return fields_of<T>(traversal_, input,
                        {traversal_.lines(x.data, shape().field_strides("x", x.layout)), blend});
  }

  template <class T>
  Stored<T> diagonal(std::string_view what, const ArrayArgument<const T>& array) const {
    return input(what, array, shape().diagonal_strides(what, array.layout));
  }

  template <class T>
  Stored<T> per_line(std::string_view what, const ArrayArgument<const T>& array) const {
    return input(what, array, shape().per_line_strides(what, array.layout));
  }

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
