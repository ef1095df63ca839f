// The handles of the C interface, and the calls on them.

#include "AnyPlan.hpp"
#include "Arrays.hpp"
#include "ErrorCodes.hpp"
#include "Runtime.hpp"

#include <pascal_tdma.h>
#include <PascalTDMA/Version.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>

using PascalTDMA::Status;
using namespace PascalTDMA::detail;

// NOLINTBEGIN(readability-identifier-naming): C names
struct pascal_tdma_plan_s : KokkosBound<AnyPlan> {
  using KokkosBound::KokkosBound;
};

struct pascal_tdma_factors_s : KokkosBound<AnyFactors> {
  using KokkosBound::KokkosBound;
};
// NOLINTEND(readability-identifier-naming)

namespace {

int create_plan(
    pascal_tdma_plan* plan, const Ranks& ranks, const pascal_tdma_array* x, int axis,
    const pascal_tdma_options* given, const AnyPlan::Precondition& precondition = [] {}) {
  return as_code("plan_create", [&] {
    if (plan != nullptr) *plan = nullptr;
    const pascal_tdma_options options = given != nullptr ? *given : pascal_tdma_options{};
    const auto made = std::make_shared<AnyPlan>(ranks, x, axis, options, [&] {
      require_given("plan", plan);

      precondition();
    });
    *plan = new pascal_tdma_plan_s(made);
    return Status();
  });
}

template <class Work>
int on_plan(std::string_view call, pascal_tdma_plan plan, const Work& work) {
  return as_code(call, [&] {
    AnyPlan& usable = require_given("plan", plan).get();
    order_without_streams();
    work(usable);
    order_without_streams();
    return Status();
  });
}

int call_solve(pascal_tdma_plan plan, const GivenMatrix& matrix, const GivenFields& fields) {
  return on_plan("solve", plan, [&](AnyPlan& usable) { usable.solve(matrix, fields); });
}

int call_factor(pascal_tdma_plan plan, const GivenMatrix& matrix, pascal_tdma_factors* factors) {
  if (factors != nullptr) *factors = nullptr;
  return on_plan("factor", plan, [&](AnyPlan& usable) {
    const auto made = std::make_shared<AnyFactors>();
    usable.factor(matrix, [&]() -> AnyFactors& {
      require_given("factors", factors);
      return *made;
    });
    *factors = new pascal_tdma_factors_s(made);
  });
}

int call_refactor(pascal_tdma_plan plan, const GivenMatrix& matrix, pascal_tdma_factors factors) {
  return on_plan("refactor", plan, [&](AnyPlan& usable) {
    usable.factor(matrix, [&]() -> AnyFactors& { return require_given("factors", factors).get(); });
  });
}

int call_residual(pascal_tdma_plan plan, const GivenMatrix& matrix, const pascal_tdma_array* rhs,
                  const pascal_tdma_array* x, double* residual) {
  return on_plan("residual", plan,
                 [&](AnyPlan& usable) { usable.residual(matrix, rhs, x, residual); });
}

GivenMatrix given_five(const pascal_tdma_pentadiagonal* matrix, const pascal_tdma_form* form) {
  return {.form = form, .structure = PascalTDMA::Structure::pentadiagonal, .five = matrix};
}

GivenMatrix given_blocks(const pascal_tdma_block_tridiagonal* matrix) {
  return {.structure = PascalTDMA::Structure::block, .blocks = matrix};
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
    if (axis != 0 && axis >= -rank && axis <= rank) return;
    fail("axis is ", axis, " but x has rank ", rank, ", so it must be from 1 to ", rank,
         ", or from -1 to ", -rank);
  });
}

void pascal_tdma_plan_destroy(pascal_tdma_plan plan) { delete plan; }

int pascal_tdma_solve_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                         const pascal_tdma_form* form, const pascal_tdma_array* rhs,
                         const pascal_tdma_array* x, const pascal_tdma_into* into) {
  return call_solve(plan, {matrix, form}, {rhs, x, into});
}

int pascal_tdma_solve(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                      const pascal_tdma_array* rhs, const pascal_tdma_array* x) {
  return pascal_tdma_solve_ex(plan, matrix, nullptr, rhs, x, nullptr);
}

int pascal_tdma_factor_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                          const pascal_tdma_form* form, pascal_tdma_factors* factors) {
  return call_factor(plan, {matrix, form}, factors);
}

int pascal_tdma_factor(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                       pascal_tdma_factors* factors) {
  return pascal_tdma_factor_ex(plan, matrix, nullptr, factors);
}

int pascal_tdma_refactor_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                            const pascal_tdma_form* form, pascal_tdma_factors factors) {
  return call_refactor(plan, {matrix, form}, factors);
}

int pascal_tdma_refactor(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                         pascal_tdma_factors factors) {
  return pascal_tdma_refactor_ex(plan, matrix, nullptr, factors);
}

