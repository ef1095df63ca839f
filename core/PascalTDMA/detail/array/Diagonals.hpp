#pragma once

#include <Kokkos_Macros.hpp>

namespace PascalTDMA::detail {

/// The diagonals of a matrix or references to them, the lowest first. A kernel could not use a
/// std::tuple.
template <class... Parts>
struct Diagonals {};

template <class First, class... Rest>
struct Diagonals<First, Rest...> {
  static constexpr int reach = sizeof...(Rest) / 2;

  KOKKOS_FUNCTION explicit Diagonals(const First& lowest, const Rest&... others)
      : first(lowest), rest(others...) {}

  template <int K>
  KOKKOS_FUNCTION const auto& get() const {
    if constexpr (K == 0) {
      return first;
    } else {
      return rest.template get<K - 1>();
    }
  }

  First first;
  Diagonals<Rest...> rest;
};

template <class... Parts>
KOKKOS_FUNCTION Diagonals<const Parts&...> list_diagonals(const Parts&... parts) {
  return Diagonals<const Parts&...>(parts...);
}

}  // namespace PascalTDMA::detail
