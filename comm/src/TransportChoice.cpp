#include <PascalTDMA/detail/channel/TransportChoice.hpp>

#include <PascalTDMA/detail/group/Mpi.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <Kokkos_Macros.hpp>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cctype>
#include <cstdlib>
#include <string>

#ifdef CRAY_MPICH_VERSION
// Its environment decides.
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_GPU_SUPPORT_CUDA)
#define PASCALTDMA_MPICH_GPU MPIX_GPU_SUPPORT_CUDA
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
#define PASCALTDMA_MPICH_GPU MPIX_GPU_SUPPORT_HIP
#elif defined(KOKKOS_ENABLE_SYCL) && defined(MPIX_GPU_SUPPORT_ZE)
#define PASCALTDMA_MPICH_GPU MPIX_GPU_SUPPORT_ZE
#endif

namespace PascalTDMA::detail {
namespace {

constexpr const char* mode_variable = "PASCAL_TDMA_MPI_MODE";

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

}  // namespace

std::optional<Transport> transport_named_by_environment() {
  std::string value = environment(mode_variable);
  if (value.empty()) return Transport::automatic;
  for (char& letter : value)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const Transport choice : {Transport::host, Transport::device, Transport::nccl}) {
    if (value == name(choice)) return choice;
  }
  return std::nullopt;
}

Transport requested_transport(Transport option) {
  const std::optional<Transport> named = transport_named_by_environment();
  if (!named)
    fail(mode_variable, " is '", environment(mode_variable),
         "' but must be 'host', 'device' or 'nccl'");
  return option == Transport::automatic ? *named : option;
}

Transport usable_transport(Transport wish, std::optional<bool> reaches_memory, bool is_pooled) {
  if (wish == Transport::automatic)
    return reaches_memory == true && !is_pooled ? Transport::device : Transport::host;
  if (wish == Transport::device && reaches_memory == false) {
    fail("the transport (Options or ", mode_variable,
         ") is device but this MPI says that it cannot ", "read GPU memory; use host or automatic");
  }
  return wish;
}

std::optional<bool> mpi_takes_gpu_memory() {
#ifdef PASCALTDMA_MPICH_GPU
  // MPICH's MPIX_Query_cuda_support aborts in some builds; MPIX_GPU_query_support returns an error.
  int supported = 0;
  if (MPIX_GPU_query_support(PASCALTDMA_MPICH_GPU, &supported) != MPI_SUCCESS) return std::nullopt;
  return supported != 0;
#elif defined(KOKKOS_ENABLE_CUDA) && defined(OMPI_HAVE_MPI_EXT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(OMPI_HAVE_MPI_EXT_ROCM)
  return MPIX_Query_rocm_support() == 1;
#elif defined(CRAY_MPICH_VERSION)
  return environment("MPICH_GPU_SUPPORT_ENABLED") == "1";
#else
  return std::nullopt;
#endif
}

}  // namespace PascalTDMA::detail
