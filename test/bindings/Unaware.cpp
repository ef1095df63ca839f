// A program that does not know Kokkos, and leaves a plan to a static destructor. With an argument
// it ends Kokkos early, as one that resets its device should, or resets the device regardless.

#include "../support/SharedGpu.hpp"

#include <pascal_tdma.h>
#include <pascal_tdma_cuda.hpp>

#include <algorithm>
#include <iostream>
#include <string_view>

namespace {

constexpr int nsys = 3;
constexpr int nrow = 5;
constexpr int cells = nsys * nrow;

pascal_tdma::PascalTdmaPlan plan;  // NOLINT(bugprone-throwing-static-initialization)

double* filled(double value) {
  void* memory = nullptr;
  if (pascal_tdma_allocate(&memory, cells * sizeof(double)) != PASCAL_TDMA_SUCCESS) {
    throw std::runtime_error(pascal_tdma_message());
  }
  std::fill_n(static_cast<double*>(memory), cells, value);
  return static_cast<double*>(memory);
}

bool refuses_after_finalize(double* d) {
  pascal_tdma::finalize();
  pascal_tdma_finalize();
  pascal_tdma_free(d);
  void* memory = nullptr;
  if (pascal_tdma_allocate(&memory, 8) != PASCAL_TDMA_FAILED) return false;
  try {
    pascal_tdma::check(plan);
    return false;
  } catch (const std::runtime_error& error) {
    return std::string_view(error.what()) == "Kokkos is already finalised";
  }
}

bool run(std::string_view ending) {
  plan.create(nsys, MPI_COMM_WORLD);
  const double* const zero = filled(0);
  double* const d = filled(8);
  pascal_tdma::solve(plan, zero, filled(4), zero, d, nsys, nrow);
  pascal_tdma::check(plan);
  if (std::count(d, d + cells, 2.0) != cells) return false;
#ifdef PASCALTDMA_HAS_CUDA
  if (ending == "reset") PASCAL_TDMA_CUDA_CHECK(cudaDeviceReset());
#endif
  return ending != "finalize" || refuses_after_finalize(d);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  test::let_ranks_share_a_gpu();
  bool ok = false;
  try {
    ok = run(argc > 1 ? argv[1] : "");
#ifdef PASCALTDMA_HAS_CUDA
    if (argc > 2) PASCAL_TDMA_CUDA_CHECK(cudaDeviceReset());
#endif
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  MPI_Finalize();
  return ok ? 0 : 1;
}
