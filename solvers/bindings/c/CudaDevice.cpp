#include "Device.hpp"

#include "Runtime.hpp"

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdlib>

namespace PascalTDMA::detail {
namespace {

void require_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  throw DeviceError(join(call, " failed: ", describe_device_error(status)));
}

int current_device() {
  int device = 0;
  require_cuda(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

/// A thread gets one when it chooses a device, or first uses one. The runtime's calls would make
/// one.
bool has_context() {
  CUcontext context = nullptr;
  return cuCtxGetCurrent(&context) == CUDA_SUCCESS && context != nullptr;
}

bool is_known_to_cuda(const void* memory) {
  cudaPointerAttributes attributes{};
  return cudaPointerGetAttributes(&attributes, memory) == cudaSuccess &&
         attributes.type != cudaMemoryTypeUnregistered;
}

/// It does not wait for the default stream, just as the caller's own need not.
std::shared_ptr<void> new_stream() {
  cudaStream_t stream = nullptr;
  require_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
  return std::shared_ptr<CUstream_st>(stream, cudaStreamDestroy);
}

std::shared_ptr<void> new_event() {
  cudaEvent_t event = nullptr;
  require_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate");
  return std::shared_ptr<CUevent_st>(event, cudaEventDestroy);
}

void order_streams(void* earlier, void* later, void* any_event) {
  if (earlier == later) return;
  auto* const event = static_cast<cudaEvent_t>(any_event);
  require_cuda(cudaEventRecord(event, static_cast<cudaStream_t>(earlier)), "cudaEventRecord");
  require_cuda(cudaStreamWaitEvent(static_cast<cudaStream_t>(later), event), "cudaStreamWaitEvent");
}

}  // namespace

Kokkos::InitializationSettings settings_for_current_device() {
  if (!has_context() || std::getenv("KOKKOS_DEVICE_ID") != nullptr) return {};
  return Kokkos::InitializationSettings().set_device_id(current_device());
}

void require_current_device() {
  const int own = DefaultSpace().cuda_device();
  if (!has_context()) require_cuda(cudaSetDevice(own), "cudaSetDevice");
  if (current_device() == own) return;
  fail("the current device is ", current_device(), " but Kokkos runs on device ", own);
}

void require_accessible(std::string_view what, const void* memory) {
  if (is_known_to_cuda(memory)) return;
  int reads_any_memory = 0;
  cudaDeviceGetAttribute(&reads_any_memory, cudaDevAttrPageableMemoryAccess, current_device());
  if (reads_any_memory == 0) fail(what, " is in host memory but must be in the GPU's, or managed");
}

void require_stream_support(const void* /*stream*/) {}

DefaultSpace space_on(void* stream) { return DefaultSpace(static_cast<cudaStream_t>(stream)); }

void order_without_streams() {}

std::string describe_device_error(int status) {
  return cudaGetErrorString(static_cast<cudaError_t>(status));
}

// Pinned memory, since the caller's allocations after a reset could take a device address again.
ResetDetector::ResetDetector() {
  void* memory = nullptr;
  require_cuda(cudaMallocHost(&memory, 1), "cudaMallocHost");
  allocation_ = std::shared_ptr<void>(memory, cudaFreeHost);
}

bool ResetDetector::saw_reset() const { return !is_known_to_cuda(allocation_.get()); }

StreamBridge::StreamBridge(const void* first)
    : stream_(first == nullptr ? nullptr : new_stream()),
      event_(new_event()),
      space_(space_on(stream_.get())) {}

void StreamBridge::take_over(void* stream) const {
  order_streams(stream, stream_.get(), event_.get());
}

void StreamBridge::hand_back(void* stream) const {
  order_streams(stream_.get(), stream, event_.get());
}

}  // namespace PascalTDMA::detail
