#pragma once

// The library holds these compiled for the default execution space, so a user's file that passes
// numbers and Views (all real, or all complex) compiles no kernel, and runs at full speed in a
// debug build too.

#include <PascalTDMA/detail/Driver.hpp>
#include <PascalTDMA/detail/RowSystem.hpp>
#include <PascalTDMA/detail/factored/FactorDriver.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class Value>
using DefaultPlan = PlanState<Value, Kokkos::DefaultExecutionSpace>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and types
#define PASCALTDMA_KERNELS(linkage, Coef, Value)                                             \
  linkage template void solve_system(DefaultPlan<Value>&, const StoredSystem<Coef, Value>&); \
  linkage template void solve_system(DefaultPlan<Value>&, const FactoredRows<Coef, Value>&); \
  linkage template void factor_matrix(DefaultPlan<Value>&, const RowMatrix<Coef>&,           \
                                      FactorState<Kokkos::DefaultExecutionSpace>&)
// NOLINTEND(bugprone-macro-parentheses)

PASCALTDMA_KERNELS(extern, float, float);
PASCALTDMA_KERNELS(extern, double, double);
PASCALTDMA_KERNELS(extern, Kokkos::complex<float>, Kokkos::complex<float>);
PASCALTDMA_KERNELS(extern, Kokkos::complex<double>, Kokkos::complex<double>);
PASCALTDMA_KERNELS(extern, float, Kokkos::complex<float>);
PASCALTDMA_KERNELS(extern, double, Kokkos::complex<double>);

}  // namespace PascalTDMA::detail
