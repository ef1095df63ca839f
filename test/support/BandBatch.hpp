#pragma once

// Whole pentadiagonal and block-tridiagonal systems on the host, the same on every rank.

#include "Batch.hpp"

#include <cstdint>
#include <vector>

namespace test {

struct BandBatch {
  Index lines, rows;
  int block;  ///< its size, or 0 for five diagonals
  bool cyclic;
  Scalars scalars;
  Values entries{}, d{};
  Values shifts{};             ///< per line, or empty
  std::vector<bool> pinned{};  ///< per line, or empty
  bool pins_last = false;

  int components() const { return block > 0 ? block : 1; }
  int reach() const { return block > 0 ? 1 : 2; }

  /// In `d`, and in a solution.
  Index at(Index line, Index row, int p) const { return (line * rows + row) * components() + p; }
  Index entry_at(Index line, Index row, int offset, int p, int q) const {
    return (at(line, row, p) * (2 * reach() + 1) + offset + reach()) * components() + q;
  }
  bool ignores(Index row, int offset) const {
    return !cyclic && (row + offset < 0 || row + offset >= rows);
  }

  /// Gives all rows of five diagonals these entries.
  void set_rows(const std::vector<double>& five);

  /// Gives every line the first one's matrix.
  void share_matrix();

  /// Makes d the product with a random x, so that the solution is rough.
  void set_rough_solution();
};

/// Dominant and not symmetric. A diagonal block is so only once its rows are swapped.
BandBatch random_band_batch(Index lines, Index rows, int block, Scalars scalars = {},
                            bool cyclic = false, std::uint64_t seed = 1);

/// By LAPACK's gbsv.
Values reference_solution(const BandBatch& batch);

/// The worst line's max|d - A x| / (eps max(a row's sum of |A|) max|x|); infinite if x is not
/// finite.
double residual(const BandBatch& batch, const Values& x);

}  // namespace test
