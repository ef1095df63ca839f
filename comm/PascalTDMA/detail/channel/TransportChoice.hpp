#pragma once

#include <PascalTDMA/Options.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// By PASCAL_TDMA_MPI_MODE: `automatic` if that is not set, and none if it is wrong.
std::optional<Transport> transport_named_by_environment();

/// The option if it names a transport, else PASCAL_TDMA_MPI_MODE, else `automatic`.
Transport requested_transport(Transport option);

/// Whether this rank's MPI declares that it takes pointers to the memory of Kokkos' GPU back end.
bool mpi_takes_gpu_memory();

}  // namespace PascalTDMA::detail
