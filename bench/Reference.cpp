#include "Reference.hpp"

#include <algorithm>
#include <map>

namespace bench {
namespace {

using Number = std::complex<double>;

struct SparseRow {
  std::map<Index, Number> entries;
  Number rhs;

  double size_at(Index column) const {
    const auto found = entries.find(column);
    return found == entries.end() ? 0 : std::abs(found->second);
  }

  void eliminate(Index column, const SparseRow& pivot) {
    const Number factor = entries[column] / pivot.entries.at(column);
    if (factor != 0.0) {
      for (const auto& [other, entry] : pivot.entries) entries[other] -= factor * entry;
      rhs -= factor * pivot.rhs;
    }
    entries.erase(column);
  }
};

}  // namespace

std::vector<Number> reference_solution(const Equations& equations, Index line, Index rows) {
  std::vector<SparseRow> matrix(rows);
  for (Index row = 0; row < rows; ++row) {
    const auto [a, b, c, d] = equations(line, row);
    matrix[row].entries[(row + rows - 1) % rows] += a;
    matrix[row].entries[row] += b;
    matrix[row].entries[(row + 1) % rows] += c;
    matrix[row].rhs = d;
  }
  for (Index column = 0; column < rows - 1; ++column) {
    // Only the next row and the last have entries below the diagonal.
    for (const Index row : {column + 1, rows - 1}) {
      if (matrix[row].size_at(column) > matrix[column].size_at(column)) {
        std::swap(matrix[row], matrix[column]);
      }
    }
    for (const Index row : {column + 1, rows - 1}) matrix[row].eliminate(column, matrix[column]);
  }
  std::vector<Number> x(rows);
  for (Index row = rows - 1; row >= 0; --row) {
    Number rest = matrix[row].rhs;
    for (const auto& [column, entry] : matrix[row].entries) {
      if (column > row) rest -= entry * x[column];
    }
    x[row] = rest / matrix[row].entries[row];
  }
  return x;
}

}  // namespace bench
