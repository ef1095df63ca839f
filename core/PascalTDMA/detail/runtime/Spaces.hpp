#pragma once

#include <PascalTDMA/Error.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace PascalTDMA::detail {

template <class Exec>
inline constexpr bool runs_on_host =
    static_cast<bool>(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible);

template <class View, class Exec>
concept AccessibleFrom =
    static_cast<bool>(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible);

inline void require_kokkos() {
  if (!Kokkos::is_initialized()) throw Error("Kokkos is not initialised, or already finalised");
}

/// Passes a GPU's kernel as an argument; constant memory would make launches wait for each other.
template <class Policy>
auto light(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Exec>
auto light_range(const Exec& exec, Index count) {
  return light(Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, count));
}

/// Untyped storage: what it holds depends on the matrix of each solve.
template <class Memory>
using Bytes = Kokkos::View<std::byte*, Memory>;

}  // namespace PascalTDMA::detail
