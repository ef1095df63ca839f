#include "Peer.hpp"

namespace bench {
namespace {

/// The Thomas algorithm with one thread per line, as in PaScaL_TDMA 2.1.
template <class T>
void solve_per_line(const Dense<T>& problem) {
  Kokkos::parallel_for(
      "bench::thread per line", Range(0, problem.lines), KOKKOS_LAMBDA(Index line) {
        T c = 0;
        T x = 0;
        for (Index row = 0; row < problem.rows; ++row) {
          const T a = problem.a(line, row);
          const T inverse = T(1) / (problem.b(line, row) - a * c);
          c = problem.c(line, row) * inverse;
          x = (problem.x(line, row) - a * x) * inverse;
          problem.c(line, row) = c;
          problem.x(line, row) = x;
        }
        for (Index row = problem.rows - 2; row >= 0; --row) {
          x = problem.x(line, row) - problem.c(line, row) * x;
          problem.x(line, row) = x;
        }
      });
}

}  // namespace

template <class T>
Peers baseline_peers(const Dense<T>& problem) {
  return {{"thread-per-line", [problem] { solve_per_line(problem); }}};
}

template Peers baseline_peers(const Dense<float>&);
template Peers baseline_peers(const Dense<double>&);

}  // namespace bench
