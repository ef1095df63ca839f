#pragma once

// Kokkos on behalf of programs that do not know it.

#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

namespace PascalTDMA::detail {

/// A failure that no argument has caused.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs `work` on each rank. If it throws on any, all throw a DeviceError.
void on_device_together(const Communicator& comm, const std::function<void()>& work);

/// Throws inside an OpenMP parallel region, if the kernels would need one of their own.
void require_one_thread();

/// Starts Kokkos, unless it is running. It then ends at exit.
void start_kokkos();

/// Ends Kokkos if start_kokkos started it.
void end_kokkos() noexcept;

/// Holds `object` until `let_go`, or until Kokkos ends, whoever ends it.
void hold_while_kokkos_runs(std::shared_ptr<void> object);
void let_go(const void* object) noexcept;

/// Owns something that must not outlive Kokkos, for a handle that may.
template <class T>
class KokkosBound {
 public:
  explicit KokkosBound(const std::shared_ptr<T>& object) : object_(object) {
    hold_while_kokkos_runs(object);
  }
  KokkosBound(const KokkosBound&) = delete;
  KokkosBound& operator=(const KokkosBound&) = delete;
  ~KokkosBound() { let_go(object_.lock().get()); }

  T& get() const {
    T* const object = object_.lock().get();
    if (object == nullptr) fail("Kokkos is already finalised");
    return *object;
  }

 private:
  std::weak_ptr<T> object_;
};

}  // namespace PascalTDMA::detail
