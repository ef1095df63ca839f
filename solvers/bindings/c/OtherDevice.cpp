#include "Device.hpp"

#include "Runtime.hpp"

#include <PascalTDMA/detail/runtime/Spaces.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <cstdlib>

// NOLINTBEGIN(readability-convert-member-functions-to-static): their twins for Cuda have state
namespace PascalTDMA::detail {

#ifdef KOKKOS_ENABLE_HIP

namespace {

int current_device() {
  int device = 0;
  if (hipGetDevice(&device) != hipSuccess) throw DeviceError("hipGetDevice failed");
  return device;
}

/// HIP has no contexts. A device is active once it has a stream, or has run anything.
bool uses_device() {
  unsigned flags = 0;
  int is_active = 0;
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  return current_device() != 0 ||
         hipDevicePrimaryCtxGetState(0, &flags, &is_active) != hipSuccess || is_active != 0;
#pragma clang diagnostic pop
}

}  // namespace

Kokkos::InitializationSettings settings_for_current_device() {
  if (!uses_device() || std::getenv("KOKKOS_DEVICE_ID") != nullptr) return {};
  return Kokkos::InitializationSettings().set_device_id(current_device());
}

void require_current_device() {
  const int own = DefaultSpace().hip_device();
  if (current_device() == own) return;
  fail("the current device is ", current_device(), " but Kokkos runs on device ", own);
}

#else

// SYCL has no current device.
Kokkos::InitializationSettings settings_for_current_device() { return {}; }

void require_current_device() {}

#endif

void require_accessible(std::string_view /*what*/, const void* /*memory*/) {}

void require_stream_support(const void* stream) {
  if (stream == nullptr) return;
  fail("a stream was given but the back end is ", DefaultSpace::name(),
       ", and only Cuda takes one");
}

DefaultSpace space_on(void* /*stream*/) { return {}; }

void order_without_streams() {
  if constexpr (!runs_on_host<DefaultSpace>) Kokkos::fence("PascalTDMA::no stream to follow");
}

std::string describe_device_error(int status) { return join("error ", status); }

ResetDetector::ResetDetector() = default;

bool ResetDetector::saw_reset() const { return false; }

StreamBridge::StreamBridge(const void* /*first*/) {}

void StreamBridge::take_over(void* /*stream*/) const { order_without_streams(); }

void StreamBridge::hand_back(void* /*stream*/) const { order_without_streams(); }

}  // namespace PascalTDMA::detail
// NOLINTEND(readability-convert-member-functions-to-static)
