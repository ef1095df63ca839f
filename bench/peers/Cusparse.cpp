#include "Peer.hpp"

#ifdef BENCH_HAS_CUSPARSE
#include <cusparse.h>

#include <limits>
#include <memory>
#include <stdexcept>
#include <type_traits>
#endif

namespace bench {

#ifdef BENCH_HAS_CUSPARSE
namespace {

void require_success(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
  }
}

template <class T, class Single, class Double>
auto for_type(Single single_routine, Double double_routine) {
  if constexpr (std::is_same_v<T, float>) {
    return single_routine;
  } else {
    return double_routine;
  }
}

/// call(routine, handle, last argument) passes the arguments that both routines share.
template <class Query, class Solve, class Call>
Peer make_peer(const std::string& name, Query query, Solve solve, Call call) {
  cusparseHandle_t created = nullptr;
  require_success(cusparseCreate(&created));
  const std::shared_ptr<cusparseContext> handle(created, cusparseDestroy);
  require_success(cusparseSetStream(created, Exec().cuda_stream()));
  std::size_t bytes = 0;
  require_success(call(query, created, &bytes));
  const Kokkos::View<char*> buffer("cuSPARSE buffer", bytes);
  return {name, [=] { require_success(call(solve, handle.get(), buffer.data())); }, bytes};
}

}  // namespace

template <class T>
Peers cusparse_peers(const Dense<T>& problem) {
  if (problem.rows < 3 || problem.lines * problem.rows > std::numeric_limits<int>::max()) return {};
  const auto rows = static_cast<int>(problem.rows);
  const auto lines = static_cast<int>(problem.lines);
  T* const a = problem.a.data();
  T* const b = problem.b.data();
  T* const c = problem.c.data();
  T* const x = problem.x.data();
  if (problem.rows_fastest) {
    if (problem.pivots) return {};
    return {make_peer("cusparse-strided",
                      for_type<T>(cusparseSgtsv2StridedBatch_bufferSizeExt,
                                  cusparseDgtsv2StridedBatch_bufferSizeExt),
                      for_type<T>(cusparseSgtsv2StridedBatch, cusparseDgtsv2StridedBatch),
                      [=](auto routine, cusparseHandle_t handle, auto* last) {
                        return routine(handle, rows, a, b, c, x, lines, rows, last);
                      })};
  }
  const int algorithm = problem.pivots ? 1 : 0;  // LU with partial pivoting, or Thomas
  return {make_peer(problem.pivots ? "cusparse-interleaved-lu" : "cusparse-interleaved",
                    for_type<T>(cusparseSgtsvInterleavedBatch_bufferSizeExt,
                                cusparseDgtsvInterleavedBatch_bufferSizeExt),
                    for_type<T>(cusparseSgtsvInterleavedBatch, cusparseDgtsvInterleavedBatch),
                    [=](auto routine, cusparseHandle_t handle, auto* last) {
                      return routine(handle, algorithm, rows, a, b, c, x, lines, last);
                    })};
}

Peers cusparse_band_peers(const WideProblem<double>& problem) {
  const bool fits =
      problem.rows >= 5 && problem.lines * problem.rows <= std::numeric_limits<int>::max();
  if (problem.reach != 2 || problem.rows_fastest || !fits) return {};
  return {make_peer("cusparse-gpsv", cusparseDgpsvInterleavedBatch_bufferSizeExt,
                    cusparseDgpsvInterleavedBatch,
                    [problem](auto routine, cusparseHandle_t handle, auto* last) {
                      const auto& of = problem.diagonals;
                      return routine(handle, 0, static_cast<int>(problem.rows), of[0].data(),
                                     of[1].data(), of[2].data(), of[3].data(), of[4].data(),
                                     problem.x.data(), static_cast<int>(problem.lines), last);
                    })};
}

#else

Peers cusparse_band_peers(const WideProblem<double>& /*problem*/) { return {}; }

template <class T>
Peers cusparse_peers(const Dense<T>& /*problem*/) {
  return {};
}

#endif

template Peers cusparse_peers(const Dense<float>&);
template Peers cusparse_peers(const Dense<double>&);

}  // namespace bench