int pascal_tdma_solve_factored_ex(pascal_tdma_plan plan, pascal_tdma_factors factors,
                                  const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                                  const pascal_tdma_into* into) {
  return on_plan("solve", plan, [&](AnyPlan& usable) {
    usable.solve(factors == nullptr ? nullptr : &factors->get(), {rhs, x, into});
  });
}

int pascal_tdma_solve_factored(pascal_tdma_plan plan, pascal_tdma_factors factors,
                               const pascal_tdma_array* rhs, const pascal_tdma_array* x) {
  return pascal_tdma_solve_factored_ex(plan, factors, rhs, x, nullptr);
}

void pascal_tdma_factors_destroy(pascal_tdma_factors factors) { delete factors; }

int pascal_tdma_check(pascal_tdma_plan plan) {
  return as_code("check", [&] { return require_given("plan", plan).get().check(); });
}

int pascal_tdma_residual_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                            const pascal_tdma_form* form, const pascal_tdma_array* rhs,
                            const pascal_tdma_array* x, double* residual) {
  return call_residual(plan, {matrix, form}, rhs, x, residual);
}

int pascal_tdma_residual(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                         const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                         double* residual) {
  return pascal_tdma_residual_ex(plan, matrix, nullptr, rhs, x, residual);
}

int pascal_tdma_condition_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                             const pascal_tdma_form* form, double* estimate, int64_t* line) {
  return on_plan("condition", plan,
                 [&](AnyPlan& usable) { usable.condition({matrix, form}, estimate, line); });
}

int pascal_tdma_condition(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix, double* estimate,
                          int64_t* line) {
  return pascal_tdma_condition_ex(plan, matrix, nullptr, estimate, line);
}

int pascal_tdma_solve_pentadiagonal(pascal_tdma_plan plan, const pascal_tdma_pentadiagonal* matrix,
                                    const pascal_tdma_form* form, const pascal_tdma_array* rhs,
                                    const pascal_tdma_array* x, const pascal_tdma_into* into) {
  return call_solve(plan, given_five(matrix, form), {rhs, x, into});
}

int pascal_tdma_factor_pentadiagonal(pascal_tdma_plan plan, const pascal_tdma_pentadiagonal* matrix,
                                     const pascal_tdma_form* form, pascal_tdma_factors* factors) {
  return call_factor(plan, given_five(matrix, form), factors);
}

int pascal_tdma_refactor_pentadiagonal(pascal_tdma_plan plan,
                                       const pascal_tdma_pentadiagonal* matrix,
                                       const pascal_tdma_form* form, pascal_tdma_factors factors) {
  return call_refactor(plan, given_five(matrix, form), factors);
}

int pascal_tdma_residual_pentadiagonal(pascal_tdma_plan plan,
                                       const pascal_tdma_pentadiagonal* matrix,
                                       const pascal_tdma_form* form, const pascal_tdma_array* rhs,
                                       const pascal_tdma_array* x, double* residual) {
  return call_residual(plan, given_five(matrix, form), rhs, x, residual);
}

int pascal_tdma_solve_blocks(pascal_tdma_plan plan, const pascal_tdma_block_tridiagonal* matrix,
                             const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                             const pascal_tdma_into* into) {
  return call_solve(plan, given_blocks(matrix), {rhs, x, into});
}

int pascal_tdma_factor_blocks(pascal_tdma_plan plan, const pascal_tdma_block_tridiagonal* matrix,
                              pascal_tdma_factors* factors) {
  return call_factor(plan, given_blocks(matrix), factors);
}

int pascal_tdma_refactor_blocks(pascal_tdma_plan plan, const pascal_tdma_block_tridiagonal* matrix,
                                pascal_tdma_factors factors) {
  return call_refactor(plan, given_blocks(matrix), factors);
}

int pascal_tdma_residual_blocks(pascal_tdma_plan plan, const pascal_tdma_block_tridiagonal* matrix,
                                const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                                double* residual) {
  return call_residual(plan, given_blocks(matrix), rhs, x, residual);
}

int pascal_tdma_allocate(void** memory, size_t bytes) {
  return as_code("allocate", [&] {
    require_given("memory", memory) = nullptr;
    require_one_thread();
    start_kokkos();
    if (bytes > size_t{1} << 60U) fail("bytes is ", bytes, " but must be at most 2^60");
    Workspace<DefaultSpace> workspace{DefaultSpace()};
    const auto cells = std::make_shared<Bytes<Kokkos::SharedSpace>>(
        workspace.take<Kokkos::SharedSpace>("caller's array", bytes));
    workspace.require_all_taken();
    if (bytes > 0) hold_while_kokkos_runs({cells, cells->data()});
    *memory = cells->data();
    return Status();
  });
}

const char* pascal_tdma_version() { return PascalTDMA::version(); }

void pascal_tdma_free(void* memory) { let_go(memory); }

void pascal_tdma_finalize() { end_kokkos(); }
