// Under Cuda, the bindings queue their work in the caller's stream.

#include "../support/Fields.hpp"

#include <pascal_tdma.h>
#include <pascal_tdma_cuda.hpp>

#include <array>
#include <chrono>
#include <thread>
#include <vector>

namespace test::streams_tests {
namespace {

/// Queues, behind a pause, the copy of a right-hand side, `solve`, and the copy of its result. A
/// solve that left the stream would start too early, and so miss the right-hand side.
template <class Solve>
void check_order(cudaStream_t stream, const Field& x, const Solve& solve) {
  const Field rhs = filled(x.extent(0), x.extent(1), 8);
  const Field result = filled(x.extent(0), x.extent(1), 0);
  Kokkos::deep_copy(x, 0);
  const auto pause = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  const auto copy = [&](const Field& to, const Field& from) {
    cudaMemcpyAsync(to.data(), from.data(), x.size() * sizeof(double), cudaMemcpyDefault, stream);
  };
  cudaLaunchHostFunc(stream, pause, nullptr);
  copy(x, rhs);
  solve();
  copy(result, x);
  cudaStreamSynchronize(stream);
  CHECK(distance(result, 2) == 0);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

TEST_CASE("2.1: solves follow their streams, which may end before the plan", "[ranks]") {
  const Field zero = filled(4096, 600, 0);
  const Field b = filled(4096, 600, 4);
  const Field x = filled(4096, 600, 0);
  for (const bool default_first : {false, true}) {
    pascal_tdma::PascalTdmaPlan plan;
    plan.create(4096, MPI_COMM_WORLD);
    for (const bool is_default : {default_first, default_first, false, false, true}) {
      cudaStream_t stream = is_default ? nullptr : new_stream();
      check_order(stream, x, [&] {
        pascal_tdma::solve(plan, zero.data(), b.data(), zero.data(), x.data(), 4096, 600, stream);
      });
      if (!is_default) cudaStreamDestroy(stream);
    }
  }
}

TEST_CASE("C: solves follow the plan's stream", "[ranks]") {
  const Field x = filled(4096, 600, 0);
  const std::array<std::int64_t, 2> extents{4096, 600};
  const auto cells = pascal_tdma_column_major(x.data(), PASCAL_TDMA_DOUBLE, 2, extents.data());
  const pascal_tdma_matrix matrix{
      pascal_tdma_number(0), pascal_tdma_number(4), pascal_tdma_number(0), {}, {}};
  cudaStream_t stream = new_stream();
  const pascal_tdma_options options{0, 0, 0, 0, 0, stream, 0, 0, 0};
  pascal_tdma_plan plan = nullptr;
  CHECK(pascal_tdma_plan_create(&plan, MPI_COMM_WORLD, &cells, -1, &options) ==
        PASCAL_TDMA_SUCCESS);
  for (int run = 0; run < 2; ++run) {
    check_order(stream, x, [&] { CHECK(pascal_tdma_solve(plan, &matrix, nullptr, &cells) == 0); });
  }

  int reads_any_memory = 0;
  cudaDeviceGetAttribute(&reads_any_memory, cudaDevAttrPageableMemoryAccess, Exec().cuda_device());
  std::vector<double> host(x.size());
  const auto on_host = pascal_tdma_column_major(host.data(), PASCAL_TDMA_DOUBLE, 2, extents.data());
  CHECK(pascal_tdma_solve(plan, &matrix, nullptr, &on_host) ==
        (reads_any_memory == 0 ? PASCAL_TDMA_REFUSED : PASCAL_TDMA_SUCCESS));
  cudaStreamSynchronize(stream);
  pascal_tdma_plan_destroy(plan);
  cudaStreamDestroy(stream);
}

}  // namespace
}  // namespace test::streams_tests
