#pragma once

// The library holds these compiled for the default execution space. So a user's file that passes
// numbers and Views compiles no kernel, and runs at full speed in a debug build too.

#include <PascalTDMA/detail/diagnostics/Residual.hpp>
#include <PascalTDMA/detail/plan/Condition.hpp>
#include <PascalTDMA/detail/plan/Dispatch.hpp>
#include <PascalTDMA/detail/plan/PlanAllocation.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

using DefaultPlan = PlanState<Kokkos::DefaultExecutionSpace>;
using DefaultFactors = FactorsOf<Kokkos::DefaultExecutionSpace>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and types

/// For a matrix of Entry and arithmetic on Value.
#define PASCALTDMA_KERNELS(linkage, Exec, Entry, Value)                                        \
  linkage template void dispatch_solve<KnownForm::unknown>(                                    \
      PlanState<Exec>&, UniformSystem<Exec, Entry, Value>, const Traversal&);                  \
  linkage template void dispatch_factor<Value>(PlanState<Exec>&, UniformMatrix<Exec, Entry>,   \
                                               FactorsOf<Exec>&);                              \
  linkage template void sweep_factors<Exec, Entry, Value>(PlanState<Exec>&, FactorsOf<Exec>&); \
  linkage template void dispatch_factored<Entry, Value>(                                       \
      PlanState<Exec>&, const FactorsOf<Exec>&, const Traversal&,                              \
      const Fields<UniformArray<Exec, InPrecisionOf<Entry, Value>>>&);

/// For a matrix of Entry and a field of Scalar.
#define PASCALTDMA_DIAGNOSTICS(linkage, Exec, Entry, Scalar)                                       \
  linkage template double worst_residual(PlanState<Exec>&, UniformMatrix<Exec, Entry>,             \
                                         const UniformArray<Exec, Scalar>&, const Stored<Scalar>&, \
                                         const Traversal&);                                        \
  linkage template Condition worst_condition<Scalar>(PlanState<Exec>&, UniformMatrix<Exec, Entry>);

/// For a field of Cell and arithmetic on Value.
#define PASCALTDMA_PLANS(linkage, Exec, Cell, Value) \
  linkage template void PlanState<Exec>::allocate<Cell, Value>();

// clang-format off
#define PASCALTDMA_EVERY_INSTANCE(linkage, Exec) \
  PASCALTDMA_IN_PRECISIONS(linkage, Exec, float, float) \
  PASCALTDMA_IN_PRECISIONS(linkage, Exec, float, double) \
  PASCALTDMA_IN_PRECISIONS(linkage, Exec, double, double) \
  PASCALTDMA_IN_PRECISION(linkage, Exec, float) \
  PASCALTDMA_IN_PRECISION(linkage, Exec, double)

#define PASCALTDMA_IN_PRECISIONS(linkage, Exec, Narrow, Wide) \
  PASCALTDMA_KERNELS(linkage, Exec, Narrow, Wide) \
  PASCALTDMA_KERNELS(linkage, Exec, Narrow, Kokkos::complex<Wide>) \
  PASCALTDMA_KERNELS(linkage, Exec, Kokkos::complex<Narrow>, Kokkos::complex<Wide>) \
  PASCALTDMA_PLANS(linkage, Exec, Narrow, Wide) \
  PASCALTDMA_PLANS(linkage, Exec, Kokkos::complex<Narrow>, Kokkos::complex<Wide>)

#define PASCALTDMA_IN_PRECISION(linkage, Exec, Real) \
  PASCALTDMA_DIAGNOSTICS(linkage, Exec, Real, Real) \
  PASCALTDMA_DIAGNOSTICS(linkage, Exec, Real, Kokkos::complex<Real>) \
  PASCALTDMA_DIAGNOSTICS(linkage, Exec, Kokkos::complex<Real>, Kokkos::complex<Real>)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

PASCALTDMA_EVERY_INSTANCE(extern, Kokkos::DefaultExecutionSpace)

}  // namespace PascalTDMA::detail
