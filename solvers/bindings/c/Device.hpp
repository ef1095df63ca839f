#pragma once

// All that the bindings know of Cuda. On other back ends a stream must be null.

#include <Kokkos_Core.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace PascalTDMA::detail {

using DefaultSpace = Kokkos::DefaultExecutionSpace;

/// With the caller's device if it uses one. Otherwise Kokkos gives each rank of a node another.
Kokkos::InitializationSettings settings_for_current_device();

/// Throws if this thread uses another device than Kokkos.
void require_current_device();

/// Throws if kernels cannot use this memory, as far as the back end can tell.
void require_accessible(std::string_view what, const void* memory);

void require_stream_support(const void* stream);

/// An instance that queues its work on the caller's stream.
DefaultSpace space_on(void* stream);

/// On a GPU back end without streams, waits for all work; that takes the place of their order.
void order_without_streams();

std::string describe_device_error(int status);

/// Notices a cudaDeviceReset after its construction.
class ResetDetector {
 public:
  ResetDetector();
  bool saw_reset() const;

 private:
  std::shared_ptr<void> allocation_;
};

/// An instance whose work takes its place in any stream, so that streams may come and go.
class StreamBridge {
 public:
  /// Work from the default stream needs no relay if it was the `first`.
  explicit StreamBridge(const void* first);

  const DefaultSpace& space() const { return space_; }

  /// Work that is queued on space() between these runs as if it were queued on `stream`.
  void take_over(void* stream) const;
  void hand_back(void* stream) const;

 private:
  std::shared_ptr<void> stream_, event_;
  DefaultSpace space_;
};

}  // namespace PascalTDMA::detail
