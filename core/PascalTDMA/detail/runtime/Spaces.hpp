#pragma once

#include <PascalTDMA/Error.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <mutex>
#include <string>

namespace PascalTDMA::detail {

template <class Exec>
inline constexpr bool runs_on_host = static_cast<bool>(
    Kokkos::SpaceAccessibility<typename Exec::execution_space, Kokkos::HostSpace>::accessible);

template <class View, class Exec>
concept AccessibleFrom =
    static_cast<bool>(Kokkos::SpaceAccessibility<typename Exec::execution_space,
                                                 typename View::memory_space>::accessible);

inline void require_kokkos() {
  if (!Kokkos::is_initialized()) throw Error("Kokkos is not initialised, or already finalised");
}

/// Under Cuda, Kokkos notes each kernel's attributes at its first launch, without a lock.
std::mutex& launch_mutex();

/// Every kernel of the library starts here.
template <class Policy, class Functor>
void launch(const std::string& label, const Policy& policy, const Functor& functor) {
  if constexpr (runs_on_host<typename Policy::execution_space>) {
    Kokkos::parallel_for(label, policy, functor);
  } else {
    // The functor goes as an argument; constant memory would make launches wait for each other.
    constexpr auto as_argument = Kokkos::Experimental::WorkItemProperty::HintLightWeight;
    const std::scoped_lock lock(launch_mutex());
    Kokkos::parallel_for(label, Kokkos::Experimental::require(policy, as_argument), functor);
  }
}

template <class Space, class Functor>
void for_each_index(const std::string& label, const Space& exec, Index count,
                    const Functor& functor) {
  launch(label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(exec, 0, count), functor);
}

/// Untyped storage: what it holds depends on the matrix of each solve.
template <class Memory>
using Bytes = Kokkos::View<std::byte*, Memory>;

}  // namespace PascalTDMA::detail
