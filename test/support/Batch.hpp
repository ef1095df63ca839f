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

/// Whether the build has every precision, or only double.
#ifdef TEST_HAS_FLOAT
inline constexpr bool has_float = true;
#else
inline constexpr bool has_float = false;
#endif

/// The types of a matrix and a field. Without `has_float`, a random batch is never single.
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

  std::vector<int> begin{}, end{};  ///< per line, or empty
  bool pins_last = false;
  bool transposed = false;
  bool diffusion = false;  ///< a, b and c are its below, mass and above

  bool is_adapted() const { return !begin.empty() || pins_last || transposed || diffusion; }
  bool is_solved(Index line, Index row) const {
    return begin.empty() || (row >= begin[line] && row < end[line]);
  }
  Index at(Index line, Index row) const { return line * rows + row; }
  void set_matrix(Wide lower, Wide diagonal, Wide upper);
  void round();
};

/// Diagonally dominant and not symmetric; no two lines are alike.
Batch random_batch(Index lines, Index rows, Scalars scalars = {}, bool cyclic = false,
                   std::uint64_t seed = 1);

/// Gives each line bounds at random. Some lines are whole, and some are empty.
void make_ragged(Batch& batch, std::uint64_t seed = 1);

/// By LAPACK, with pivoting. Like the next, it takes the rows outside a ragged line as x = 0.
Values reference_solution(const Batch& batch);

/// A line's max|d - A x| / (eps max(|a|+|b|+|c|) max|x|); infinite if x is not finite.
double residual(const Batch& batch, const Values& x, Index line);

/// The worst line's.
double residual(const Batch& batch, const Values& x);

/// The worst line's max|x - expected| / max|expected|; infinite if x is not finite.
double relative_error(const Batch& batch, const Values& x, const Values& expected);

}  // namespace test
