// The handles of the C interface, and the calls on them.

#include "Arrays.hpp"
#include "Description.hpp"
#include "Device.hpp"
#include "ErrorCodes.hpp"
#include "Runtime.hpp"

#include <pascal_tdma.h>

#include <PascalTDMA/Version.hpp>
#include <PascalTDMA/detail/plan/Calls.hpp>

using namespace PascalTDMA;
using namespace PascalTDMA::detail;

// NOLINTBEGIN(readability-identifier-naming): C names
struct pascal_tdma_plan_s : KokkosBound<PlanState> {
  using KokkosBound::KokkosBound;
};

struct pascal_tdma_factors_s : KokkosBound<FactorState> {
  using KokkosBound::KokkosBound;
};
// NOLINTEND(readability-identifier-naming)

namespace {

static_assert(PASCAL_TDMA_MAX_RANK == max_rank && PASCAL_TDMA_MAX_DIAGONALS == 2 * most_reach + 1);
static_assert(Pivoting{PASCAL_TDMA_PIVOTING_NONE} == Pivoting::none &&
              Pivoting{PASCAL_TDMA_PIVOTING_PARTIAL} == Pivoting::partial);
static_assert(Precision{PASCAL_TDMA_PRECISION_EXTENDED} == Precision::extended);
static_assert(Exchange{PASCAL_TDMA_EXCHANGE_AUTOMATIC} == Exchange::automatic &&
              Exchange{PASCAL_TDMA_EXCHANGE_TREE} == Exchange::tree &&
              Exchange{PASCAL_TDMA_EXCHANGE_NEIGHBOUR} == Exchange::neighbour);
static_assert(Transport{PASCAL_TDMA_TRANSPORT_HOST} == Transport::host &&
              Transport{PASCAL_TDMA_TRANSPORT_DEVICE} == Transport::device &&
              Transport{PASCAL_TDMA_TRANSPORT_NCCL} == Transport::nccl);
static_assert(Structure{PASCAL_TDMA_STRUCTURE_PENTADIAGONAL} == Structure::pentadiagonal &&
              Structure{PASCAL_TDMA_STRUCTURE_BLOCK} == Structure::block &&
              Structure{PASCAL_TDMA_STRUCTURE_BANDED} == Structure::banded);

Options read_options(int axis, const pascal_tdma_options& given) {
  return {.axis = axis,
          .cyclic = given.cyclic != 0,
          .pivoting = Pivoting{given.pivoting},
          .precision = Precision{given.precision},
          .exchange = Exchange{given.exchange},
          .transport = Transport{given.transport},
          .structure = Structure{given.structure},
          .diagonals = given.diagonals,
          .components_first = given.components_first != 0};
}

/// `precondition` throws if an argument that the plan does not see is wrong.
int create_plan(
    pascal_tdma_plan* plan, const Ranks& ranks, const pascal_tdma_array* x, int axis,
    const pascal_tdma_options* given, const std::function<void()>& precondition = [] {}) {
  return as_code("plan_create", [&] {
    if (plan != nullptr) *plan = nullptr;
    const pascal_tdma_options options = given != nullptr ? *given : pascal_tdma_options{};
    ArrayLayout layout;
    const Communicator comm(ranks);
    comm.together([&] {
      require_one_thread();
      require_given("plan", plan);
      precondition();
      layout = model_layout(require_given("x", x));
      require_stream_support(options.stream);
    });
    on_device_together(comm, start_kokkos);
    const Backend backend =
        with_scalar({x->type == PASCAL_TDMA_FLOAT || x->type == PASCAL_TDMA_COMPLEX_FLOAT,
                     is_complex_type(x->type)},
                    [&]<class Scalar>() { return Backend::of<Scalar>(space_on(options.stream)); });
    *plan = new pascal_tdma_plan_s(
        std::make_shared<PlanState>(backend, ranks, layout, read_options(axis, options), Tuning()));
    return Status();
  });
}

template <class Work>
int on_plan(std::string_view call, pascal_tdma_plan plan, const Work& work) {
  return as_code(call, [&] {
    PlanState& usable = require_given("plan", plan).get();
    order_without_streams();
    work(usable);
    order_without_streams();
    return Status();
  });
}

/// `handle` is the pointer that must not be null.
FactorState factor_with(PlanState& plan, const pascal_tdma_description* matrix,
                        const FactorState* old, const void* handle) {
  return run_factor(plan, old, [&](ArgumentReader& reader) {
    require_one_thread();
    if (handle == nullptr) fail("factors is null");
    read_description(reader, matrix);
  });
}

}  // namespace

#ifdef PASCALTDMA_HAS_MPI
int pascal_tdma_plan_create(pascal_tdma_plan* plan, MPI_Comm comm, const pascal_tdma_array* x,
                            int axis, const pascal_tdma_options* options) {
  return create_plan(plan, comm, x, axis, options);
}
#endif

int pascal_tdma_plan_create_local(pascal_tdma_plan* plan, const pascal_tdma_array* x, int axis,
                                  const pascal_tdma_options* options) {
  return create_plan(plan, std::nullopt, x, axis, options);
}

