#pragma once

// What ranks must agree on: a matrix's adaptors, and which lines share it.

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/input/Call.hpp>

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

  static Adaptors of(const MatrixDescription& matrix);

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

/// Of one array, and of a whole matrix.
MatrixForm form_of(const LineMap& lines, const Traversal& traversal);
MatrixForm form_of(const Call& call);

}  // namespace PascalTDMA::detail
