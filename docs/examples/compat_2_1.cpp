// The calls of PaScaL_TDMA 2.1, in a program that knows nothing of Kokkos. Each system is a rod
// between the temperatures 0 and its own number, so its solution is a straight line.

#include <pascal_tdma_cuda.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

namespace {

constexpr int nsys = 1000;
constexpr int points = 300;

#ifdef PASCALTDMA_HAS_CUDA
auto allocate(std::size_t count) {
  double* cells = nullptr;
  PASCAL_TDMA_CUDA_CHECK(cudaMallocManaged(&cells, count * sizeof(double)));
  return std::shared_ptr<double[]>(cells, cudaFree);
}
#else
auto allocate(std::size_t count) { return std::make_unique<double[]>(count); }
#endif

double largest_error() {
  pascal_tdma::PascalTdmaPlan plan;
  plan.create(nsys, MPI_COMM_WORLD);
  int first = 0;
  int last = 0;
  pascal_tdma::partition_1d(1, points, plan.nprocs, plan.rank, first, last);
  const int nrow = last - first + 1;

  const std::size_t cells = pascal_tdma::index2(0, nrow, nsys);
  const auto sides = allocate(cells);
  const auto diagonal = allocate(cells);
  const auto d = allocate(cells);
  std::fill_n(sides.get(), cells, -1.0);
  std::fill_n(diagonal.get(), cells, 2.0);
  std::fill_n(d.get(), cells, 0.0);
  for (int sys = 0; sys < nsys && last == points; ++sys) {
    d[pascal_tdma::index2(sys, nrow - 1, nsys)] = sys;
  }

  pascal_tdma::solve(plan, sides.get(), diagonal.get(), sides.get(), d.get(), nsys, nrow);
  pascal_tdma::check(plan);  // waits; 2.1 has no such call

  double error = 0;
  for (int row = 0; row < nrow; ++row) {
    for (int sys = 0; sys < nsys; ++sys) {
      const double exact = sys * (first + row) / (points + 1.0);
      error = std::max(error, std::abs(d[pascal_tdma::index2(sys, row, nsys)] - exact));
    }
  }
  std::printf("rank %d: largest error %.2e\n", plan.rank, error);
  return error;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool ok = largest_error() < 1e-8;
  MPI_Finalize();
  return ok ? 0 : 1;
}
