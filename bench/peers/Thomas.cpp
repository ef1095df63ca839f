// What a user has on a CPU: the Thomas algorithm, vectorised over lines that lie side by side.

#include "Peer.hpp"

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <algorithm>
#include <memory>
#include <vector>

namespace bench {
namespace {

/// Of the lines that one thread sweeps together.
constexpr Index width = 512;

/// `matrix(line, row)` gives a, b and c. `work` has room for `width` lines.
template <class T, class Matrix>
PASCALTDMA_WITH_AVX2 PASCALTDMA_FLATTEN void sweep(const Matrix& matrix, T* x, Index lines,
                                                   Index rows, Index first, T* work) {
  const Index count = std::min(width, lines - first);
  x += first;
  PASCALTDMA_SIMD
  for (Index line = 0; line < count; ++line) {
    const T inverse = 1 / matrix.diagonal(first + line, 0);
    work[line] = matrix.upper(first + line, 0) * inverse;
    x[line] *= inverse;
  }
  for (Index row = 1; row < rows; ++row) {
    T* const c = work + row * count;
    T* const d = x + row * lines;
    PASCALTDMA_SIMD
    for (Index line = 0; line < count; ++line) {
      const T a = matrix.lower(first + line, row);
      const T inverse = 1 / (matrix.diagonal(first + line, row) - a * c[line - count]);
      c[line] = matrix.upper(first + line, row) * inverse;
      d[line] = (d[line] - a * d[line - lines]) * inverse;
    }
  }
  for (Index row = rows - 2; row >= 0; --row) {
    T* const d = x + row * lines;
    PASCALTDMA_SIMD
    for (Index line = 0; line < count; ++line)
      d[line] -= work[row * count + line] * d[line + lines];
  }
}

template <class T>
struct PerCell {
  const T *a, *b, *c;
  Index lines;

  T lower(Index line, Index row) const { return a[row * lines + line]; }
  T diagonal(Index line, Index row) const { return b[row * lines + line]; }
  T upper(Index line, Index row) const { return c[row * lines + line]; }
};

template <class T>
struct ShiftedRows {
  const T *a, *b, *c, *shifts;

  T lower(Index /*line*/, Index row) const { return a[row]; }
  T diagonal(Index line, Index row) const { return b[row] + shifts[line]; }
  T upper(Index /*line*/, Index row) const { return c[row]; }
};

template <class T, class Matrix>
Peer peer_for(const Matrix& matrix, T* x, Index lines, Index rows) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Index workers = std::min<Index>(Host().concurrency(), (lines + width - 1) / width);
  const Index words = std::min(width, lines) * rows;
  const auto work = std::make_shared<std::vector<T>>(workers * words);
  const auto on_worker = [=, memory = work->data()](Index worker) {
    for (Index first = worker * width; first < lines; first += workers * width) {
      sweep(matrix, x, lines, rows, first, memory + worker * words);
    }
  };
  return {"vector-thomas",
          [workers, on_worker, work] {
            Kokkos::parallel_for("bench::thomas", Kokkos::RangePolicy<Host>(0, workers), on_worker);
          },
          work->size() * sizeof(T)};
}

}  // namespace

template <class T>
Peers thomas_peers(const Problem<T, T>& problem) {
  if (!PascalTDMA::detail::runs_on_host<Exec> || problem.rows_fastest || !PASCALTDMA_HAS_AVX2())
    return {};
  if (problem.formulas.shifted) {
    const ShiftedRows<T> matrix{problem.a.data(), problem.b.data(), problem.c.data(),
                                problem.lambda.data()};
    return {peer_for(matrix, problem.x.data(), problem.lines, problem.rows)};
  }
  const PerCell<T> matrix{problem.a.data(), problem.b.data(), problem.c.data(), problem.lines};
  return {peer_for(matrix, problem.x.data(), problem.lines, problem.rows)};
}

template Peers thomas_peers(const Problem<float, float>&);
template Peers thomas_peers(const Problem<double, double>&);

}  // namespace bench
