#include "Peer.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
void sgtsv_(const int*, const int*, float*, float*, float*, float*, const int*, int*);
void dgtsv_(const int*, const int*, double*, double*, double*, double*, const int*, int*);
void dgbsv_(const int*, const int*, const int*, const int*, double*, const int*, int*, double*,
            const int*, int*);
}
// NOLINTEND(readability-identifier-naming)

namespace bench {

#ifdef BENCH_HAS_LAPACK
namespace {

template <class T>
void gtsv(int rows, T* a, T* b, T* c, T* x) {
  const int columns = 1;
  int info = 0;
  if constexpr (std::is_same_v<T, float>) {
    sgtsv_(&rows, &columns, a + 1, b, c, x, &rows, &info);
  } else {
    dgtsv_(&rows, &columns, a + 1, b, c, x, &rows, &info);
  }
}

/// LAPACK needs contiguous rows, so other lines are copied, as a user would have to.
template <class T>
void solve_line(const Dense<T>& problem, Index line) {
  const auto rows = static_cast<int>(problem.rows);
  if (problem.rows_fastest) {
    gtsv(rows, &problem.a(line, 0), &problem.b(line, 0), &problem.c(line, 0), &problem.x(line, 0));
    return;
  }
  thread_local std::array<std::vector<T>, 4> copies;
  for (std::vector<T>& copy : copies) copy.resize(rows);
  auto& [a, b, c, x] = copies;
  for (int row = 0; row < rows; ++row) {
    a[row] = problem.a(line, row);
    b[row] = problem.b(line, row);
    c[row] = problem.c(line, row);
    x[row] = problem.x(line, row);
  }
  gtsv(rows, a.data(), b.data(), c.data(), x.data());
  for (int row = 0; row < rows; ++row) problem.x(line, row) = x[row];
}

/// The copies to band storage and back count, since a user would need them too.
void solve_band(const WideProblem<double>& problem, Index line) {
  const int m = problem.m;
  const auto size = static_cast<int>(problem.rows * m);
  const int width = (problem.reach + 1) * m - 1;
  const int height = 3 * width + 1;
  thread_local std::vector<double> band;
  thread_local std::vector<double> x;
  thread_local std::vector<int> swaps;
  band.assign(static_cast<std::size_t>(size) * height, 0);
  x.resize(size);
  swaps.resize(size);
  const Index i = line % problem.inner;
  const Index k = line / problem.inner;
  for (Index own = 0; own < size; ++own) {
    const Index row = own / m;
    x[own] = problem.x(i, row, k, own % m, 0);
    for (Index other = std::max<Index>(row - problem.reach, 0);
         other <= std::min(row + problem.reach, problem.rows - 1); ++other) {
      const auto& diagonal = problem.diagonals[other - row + problem.reach];
      for (int q = 0; q < m; ++q)
        band[(other * m + q) * (height - 1) + Index{2} * width + own] =
            diagonal(i, row, k, own % m, q);
    }
  }
  const int columns = 1;
  int info = 0;
  dgbsv_(&size, &width, &width, &columns, band.data(), &height, swaps.data(), x.data(), &size,
         &info);
  for (int own = 0; own < size; ++own) problem.x(i, own / m, k, own % m, 0) = x[own];
}

}  // namespace

Peers lapack_band_peers(const WideProblem<double>& problem) {
  return {{"lapack-gbsv", [problem] {
             Kokkos::parallel_for("bench::gbsv", Range(0, problem.lines),
                                  [&](Index line) { solve_band(problem, line); });
           }}};
}

template <class T>
Peers lapack_peers(const Dense<T>& problem) {
  return {{"lapack-gtsv", [problem] {
             Kokkos::parallel_for("bench::gtsv", Range(0, problem.lines),
                                  [&](Index line) { solve_line(problem, line); });
           }}};
}

#else

Peers lapack_band_peers(const WideProblem<double>& /*problem*/) { return {}; }

template <class T>
Peers lapack_peers(const Dense<T>& /*problem*/) {
  return {};
}

#endif

template Peers lapack_peers(const Dense<float>&);
template Peers lapack_peers(const Dense<double>&);

}  // namespace bench
