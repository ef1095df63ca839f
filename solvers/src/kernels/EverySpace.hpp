#pragma once

#include <Kokkos_Macros.hpp>

// A Kokkos has at most one GPU back end, one parallel one for the host, and Serial.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define PASCALTDMA_ON_GPU(instantiate) instantiate(Kokkos::DefaultExecutionSpace)
#else
#define PASCALTDMA_ON_GPU(instantiate)
#endif

#if defined(KOKKOS_ENABLE_OPENMP) || defined(KOKKOS_ENABLE_THREADS) || defined(KOKKOS_ENABLE_HPX)
#define PASCALTDMA_ON_THREADS(instantiate) instantiate(Kokkos::DefaultHostExecutionSpace)
#else
#define PASCALTDMA_ON_THREADS(instantiate)
#endif

#ifdef KOKKOS_ENABLE_SERIAL
#define PASCALTDMA_ON_SERIAL(instantiate) instantiate(Kokkos::Serial)
#else
#define PASCALTDMA_ON_SERIAL(instantiate)
#endif

#define PASCALTDMA_IN_EVERY_SPACE(instantiate) \
  PASCALTDMA_ON_GPU(instantiate)               \
  PASCALTDMA_ON_THREADS(instantiate) PASCALTDMA_ON_SERIAL(instantiate)
