#pragma once

// A copy of a matrix that keeps its form: each array is stored only along the dimensions in which
// it varies. A solve with it reads no more than a solve with the matrix.

#include <PascalTDMA/detail/input/ArrayCopy.hpp>
#include <PascalTDMA/detail/input/Call.hpp>

#include <vector>

namespace PascalTDMA::detail {

class Snapshot {
 public:
  Snapshot() = default;

  /// Only lays it out.
  Snapshot(const Call& call, Arena& arena);

  void fill(const Instance& exec, const Call& call) const;

  /// For lines in the order of `traversal`.
  MatrixDescription matrix(const Traversal& traversal) const;

 private:
  struct Array {
    ArrayCopy copy{};
    std::byte* cells = nullptr;
    PerDimension strides{};  ///< from a line's indices to its place in the copy
  };

  static Array carve(Arena& arena, const Call& call, const LineMap& lines, ArrayCopy copy,
                     Index cell_bytes);

  MatrixDescription matrix_;  // with the copies' addresses
  std::vector<Array> operands_;
  Array pinned_, begin_, end_;
};

}  // namespace PascalTDMA::detail
