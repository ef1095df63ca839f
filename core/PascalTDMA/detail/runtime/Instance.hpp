#pragma once

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <variant>

namespace PascalTDMA::detail {

/// An instance of any execution space, so that code which only launches and copies is no template.
/// Its memory is called the device's, also on a CPU.
class Instance {
 public:
  template <class Exec, class Space = typename Exec::execution_space>
  explicit Instance(const Exec& exec) : space_(std::in_place_index<index_of<Space>>, exec) {}

  bool operator==(const Instance&) const = default;

  template <class Space>
  const Space& as() const {
    return std::get<index_of<Space>>(space_);
  }

  template <class Work>
  decltype(auto) visit(const Work& work) const {
    return std::visit(work, space_);
  }

  bool is_host() const { return runs_on_host<Kokkos::DefaultExecutionSpace> || space_.index() > 0; }
  int concurrency() const;
  void fence(const std::string& reason) const;

  /// These are queued. The host's memory may be pinned or not.
  void copy(void* to, const void* from, std::size_t bytes) const;
  void copy_to_host(void* to, const void* from, std::size_t bytes) const;
  void copy_from_host(void* to, const void* from, std::size_t bytes) const;
  void clear(void* first, std::size_t bytes) const;

  /// Only on the host. The loop raises no floating-point flag or trap: a sweep may divide by a zero
  /// pivot
  /// on a line that is then solved another way.
  void run(const std::string& label, const HostLoop& loop) const;

 private:
  // A Kokkos has at most one GPU back end, one parallel one for the host, and Serial.
  using Default = Kokkos::DefaultExecutionSpace;
  using Host = Kokkos::DefaultHostExecutionSpace;
#ifdef KOKKOS_ENABLE_SERIAL
  using Serial = Kokkos::Serial;
#else
  using Serial = Host;
#endif

  template <class Space>
  static constexpr std::size_t index_of =
      std::is_same_v<Space, Default> ? 0 : 2 - std::is_same_v<Space, Host>;

  std::variant<Default, Host, Serial> space_;
};

template <class Functor>
void for_each_index(const std::string& label, const Instance& exec, Index count,
                    const Functor& functor) {
  using Default = Kokkos::DefaultExecutionSpace;
  if constexpr (!runs_on_host<Default>) {
    if (!exec.is_host()) return for_each_index(label, exec.as<Default>(), count, functor);
  }
  exec.run(label, HostLoop::over(count, functor));
}

}  // namespace PascalTDMA::detail
