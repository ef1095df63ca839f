#pragma once

#include <PascalTDMA/detail/runtime/Instance.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace PascalTDMA::detail {

/// All that the team kernels know of an execution space.
template <class Exec>
struct Teams {
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

  struct Idle {
    KOKKOS_FUNCTION void operator()(const Member& /*member*/) const {}
  };

  /// A kernel's registers do not lower the largest team, since its launch bounds limit them.
  static DeviceTraits prepare(const Instance& instance) {
    const Exec& exec = instance.as<Exec>();
    // Until an instance has some level-1 scratch, Kokkos' Cuda back end allocates 0 bytes of it in
    // every team launch.
    Kokkos::TeamPolicy<Exec> policy(exec, 1, 1);

    launch("PascalTDMA::reserve team scratch", policy.set_scratch_size(1, Kokkos::PerTeam(8)),
           Idle());
    const std::scoped_lock lock(launch_mutex());
    return {.concurrency = exec.concurrency(),
            .largest_team = policy.team_size_max(Idle(), Kokkos::ParallelForTag()),
            .gpu = gpu_limits(exec)};
  }

  /// The threads of one team, each with private Registers, and their common scratch. A kernel is a
  /// series of `each` steps.
  template <class Registers>
  class Context {
   public:
    template <class Bounds>
    static auto policy(const Exec& exec, int teams, int threads, int scratch_bytes) {
      Kokkos::TeamPolicy<Exec, Bounds> policy(exec, teams, threads);
      return policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + alignment));
    }

    KOKKOS_FORCEINLINE_FUNCTION Context(const Member& member, int /*threads*/, int scratch_bytes)
        : member_(member),
          scratch_(member.team_scratch(0).get_shmem_aligned(scratch_bytes, int{alignment})) {}

    KOKKOS_FORCEINLINE_FUNCTION std::byte* scratch() const {
      return static_cast<std::byte*>(scratch_);
    }

    /// Calls step(thread, its registers) on every thread, and waits for all.
    template <class Work>
    KOKKOS_FORCEINLINE_FUNCTION void each(const Work& step) {
      step(member_.team_rank(), registers_);
      member_.team_barrier();
    }

   private:
    static constexpr int alignment = 16;

    const Member& member_;
    void* scratch_;
    Registers registers_;
  };
};

}  // namespace PascalTDMA::detail
