#pragma once

/// \file
/// The C++ interface of PaScaL_TDMA 2.1; link PascalTDMA::compat. docs/migration.md lists what
/// differs. It needs C++17, and nothing of Kokkos. On a CPU build it takes host pointers.

#include <pascal_tdma_config.h>

#include <mpi.h>
#ifdef PASCALTDMA_HAS_CUDA
#include <cuda_runtime.h>
#endif

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>  // programs may count on 2.1's header for it

namespace pascal_tdma {

#ifdef PASCALTDMA_HAS_CUDA
using Stream = cudaStream_t;  ///< without Cuda, a pointer that must be null
#else
using Stream = void*;  ///< must be null
#endif

/// `DeviceDirect` falls back to staging unless the MPI declares that it takes GPU memory.
enum class MpiBufferMode { DeviceDirect, HostStaging };

/// `HostStaging` if PASCAL_TDMA_MPI_MODE is "host".
MpiBufferMode mpi_mode_from_env();

/// A failure of the device.
struct CudaError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws a CudaError unless `status`, a cudaError_t, is 0.
void cuda_check(int status, const char* call, const char* file, int line);

/// Runs a call of Cuda, and throws a CudaError if it fails.
#define PASCAL_TDMA_CUDA_CHECK(call) ::pascal_tdma::cuda_check((call), #call, __FILE__, __LINE__)

/// Where a row of a system lies in each of the four arrays.
constexpr std::size_t index2(int sys, int row, int nsys) {
  return static_cast<std::size_t>(nsys) * row + sys;
}

/// A rank's share of the indices from `start` to `end`. Both ranges include their last index.
void partition_1d(int start, int end, int nprocs, int rank, int& first, int& last);

/// This rank's seconds in one solve. Nothing is packed or unpacked, so those four stay 0.
struct SolveTimings {
  double total = 0;            ///< the whole solve
  double local_compute = 0;    ///< the first pass over this rank's rows
  double pack_forward = 0;     ///< 0
  double mpi_forward = 0;      ///< the exchange of interface rows
  double unpack_forward = 0;   ///< 0
  double reduced_compute = 0;  ///< the reduced systems
  double pack_backward = 0;    ///< 0
  double mpi_backward = 0;     ///< the exchange of their solutions
  double unpack_backward = 0;  ///< 0
  double update_compute = 0;   ///< the second pass

  /// Of the three kinds of kernel.
  double computation() const { return local_compute + reduced_compute + update_compute; }
  /// Of both exchanges.
  double communication() const { return mpi_forward + mpi_backward; }
  /// Always 0.
  double packing() const { return pack_forward + pack_backward + unpack_forward + unpack_backward; }
};

namespace detail {

/// What a PascalTdmaPlan lets its user read.
struct PlanFacts {
  bool created = false;
  MPI_Comm comm = MPI_COMM_NULL;
  int rank = 0;
  int nprocs = 1;
  int nsys = 0;
  MpiBufferMode mpi_mode = MpiBufferMode::DeviceDirect;
  /// This rank's even share of the systems.
  int local_nsys = 0;
  int local_first_sys = 0;
  int local_last_sys = -1;
};

struct PlanState;
struct PlanAccess;

}  // namespace detail

/// The ranks and the workspace of some systems. It is move-only. Its members `created`, `comm`,
/// `rank`, `nprocs`, `nsys`, `mpi_mode`, `local_nsys`, `local_first_sys` and `local_last_sys` may
/// be read.
class PascalTdmaPlan : public detail::PlanFacts {
 public:
  PascalTdmaPlan();
  PascalTdmaPlan(PascalTdmaPlan&& other) noexcept;             ///< leaves `other` destroyed
  PascalTdmaPlan& operator=(PascalTdmaPlan&& other) noexcept;  ///< the same
  ~PascalTdmaPlan();

  /// Collective. The counts of threads are ignored.
  void create(int systems, MPI_Comm ranks, int tdma_threads = 128, int reduced_threads = 128,
              MpiBufferMode mode = mpi_mode_from_env());
  /// Frees the workspace; `create` may follow.
  void destroy() noexcept;

 private:
  friend detail::PlanAccess;

  std::unique_ptr<detail::PlanState> state_;
};

/// Collective. Replaces d by the solution, in the order of `stream`. It does not write a, b or c.
void solve(PascalTdmaPlan& plan, const double* a, const double* b, const double* c, double* d,
           int nsys, int nrow, Stream stream = nullptr);

/// The same, waiting for each phase. `timings` may be null.
void solve_profiled(PascalTdmaPlan& plan, const double* a, const double* b, const double* c,
                    double* d, int nsys, int nrow, SolveTimings* timings, Stream stream = nullptr);

/// Not in 2.1. Collective. Waits for the solves since the last check, and throws a
/// std::runtime_error that names the first system that broke down or needs pivoting.
void check(PascalTdmaPlan& plan);

/// Not in 2.1. Ends all plans, and Kokkos if this library started it. This happens by itself at
/// exit, but must come before a cudaDeviceReset.
void finalize() noexcept;

}  // namespace pascal_tdma
