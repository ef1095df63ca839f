#pragma once

// What ranks must agree on: a matrix's adaptors, and which lines share it.

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>

#include <bitset>
#include <optional>
#include <span>
#include <string>

namespace PascalTDMA::detail {

struct Adaptors {
  static constexpr std::size_t words = 8;

  bool diffusion = false, transposed = false, ragged = false, pins_last = false;
  std::optional<Index> begin{}, end{};  ///< where they are numbers
  std::optional<Index> checksum{};      ///< of all bounds, across ranks

  template <class Matrix>
  static Adaptors of(const Matrix& matrix) {
    const Bounds& bounds = matrix.bounds;
    const auto number = [&](const Bound& bound) {
      return bounds.exist && bound.bytes == 0 ? std::optional(bound.number) : std::nullopt;
    };
    return {matrix.is_diffusion,   matrix.is_transposed, bounds.exist,
            matrix.ends.pins_last, number(bounds.begin), number(bounds.end)};
  }

  /// Writes words whose minima over the ranks show a `difference`.
  void encode(std::span<Index, words> own) const;

  /// Empty if the ranks agree.
  static std::string difference(std::span<const Index, words> least);
};

struct MatrixForm {
  std::bitset<max_rank> varies;  ///< the dimensions along which the lines' matrices differ
  bool complex = false;
  Adaptors adaptors{};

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
  return {varies(matrix.lower, matrix.diagonal, matrix.upper, matrix.shift, matrix.pinned,
                 matrix.bounds.begin, matrix.bounds.end),
          Complex<typename Matrix::Entry>, Adaptors::of(matrix)};
}

}  // namespace PascalTDMA::detail
