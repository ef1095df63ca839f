#include "Peer.hpp"

#include <PascalTDMA/detail/Spaces.hpp>

#include <type_traits>

// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
void sgtsv_(const int*, const int*, float*, float*, float*, float*, const int*, int*);
void dgtsv_(const int*, const int*, double*, double*, double*, double*, const int*, int*);
}
// NOLINTEND(readability-identifier-naming)

namespace bench {

template <class T>
Peers lapack_peers([[maybe_unused]] const Problem<T>& problem) {
#ifdef BENCH_HAS_LAPACK
  if (PascalTDMA::detail::runs_on_host<Exec> && problem.rows_fastest) {
    const auto solve_line = [problem](Index line) {
      const auto rows = static_cast<int>(problem.rows);
      const Index at = line * rows;
      const int columns = 1;
      int info = 0;
      const auto call = [&](auto gtsv) {
        gtsv(&rows, &columns, problem.a.data() + at + 1, problem.b.data() + at,
             problem.c.data() + at, problem.x.data() + at, &rows, &info);
      };
      if constexpr (std::is_same_v<T, float>) {
        call(sgtsv_);
      } else {
        call(dgtsv_);
      }
    };
    const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Index> lines(0, problem.lines);
    return {{"lapack-gtsv", [=] { Kokkos::parallel_for("bench::gtsv", lines, solve_line); }}};
  }
#endif
  return {};
}

template Peers lapack_peers(const Problem<float>&);
template Peers lapack_peers(const Problem<double>&);

}  // namespace bench
