// The library itself, through its other interfaces.

#include "Peer.hpp"

#include <pascal_tdma.h>
#include <PascalTDMA/Error.hpp>
#include <pascal_tdma_cuda.hpp>

#include <array>
#include <memory>
#include <type_traits>

namespace bench {
namespace {

/// The one that the benchmark waits for.
pascal_tdma::Stream own_stream() {
#ifdef PASCALTDMA_HAS_CUDA
  return Exec().cuda_stream();
#else
  return nullptr;
#endif
}

void require_code_zero(int code) {
  if (code != PASCAL_TDMA_SUCCESS) throw PascalTDMA::Error(pascal_tdma_message());
}

template <class T>
Peer through_c(const Dense<T>& problem) {
  const std::array extents{problem.lines, problem.rows};
  const auto array_of = [&](const auto& cells) {
    const auto layout = problem.rows_fastest ? pascal_tdma_row_major : pascal_tdma_column_major;
    return layout(cells.data(), std::is_same_v<T, float> ? PASCAL_TDMA_FLOAT : PASCAL_TDMA_DOUBLE,
                  2, extents.data());
  };
  const pascal_tdma_array x = array_of(problem.x);
  const pascal_tdma_matrix matrix{
      array_of(problem.a), array_of(problem.b), array_of(problem.c), {}, {}};
  const pascal_tdma_options options{0, 0, 0, 0, 0, own_stream(), 0, 0, 0};
  pascal_tdma_plan handle = nullptr;
  require_code_zero(pascal_tdma_plan_create(&handle, MPI_COMM_WORLD, &x, -1, &options));
  const std::shared_ptr<pascal_tdma_plan_s> plan(handle, pascal_tdma_plan_destroy);
  return {"c-interface",
          [=] { require_code_zero(pascal_tdma_solve(plan.get(), &matrix, nullptr, &x)); }};
}

Peer through_2_1(const Dense<double>& problem) {
  const auto plan = std::make_shared<pascal_tdma::PascalTdmaPlan>();
  plan->create(static_cast<int>(problem.lines), MPI_COMM_WORLD);
  return {"2.1-interface", [=, stream = own_stream()] {
            pascal_tdma::solve(*plan, problem.a.data(), problem.b.data(), problem.c.data(),
                               problem.x.data(), plan->nsys, static_cast<int>(problem.rows),
                               stream);
          }};
}

}  // namespace

template <class T>
Peers binding_peers(const Dense<T>& problem) {
  Peers peers{through_c(problem)};
  if constexpr (std::is_same_v<T, double>) {
    if (!problem.rows_fastest) peers.push_back(through_2_1(problem));
  }
  return peers;
}

template Peers binding_peers(const Dense<float>&);
template Peers binding_peers(const Dense<double>&);

}  // namespace bench
