#include "Peer.hpp"

#include <array>
#include <type_traits>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
void sgtsv_(const int*, const int*, float*, float*, float*, float*, const int*, int*);
void dgtsv_(const int*, const int*, double*, double*, double*, double*, const int*, int*);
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

}  // namespace

template <class T>
Peers lapack_peers(const Dense<T>& problem) {
  return {{"lapack-gtsv", [problem] {
             Kokkos::parallel_for("bench::gtsv", Range(0, problem.lines),
                                  [&](Index line) { solve_line(problem, line); });
           }}};
}

#else

template <class T>
Peers lapack_peers(const Dense<T>& /*problem*/) {
  return {};
}

#endif

template Peers lapack_peers(const Dense<float>&);
template Peers lapack_peers(const Dense<double>&);

}  // namespace bench
