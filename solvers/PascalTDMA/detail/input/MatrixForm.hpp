#pragma once

// Which lines share a matrix, so that it is factored and stored once.

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>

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

/// Whether the first line and the one at `place` read different entries.
template <class T>
bool differs_at(const Stored<T>& array, Index place) {
  return array.cells.line_offset(place) != 0;
}

template <class T, class Function, int Rank>
bool differs_at(const Computed<T, Function, Rank>& /*diagonal*/, Index /*place*/) {
  return true;
}

template <class Matrix>
MatrixForm form_of(const Matrix& matrix, const Traversal& traversal) {
  const Shape& shape = traversal.shape();
  MatrixForm form{.varies = {}, .complex = Complex<typename Matrix::Entry>};
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    if (dimension == shape.axis() || shape.extent(dimension) <= 1) continue;
    const Index place = traversal.place_strides()[dimension];
    form.varies[dimension] = differs_at(matrix.lower, place) ||
                             differs_at(matrix.diagonal, place) ||
                             differs_at(matrix.upper, place) || differs_at(matrix.shift, place) ||
                             differs_at(matrix.pinned, place);
  }
  return form;
}

}  // namespace PascalTDMA::detail
