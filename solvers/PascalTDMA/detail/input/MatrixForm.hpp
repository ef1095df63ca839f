#pragma once

// Which lines share a matrix, so that it is factored and stored once.

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>

#include <bitset>

namespace PascalTDMA::detail {

struct MatrixForm {
  std::bitset<max_rank> varies;  ///< the dimensions along which the lines' matrices differ
  bool complex = false;

  /// The field with one line for each distinct matrix.
  Shape distinct_lines(const Shape& shape) const;

  /// `strides`, with 0 along the dimensions that share a matrix.
  PerDimension where_varying(PerDimension strides) const;
};

/// Collective. Throws on every rank if two differ. A rank without cells takes the others' `varies`.
MatrixForm agree_on(MatrixForm form, const Shape& shape, const Communicator& comm);

template <class Array>
MatrixForm form_of_array(const Array& array, const Traversal& traversal) {
  const Shape& shape = traversal.shape();
  MatrixForm form;
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    if (dimension == shape.axis() || shape.extent(dimension) <= 1) continue;
    form.varies[dimension] = array.differs_at(traversal.place_strides()[dimension]);
  }
  return form;
}

template <class Matrix>
MatrixForm form_of(const Matrix& matrix, const Traversal& traversal) {
  const auto varies = [&](const auto&... array) {
    return (form_of_array(array, traversal).varies | ...);
  };
  return {varies(matrix.lower, matrix.diagonal, matrix.upper, matrix.shift, matrix.pinned),
          Complex<typename Matrix::Entry>};
}

}  // namespace PascalTDMA::detail
