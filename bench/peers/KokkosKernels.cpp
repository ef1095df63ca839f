#include "Peer.hpp"

#ifdef BENCH_HAS_KOKKOS_KERNELS
#include <KokkosBatched_Pttrf.hpp>
#include <KokkosBatched_Pttrs.hpp>
#endif

namespace bench {

#ifdef BENCH_HAS_KOKKOS_KERNELS
namespace {

template <class T>
void factor_and_solve(const Dense<T>& problem) {
  using namespace KokkosBatched;
  Kokkos::parallel_for(
      "bench::pttrf and pttrs", Range(0, problem.lines), KOKKOS_LAMBDA(Index line) {
        // Unmanaged, or a CPU's threads would contend for the reference counts.
        using Line =
            Kokkos::View<T*, Kokkos::LayoutStride, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
        const auto stride = problem.x.stride(1);
        const Line d(&problem.b(line, 0), Kokkos::LayoutStride(problem.rows, stride));
        const Line e(&problem.c(line, 0), Kokkos::LayoutStride(problem.rows - 1, stride));
        const Line x(&problem.x(line, 0), Kokkos::LayoutStride(problem.rows, stride));
        SerialPttrf<Algo::Pttrf::Unblocked>::invoke(d, e);
        SerialPttrs<Uplo::Lower, Algo::Pttrs::Unblocked>::invoke(d, e, x);
      });
}

}  // namespace

template <class T>
Peers kokkos_kernels_peers(const Dense<T>& problem) {
  return {{.name = "kokkos-kernels-pttrs",
           .solve = [problem] { factor_and_solve(problem); },
           .needs_positive_diagonal = true}};
}

#else

template <class T>
Peers kokkos_kernels_peers(const Dense<T>& /*problem*/) {
  return {};
}

#endif

template Peers kokkos_kernels_peers(const Dense<float>&);
template Peers kokkos_kernels_peers(const Dense<double>&);

}  // namespace bench
