#include "Peer.hpp"

#ifdef BENCH_HAS_KOKKOS_KERNELS
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_Pttrf.hpp>
#include <KokkosBatched_Pttrs.hpp>
#include <KokkosBatched_Trsm_Decl.hpp>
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

/// The block Thomas algorithm, in place, with a thread for each line. It swaps no rows.
struct BlockThomas {
  using Matrix = Kokkos::View<double**, Kokkos::LayoutStride, Kokkos::MemoryUnmanaged>;

  KOKKOS_FUNCTION void operator()(Index line) const {
    using namespace KokkosBatched;
    using Gemm = SerialGemm<Trans::NoTranspose, Trans::NoTranspose, Algo::Gemm::Unblocked>;
    const auto block = [&](const WideProblem<double>::Array& cells, Index row) {
      return Matrix(
          &problem.at(cells, line, row, 0),
          Kokkos::LayoutStride(cells.extent(3), cells.stride(3), cells.extent(4), cells.stride(4)));
    };
    const auto& of = problem.diagonals;
    for (Index row = 0; row < problem.rows; ++row) {
      const Matrix pivot = block(of[1], row);
      if (row > 0) {
        Gemm::invoke(-1.0, block(of[0], row), block(of[2], row - 1), 1.0, pivot);
        Gemm::invoke(-1.0, block(of[0], row), block(problem.x, row - 1), 1.0,
                     block(problem.x, row));
      }
      SerialLU<Algo::LU::Unblocked>::invoke(pivot);
      const Matrix sides[] = {block(of[2], row), block(problem.x, row)};
      for (const Matrix& right : sides) {
        SerialTrsm<Side::Left, Uplo::Lower, Trans::NoTranspose, Diag::Unit,
                   Algo::Trsm::Unblocked>::invoke(1.0, pivot, right);
        SerialTrsm<Side::Left, Uplo::Upper, Trans::NoTranspose, Diag::NonUnit,
                   Algo::Trsm::Unblocked>::invoke(1.0, pivot, right);
      }
    }
    for (Index row = problem.rows - 2; row >= 0; --row)
      Gemm::invoke(-1.0, block(of[2], row), block(problem.x, row + 1), 1.0, block(problem.x, row));
  }

  WideProblem<double> problem;
};

}  // namespace

Peers kokkos_kernels_block_peers(const WideProblem<double>& problem) {
  if (problem.reach != 1) return {};
  return {{"kokkos-kernels-block-thomas", [problem] {
             Kokkos::parallel_for("bench::block thomas", Range(0, problem.lines),
                                  BlockThomas{problem});
           }}};
}

template <class T>
Peers kokkos_kernels_peers(const Dense<T>& problem) {
  return {{.name = "kokkos-kernels-pttrs",
           .solve = [problem] { factor_and_solve(problem); },
           .needs_positive_diagonal = true}};
}

#else

Peers kokkos_kernels_block_peers(const WideProblem<double>& /*problem*/) { return {}; }

template <class T>
Peers kokkos_kernels_peers(const Dense<T>& /*problem*/) {
  return {};
}

#endif

template Peers kokkos_kernels_peers(const Dense<float>&);
template Peers kokkos_kernels_peers(const Dense<double>&);

}  // namespace bench
