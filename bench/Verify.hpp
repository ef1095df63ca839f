#pragma once

#include "Problem.hpp"
#include "Ranks.hpp"

#include <mpi.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <limits>

namespace bench {

using Wide = Kokkos::complex<double>;

/// The largest residual that counts as a right answer.
inline constexpr double residual_limit = 30;

/// For each line, the value in the neighbouring rank's row next to this rank's first (`direction`
/// -1) or last (+1).
template <class Problem>
Kokkos::View<Wide*> neighbour_row(const Problem& problem, int direction) {
  const Kokkos::View<Wide*> edge("edge", problem.lines);
  const auto holders = static_cast<int>(std::min<Index>(rank_count(), problem.formulas.rows));
  if (own_rank() >= holders) return edge;
  const Index row = direction < 0 ? problem.rows - 1 : 0;
  Kokkos::parallel_for(
      "bench::edge", Range(0, problem.lines),
      KOKKOS_LAMBDA(Index line) { edge(line) = problem.x_at(line, row); });
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), edge);
  MPI_Sendrecv_replace(host.data(), static_cast<int>(2 * problem.lines), MPI_DOUBLE,
                       (own_rank() - direction + holders) % holders, 0,
                       (own_rank() + direction + holders) % holders, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  Kokkos::deep_copy(edge, host);
  return edge;
}

/// The worst line's max|rhs - A x| / (eps max(|a|+|b|+|c|) max|x|), without the library's help.
template <class Problem>
double residual(const Problem& problem) {
  constexpr Index piece = 64;
  constexpr double failed = std::numeric_limits<double>::infinity();
  const auto before = neighbour_row(problem, -1);
  const auto after = neighbour_row(problem, +1);
  const Kokkos::View<double* [3]> largest("residual, matrix, solution", problem.lines);
  Kokkos::parallel_for(
      "bench::residual", Range(0, problem.lines * ((problem.rows + piece - 1) / piece)),
      KOKKOS_LAMBDA(Index item) {
        const Index line = item % problem.lines;
        const Index first = item / problem.lines * piece;
        double worst[3] = {};
        for (Index row = first; row < first + piece && row < problem.rows; ++row) {
          const Index global = problem.first_row + row;
          const Wide a = problem.formulas.lower(line, global);
          const Wide b = problem.formulas.diagonal(line, global) + problem.formulas.shift(line);
          const Wide c = problem.formulas.upper(line, global);
          const Wide x = problem.x_at(line, row);
          const double error = Kokkos::abs(
              Wide(problem.formulas.rhs(line, global)) - b * x -
              a * (row > 0 ? Wide(problem.x_at(line, row - 1)) : before(line)) -
              c * (row + 1 < problem.rows ? Wide(problem.x_at(line, row + 1)) : after(line)));
          worst[0] = Kokkos::isfinite(error) ? Kokkos::fmax(worst[0], error) : failed;
          worst[1] = Kokkos::fmax(worst[1], Kokkos::abs(a) + Kokkos::abs(b) + Kokkos::abs(c));
          worst[2] = Kokkos::fmax(worst[2], Kokkos::abs(x));
        }
        for (int k = 0; k < 3; ++k) Kokkos::atomic_max(&largest(line, k), worst[k]);
      });
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), largest);
  largest_over_ranks({host.data(), host.size()});
  double ratio = 0;
  for (Index line = 0; line < problem.lines; ++line) {
    if (host(line, 0) == failed) return failed;
    const double scale = std::numeric_limits<RealOf<typename Problem::Value>>::epsilon() *
                         host(line, 1) * host(line, 2);
    if (host(line, 0) > 0) ratio = std::max(ratio, host(line, 0) / scale);
  }
  return ratio;
}

}  // namespace bench
