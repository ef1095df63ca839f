#pragma once

// Whole systems on the host, the same on every rank, and solvers that share nothing with the
// library.

#include "World.hpp"

#include <complex>
#include <cstdint>
#include <functional>
#include <ostream>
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

#ifdef TEST_HAS_STRUCTURES
inline constexpr bool has_structures = true;
#else
inline constexpr bool has_structures = false;
#endif

/// The types of a matrix and a field. Without `has_float`, a random batch is never single.
struct Scalars {
  bool single = false;
  bool complex_field = false;
  bool complex_matrix = false;

  double epsilon() const;
  Wide rounded(Wide value) const;
};

/// Where a matrix has entries.
struct Pattern {
  int reach = 1;
  int block = 0;  ///< 0 if x has no index for components
};

inline constexpr Pattern three_diagonals{}, five_diagonals{2}, seven_diagonals{3},
    nine_diagonals{4};
constexpr Pattern blocks_of(int size) { return {1, size}; }

std::ostream& operator<<(std::ostream& out, const Pattern& pattern);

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

  bool shares_terms =
      false;  ///< whether shifts, pins and bounds are broadcast as the main diagonal is

  Pattern pattern{};
  std::vector<Values> outer{};  ///< the diagonals at -2, 2, -3 and so on

  bool is_adapted() const { return !begin.empty() || pins_last || transposed || diffusion; }
  bool is_solved(Index line, Index row) const {
    return begin.empty() ? row >= 0 && row < rows : row >= begin[line] && row < end[line];
  }
  bool ignores(Index line, Index row, int offset) const {
    return (!cyclic || !begin.empty()) && !is_solved(line, row + offset);
  }

  int components() const { return std::max(pattern.block, 1); }

  /// In d, in a solution, and without blocks in a diagonal.
  Index at(Index line, Index row, int p = 0) const {
    return (line * rows + row) * components() + p;
  }

  Values& diagonal(int offset);
  Wide& entry(Index line, Index row, int offset, int p, int q);
  Wide entry(Index line, Index row, int offset, int p, int q) const;

  /// Calls visit(line, row, offset, p, q, the entry).
  void for_each_entry(const std::function<void(Index, Index, int, int, int, Wide&)>& visit);

  /// Gives all rows these entries, the lowest first. Blocks lie side by side.
  void set_rows(const Values& entries);
  void set_matrix(Wide lower, Wide centre, Wide upper) { set_rows({lower, centre, upper}); }

  /// Makes d the product of the matrix with what d was, so that the solution is rough.
  void set_rough_solution();
  void round();
};

/// Diagonally dominant and not symmetric; no two lines are alike.
Batch random_batch(Index lines, Index rows, Scalars scalars = {}, bool cyclic = false,
                   std::uint64_t seed = 1);

/// The same for any Pattern. Some diagonal blocks are dominant only once its rows are swapped.
Batch random_batch(Pattern pattern, Index lines, Index rows, Scalars scalars = {},
                   bool cyclic = false, std::uint64_t seed = 1);

/// Gives each line bounds at random. Some lines are whole, and some are empty.
void make_ragged(Batch& batch, std::uint64_t seed = 1);

/// By LAPACK, with pivoting. Like the next, it takes the rows outside a ragged line as x = 0.
Values reference_solution(const Batch& batch);

/// A line's max|d - A x| / (eps max(a row's sum of |A|) max|x|); infinite if x is not finite.
double residual(const Batch& batch, const Values& x, Index line);

/// The worst line's.
double residual(const Batch& batch, const Values& x);

/// The worst line's max|x - expected| / max|expected|; infinite if x is not finite.
double relative_error(const Batch& batch, const Values& x, const Values& expected);

}  // namespace test
