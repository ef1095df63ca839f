#pragma once

#include <pascal_tdma_config.h>
#ifdef PASCALTDMA_HAS_MPI
#include <mpi.h>
#endif

#include <optional>

namespace PascalTDMA::detail {

#ifdef PASCALTDMA_HAS_MPI
using MpiComm = MPI_Comm;
#else
struct MpiComm {};
#endif

/// The ranks that share a plan's lines; none for a plan that makes no MPI call.
using Ranks = std::optional<MpiComm>;

/// The communicator of a Fortran handle; a null one while MPI is not running.
MpiComm from_fortran(int handle);

}  // namespace PascalTDMA::detail
