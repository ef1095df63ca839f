#pragma once

#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>
#include <PascalTDMA/npcf.hpp>

namespace PascalTDMA::npcf::detail {

using PascalTDMA::detail::Communicator;
using PascalTDMA::detail::divide_up;
using PascalTDMA::detail::fail;
using PascalTDMA::detail::Index;
using PascalTDMA::detail::join;
using PascalTDMA::detail::round_up;

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int vertices_of(Mode mode) {
  if (mode == Mode::pairs) return 2;
  return mode == Mode::triangles || mode == Mode::equilateral ? 3 : 4;
}

constexpr int edges_of(Mode mode) { return vertices_of(mode) * (vertices_of(mode) - 1) / 2; }

/// A tetrahedron has no angle to the line of sight.
inline int mu_bins_of(Mode mode, const Settings& settings) {
  return vertices_of(mode) < 4 ? settings.mu_bins : 1;
}

inline bool is_periodic(const Settings& settings) { return settings.box[0] > 0; }

template <class T>
Kokkos::View<T*> on_device(const Exec& exec, const char* label, const std::vector<T>& values) {
  const Kokkos::View<T*> copy(
      Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)), values.size());
  Kokkos::deep_copy(exec, copy,
                    Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  exec.fence("PascalTDMA::npcf::values copied");
  return copy;
}

}  // namespace PascalTDMA::npcf::detail
