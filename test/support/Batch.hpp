#pragma once

// Whole systems on the host, the same on every rank, and solvers that share nothing with the
// library.

#include "World.hpp"

#include <complex>
#include <cstdint>
#include <vector>

namespace test {

using Wide = std::complex<double>;
using Values = std::vector<Wide>;

/// The types of a matrix and a field.
struct Scalars {
  bool single = false;
  bool complex_field = false;
  bool complex_matrix = false;

  double epsilon() const;
  Wide rounded(Wide value) const;
};

/// Cell (line, row) is at [line * rows + row].
struct Batch {
  Index lines;
  Index rows;
  bool cyclic;
  Scalars scalars;
  Values a, b, c, d;
  Values shifts;             ///< per line, or empty
  std::vector<bool> pinned;  ///< per line, or empty

  Index at(Index line, Index row) const { return line * rows + row; }
  void set_matrix(Wide lower, Wide diagonal, Wide upper);
  void round();
};

/// Diagonally dominant and not symmetric; no two lines are alike.
Batch random_batch(Index lines, Index rows, Scalars scalars = {}, bool cyclic = false,
                   std::uint64_t seed = 1);

/// By LAPACK, with pivoting.
Values reference_solution(const Batch& batch);

/// A line's max|d - A x| / (eps max(|a|+|b|+|c|) max|x|); infinite if x is not finite.
double residual(const Batch& batch, const Values& x, Index line);

/// The worst line's.
double residual(const Batch& batch, const Values& x);

/// The worst line's max|x - expected| / max|expected|; infinite if x is not finite.
double relative_error(const Batch& batch, const Values& x, const Values& expected);

}  // namespace test
