#pragma once

#include <PascalTDMA/Options.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// By PASCAL_TDMA_MPI_MODE: `automatic` if that is not set, and none if it is wrong.
std::optional<Transport> transport_named_by_environment();

/// The option if it names a transport, else PASCAL_TDMA_MPI_MODE, else `automatic`.
Transport requested_transport(Transport option);

/// Whether this rank's MPI takes pointers to the memory of Kokkos' GPU back end; none if it does
/// not say.
std::optional<bool> mpi_takes_gpu_memory();

/// This rank's transport. `reaches_memory` says whether MPI can work on the plan's memory, if that
/// is known. Throws if `device` is asked for although it cannot.
Transport usable_transport(Transport wish, std::optional<bool> reaches_memory);

}  // namespace PascalTDMA::detail
