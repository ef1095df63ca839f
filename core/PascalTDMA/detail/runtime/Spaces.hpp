#pragma once

#include <PascalTDMA/Error.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>
#include <algorithm>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <mutex>
#include <string>

namespace PascalTDMA::detail {

template <class Exec>
inline constexpr bool runs_on_host = static_cast<bool>(
    Kokkos::SpaceAccessibility<typename Exec::execution_space, Kokkos::HostSpace>::accessible);

/// Whether a space takes the GPU's kernels.
template <class Exec>
inline constexpr bool has_teams = !runs_on_host<Exec>;

template <class View, class Exec>
concept AccessibleFrom =
    static_cast<bool>(Kokkos::SpaceAccessibility<typename Exec::execution_space,
                                                 typename View::memory_space>::accessible);

inline void require_kokkos() {
  if (!Kokkos::is_initialized()) throw Error("Kokkos is not initialised, or already finalised");
}

/// Under Cuda, Kokkos notes each kernel's attributes at its first launch, without a lock.
std::mutex& launch_mutex();

/// From now on OpenMP's threads end before a fork, and start again when they are needed. GCC's
/// runtime would make the child wait for ever for those of its parent.
void survive_forks();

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

/// A loop over any functor. On a CPU all loops have this one type, so Kokkos' launch is compiled
/// once, and no functor is copied.
struct HostLoop {
  template <class Functor>
  static HostLoop over(Index count, const Functor& functor) {
    const auto run = [](const void* given, const Share& indices) {
      for (Index k = 0; k < indices.count; ++k)
        (*static_cast<const Functor*>(given))(indices.first + k);
    };
    return {&functor, run, count, 0};
  }

  void operator()(Index part) const { run(functor, share_of(count, parts, part)); }

  const void* functor;
  void (*run)(const void* functor, const Share& indices);
  Index count, parts;
};

template <class Space>
PASCALTDMA_NOINLINE void launch_loop(const std::string& label, const Space& exec, HostLoop loop) {
  loop.parts = std::min<Index>(loop.count, exec.concurrency());
  launch(label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(exec, 0, loop.parts), loop);
#ifdef KOKKOS_ENABLE_HPX
  exec.fence("PascalTDMA::loop ended");  // the other host back ends have ended it by now
#endif
}

template <class Space, class Functor>
void for_each_index(const std::string& label, const Space& exec, Index count,
                    const Functor& functor) {
  if constexpr (runs_on_host<Space>) {
    launch_loop(label, exec, HostLoop::over(count, functor));
  } else {
    launch(label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(exec, 0, count), functor);
  }
}

}  // namespace PascalTDMA::detail