/// For the Fortran module, where axes count from 1. `comm` is null for a local plan.
extern "C" int pascal_tdma_detail_plan_create(pascal_tdma_plan* plan, const int* comm,
                                              const pascal_tdma_array* x, int axis,
                                              const pascal_tdma_options* options) {
  const Ranks ranks = comm == nullptr ? Ranks() : from_fortran(*comm);
  return create_plan(plan, ranks, x, axis > 0 ? axis - 1 : axis, options, [&] {
    const int rank = model_layout(*x).rank;
    if (axis == 0 || axis < -rank || axis > rank)
      fail("axis is ", axis, " but x has rank ", rank, ", so it must be from 1 to ", rank,
           ", or from -1 to ", -rank);
    if (options->structure == PASCAL_TDMA_STRUCTURE_BLOCK &&
        axis == (options->components_first != 0 ? 1 : rank))
      fail("axis is ", axis,
           " but that index of x counts components; components_first tells whether that is the "
           "first or the last");
  });
}

void pascal_tdma_plan_destroy(pascal_tdma_plan plan) { delete plan; }

int pascal_tdma_solve_described(pascal_tdma_plan plan, const pascal_tdma_description* matrix,
                                const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                                const pascal_tdma_into* into) {
  return on_plan("solve", plan, [&](PlanState& usable) {
    run_solve(usable, nullptr, [&](ArgumentReader& reader) {
      require_one_thread();
      read_fields(reader, rhs, x, into);
      read_description(reader, matrix);
    });
  });
}

int pascal_tdma_factor_described(pascal_tdma_plan plan, const pascal_tdma_description* matrix,
                                 pascal_tdma_factors* factors) {
  if (factors != nullptr) *factors = nullptr;
  return on_plan("factor", plan, [&](PlanState& usable) {
    const auto made = std::make_shared<FactorState>(
        factor_with(usable, matrix, nullptr, static_cast<void*>(factors)));
    require_given("factors", factors) = new pascal_tdma_factors_s(made);
  });
}

int pascal_tdma_refactor_described(pascal_tdma_plan plan, const pascal_tdma_description* matrix,
                                   pascal_tdma_factors factors) {
  return on_plan("refactor", plan, [&](PlanState& usable) {
    FactorState* const old = factors != nullptr ? &factors->get() : nullptr;
    FactorState made = factor_with(usable, matrix, old, old);
    require_given("factors", old) = std::move(made);
  });
}

int pascal_tdma_solve_factored_ex(pascal_tdma_plan plan, pascal_tdma_factors factors,
                                  const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                                  const pascal_tdma_into* into) {
  return on_plan("solve", plan, [&](PlanState& usable) {
    const FactorState* const state = factors != nullptr ? &factors->get() : nullptr;
    run_solve(usable, state, [&](ArgumentReader& reader) {
      require_one_thread();
      read_fields(reader, rhs, x, into);
      read_factors(reader, &require_given("factors", state));
    });
  });
}

int pascal_tdma_solve_factored(pascal_tdma_plan plan, pascal_tdma_factors factors,
                               const pascal_tdma_array* rhs, const pascal_tdma_array* x) {
  return pascal_tdma_solve_factored_ex(plan, factors, rhs, x, nullptr);
}

void pascal_tdma_factors_destroy(pascal_tdma_factors factors) { delete factors; }

int pascal_tdma_check_ex(pascal_tdma_plan plan, pascal_tdma_line_counts* lines) {
  return as_code("check", [&] {
    Status status = run_check(require_given("plan", plan).get());
    if (lines != nullptr)
      *lines = {status.lines().bad, status.lines().first_bad, status.lines().pivoted};
    return status;
  });
}

int pascal_tdma_check(pascal_tdma_plan plan) { return pascal_tdma_check_ex(plan, nullptr); }

int pascal_tdma_residual_described(pascal_tdma_plan plan, const pascal_tdma_description* matrix,
                                   const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                                   double* residual) {
  return on_plan("residual", plan, [&](PlanState& usable) {
    *residual = run_residual(usable, [&](ArgumentReader& reader) {
      require_one_thread();
      require_given("residual", residual);
      read_solution(reader, rhs, x);
      read_description(reader, matrix);
    });
  });
}

int pascal_tdma_condition_described(pascal_tdma_plan plan, const pascal_tdma_description* matrix,
                                    double* estimate, int64_t* line) {
  return on_plan("condition", plan, [&](PlanState& usable) {
    const Condition worst = run_condition(usable, [&](ArgumentReader& reader) {
      require_one_thread();
      require_given("estimate", estimate);
      read_description(reader, matrix);
    });
    *estimate = worst.estimate;
    if (line != nullptr) *line = worst.line;
  });
}

int pascal_tdma_allocate(void** memory, size_t bytes) {
  return as_code("allocate", [&] {
    require_given("memory", memory) = nullptr;
    require_one_thread();
    start_kokkos();
    if (bytes > size_t{1} << 60U) fail("bytes is ", bytes, " but must be at most 2^60");
    const Instance exec{DefaultSpace()};
    Workspace workspace(exec);
    const auto cells =
        std::make_shared<Buffer>(workspace.take("caller's array", bytes, Memory::shared));
    workspace.require_all_taken();
    if (bytes > 0) hold_while_kokkos_runs({cells, cells->data});
    *memory = cells->data;
    return Status();
  });
}

const char* pascal_tdma_version() { return PascalTDMA::version(); }

void pascal_tdma_free(void* memory) { let_go(memory); }

void pascal_tdma_finalize() { end_kokkos(); }
