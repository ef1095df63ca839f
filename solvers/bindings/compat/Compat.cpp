// PaScaL_TDMA's calls on a RowlessPlan: 2.1's for C++, and those behind the Fortran modules.

#include "../c/Arrays.hpp"
#include "../c/ErrorCodes.hpp"
#include "../c/Runtime.hpp"
#include "RowlessPlan.hpp"

#include <PascalTDMA/detail/channel/TransportChoice.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>
#include <pascal_tdma_cuda.hpp>

#include <utility>

namespace pascal_tdma {

namespace library = PascalTDMA::detail;
using PascalTDMA::Transport;

namespace detail {

struct PlanState : library::KokkosBound<library::RowlessPlan> {
  using KokkosBound::KokkosBound;
};

struct PlanAccess {
  static library::RowlessPlan& of(const PascalTdmaPlan& plan, const char* call) {
    if (!plan.state_) library::fail(call, ": the plan has not been created, or is destroyed");
    return plan.state_->get();
  }
};

}  // namespace detail

namespace {

template <class Work>
void with_errors_of_2_1(const char* call, const Work& work) {
  try {
    work();
  } catch (const PascalTDMA::Error& error) {
    throw std::invalid_argument(library::join(call, ": ", error.what()));
  } catch (const library::DeviceError& error) {
    throw CudaError(library::join(call, ": ", error.what()));
  }
}

void solve_timed(library::RowlessPlan& plan, const library::Systems& systems,
                 SolveTimings* timings) {
  if (timings == nullptr) {
    plan.solve(systems, nullptr);
    return;
  }
  using library::Phase;
  *timings = {};
  library::PhaseSeconds seconds;
  const Kokkos::Timer timer;
  plan.solve(systems, &seconds);
  *timings = {.total = timer.seconds(),
              .local_compute = seconds[Phase::local_solve] + seconds[Phase::reduce],
              .mpi_forward = seconds[Phase::exchange],
              .reduced_compute = seconds[Phase::reduced_solve],
              .mpi_backward = seconds[Phase::exchange_back],
              .update_compute = seconds[Phase::reconstruct]};
}

}  // namespace

MpiBufferMode mpi_mode_from_env() {
  return library::transport_named_by_environment() == Transport::host ? MpiBufferMode::HostStaging
                                                                      : MpiBufferMode::DeviceDirect;
}

void cuda_check(int status, const char* call, const char* file, int line) {
  if (status == 0) return;
  throw CudaError(library::join(call, " failed at ", file, ":", line, ": ",
                                library::describe_device_error(status)));
}

void partition_1d(int start, int end, int nprocs, int rank, int& first, int& last) {
  if (rank < 0 || rank >= nprocs) {
    throw std::invalid_argument(library::join("partition_1d: rank is ", rank, " of ", nprocs));
  }
  const library::Share share =
      library::share_of(std::max<library::Index>(end - library::Index{start} + 1, 0), nprocs, rank);
  first = static_cast<int>(start + share.first);
  last = static_cast<int>(start + share.first + share.count - 1);
}

PascalTdmaPlan::PascalTdmaPlan() = default;
PascalTdmaPlan::~PascalTdmaPlan() = default;

PascalTdmaPlan::PascalTdmaPlan(PascalTdmaPlan&& other) noexcept { *this = std::move(other); }

PascalTdmaPlan& PascalTdmaPlan::operator=(PascalTdmaPlan&& other) noexcept {
  state_ = std::exchange(other.state_, nullptr);
  PlanFacts::operator=(std::exchange(static_cast<PlanFacts&>(other), {}));
  return *this;
}

void PascalTdmaPlan::create(int systems, MPI_Comm ranks, int /*tdma_threads*/,
                            int /*reduced_threads*/, MpiBufferMode mode) {
  with_errors_of_2_1("create", [&] {
    const auto plan = std::make_shared<library::RowlessPlan>(
        ranks, systems, mode == MpiBufferMode::HostStaging ? Transport::host : Transport::automatic,
        [](const library::Communicator&) {});
    state_ = std::make_unique<detail::PlanState>(plan);
    const library::Communicator& own = plan->comm();
    PlanFacts::operator=({true, own.handle(), own.rank(), own.size(), systems, mode});
    partition_1d(0, nsys - 1, nprocs, rank, local_first_sys, local_last_sys);
    local_nsys = local_last_sys + 1 - local_first_sys;
  });
}

void PascalTdmaPlan::destroy() noexcept { *this = PascalTdmaPlan(); }

void solve(PascalTdmaPlan& plan, const double* a, const double* b, const double* c, double* d,
           int nsys, int nrow, Stream stream) {
  solve_profiled(plan, a, b, c, d, nsys, nrow, nullptr, stream);
}

void solve_profiled(PascalTdmaPlan& plan, const double* a, const double* b, const double* c,
                    double* d, int nsys, int nrow, SolveTimings* timings, Stream stream) {
  library::RowlessPlan& usable = detail::PlanAccess::of(plan, "solve");
  with_errors_of_2_1("solve",
                     [&] { solve_timed(usable, {a, b, c, d, nsys, nrow, stream}, timings); });
}

void check(PascalTdmaPlan& plan) {
  const PascalTDMA::Status status = detail::PlanAccess::of(plan, "check").check();
  if (!status.ok()) library::fail("check: ", status.message());
}

void finalize() noexcept { library::end_kokkos(); }

extern "C" {

int pascal_tdma_detail_compat_create(detail::PlanState** plan, int nsys, int comm, int rank,
                                     int nranks) {
  return library::as_code("pascal_plan_create", [&] {
    const auto made = std::make_shared<library::RowlessPlan>(
        library::from_fortran(comm), nsys, Transport::automatic,
        [&](const library::Communicator& ranks) {
          if (rank == ranks.rank() && nranks == ranks.size()) return;
          library::fail("rank and nranks are ", rank, " and ", nranks,
                        " but must be those of comm");
        });
    *plan = new detail::PlanState(made);
    return PascalTDMA::Status();
  });
}

int pascal_tdma_detail_compat_solve(const detail::PlanState* plan, const double* a, const double* b,
                                    const double* c, double* d, int nsys, int nrow, int cyclic,
                                    SolveTimings* timings) {
  return library::as_code("pascal_solver", [&] {
    solve_timed(library::require_given("plan", plan).get(),
                {a, b, c, d, nsys, nrow, nullptr, cyclic != 0}, timings);
    return PascalTDMA::Status();
  });
}

int pascal_tdma_detail_compat_check(const detail::PlanState* plan) {
  return library::as_code("pascal_check",
                          [&] { return library::require_given("plan", plan).get().check(); });
}

void pascal_tdma_detail_compat_destroy(detail::PlanState* plan) { delete plan; }

}  // extern "C"
}  // namespace pascal_tdma
