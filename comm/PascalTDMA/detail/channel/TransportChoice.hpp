#pragma once

#include <PascalTDMA/Options.hpp>

#include <Kokkos_Macros.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// By PASCAL_TDMA_MPI_MODE: `automatic` if that is not set, and none if it is wrong.
std::optional<Transport> transport_named_by_environment();

/// The option if it names a transport, else PASCAL_TDMA_MPI_MODE, else `automatic`.
Transport requested_transport(Transport option);

/// Whether this rank's MPI takes pointers to the memory of Kokkos' GPU back end; none if it does
/// not say.
std::optional<bool> mpi_takes_gpu_memory();

/// Whether Kokkos takes a GPU's memory from a pool, with cudaMallocAsync or hipMallocAsync. Cray
/// MPICH declares GPU support, but aborts on such memory.
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC) || defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)
inline constexpr bool has_pooled_memory = true;
#else
inline constexpr bool has_pooled_memory = false;
#endif

/// This rank's transport. `reaches_memory` says whether MPI can work on the plan's memory, if that
/// is known. Throws if `device` is asked for although it cannot.
Transport usable_transport(Transport wish, std::optional<bool> reaches_memory,
                           bool is_pooled = false);

}  // namespace PascalTDMA::detail
