#pragma once

// The library holds these compiled for the default execution space, so a user's file that passes
// numbers and Views (all real, or all complex) compiles no kernel, and runs at full speed in a
// debug build too.

#include <PascalTDMA/detail/input/RowSystem.hpp>
#include <PascalTDMA/detail/plan/Dispatch.hpp>
#include <PascalTDMA/detail/plan/PlanAllocation.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

using DefaultPlan = PlanState<Kokkos::DefaultExecutionSpace>;
using DefaultFactors = FactorState<Kokkos::DefaultExecutionSpace>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and types
#define PASCALTDMA_KERNELS(linkage, Entry, Value)                                       \
  linkage template void dispatch_solve(DefaultPlan&, const StoredSystem<Entry, Value>&, \
                                       const Traversal&);                               \
  linkage template void dispatch_factor<Value>(DefaultPlan&, const RowMatrix<Entry>&,   \
                                               DefaultFactors&);                        \
  linkage template void dispatch_substitute<Entry, Value>(                              \
      DefaultPlan&, const DefaultFactors&, const Traversal&,                            \
      const Fields<InPrecisionOf<Entry, Value>>&);

#define PASCALTDMA_PLANS(linkage)                                                                 \
  linkage template void DefaultPlan::allocate<float, float>();                                    \
  linkage template void DefaultPlan::allocate<float, double>();                                   \
  linkage template void DefaultPlan::allocate<double, double>();                                  \
  linkage template void DefaultPlan::allocate<Kokkos::complex<float>, Kokkos::complex<float>>();  \
  linkage template void DefaultPlan::allocate<Kokkos::complex<float>, Kokkos::complex<double>>(); \
  linkage template void DefaultPlan::allocate<Kokkos::complex<double>, Kokkos::complex<double>>()
// NOLINTEND(bugprone-macro-parentheses)

PASCALTDMA_PLANS(extern);
PASCALTDMA_EVERY_PAIR(PASCALTDMA_KERNELS, extern)

}  // namespace PascalTDMA::detail
