#include "support/Graph.hpp"
#include "support/Fields.hpp"

namespace test::graph_tests {
namespace {

TEST_CASE("A one-rank solve can be captured in a CUDA graph, and replayed", "[serial]") {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreate(&stream) == cudaSuccess);
  // One team per line, linked teams, and two passes.
  for (const Index rows : {64, 2000, 20000}) {
    const Kokkos::Cuda exec(stream);
    const Field x = filled(100, rows, 6 * 6 * 6 * 6);
    const tdma::Plan plan(exec, x, {.cyclic = true});
    const tdma::Tridiagonal matrix{1, 4, 1};
    const auto factors = tdma::factor(plan, matrix);

    const Graph graph(exec, [&] {
      tdma::solve(plan, matrix, x);
      tdma::solve(plan, factors, x);
    });
    for (const double expected : {36, 1}) {
      graph.launch();
      CHECK(tdma::check(plan).ok());
      CHECK(distance(x, expected) < 1e-14 * expected);
    }
  }
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

}  // namespace
}  // namespace test::graph_tests
