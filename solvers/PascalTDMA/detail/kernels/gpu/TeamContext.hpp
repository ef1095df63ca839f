#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace PascalTDMA::detail {

template <class Member>
struct Idle {
  KOKKOS_FUNCTION void operator()(const Member& /*member*/) const {}
};

/// Until an instance has some level-1 scratch, Kokkos' Cuda back end allocates 0 bytes of it in
/// every team launch. This gives it some, so that a solve allocates nothing.
template <class Exec>
void reserve_team_scratch(const Exec& exec) {
  using Policy = Kokkos::TeamPolicy<Exec>;
  Kokkos::parallel_for("PascalTDMA::reserve team scratch",
                       Policy(exec, 1, 1).set_scratch_size(1, Kokkos::PerTeam(8)),
                       Idle<typename Policy::member_type>());
}

/// The threads of a team, each with private Registers, sharing an array of Slots.
///
/// A kernel is a series of `each` steps with a barrier after every one. On a host back end one real
/// thread plays them all in turn, so tests run a GPU's exact team shapes on any CPU.
template <class Exec, class Registers, class Slot>
class TeamContext {
 public:
  static constexpr bool emulated = runs_on_host<Exec>;
  static constexpr int scratch_level = emulated ? 1 : 0;
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

  template <class Bounds>
  static auto policy(const Exec& exec, Index teams, int threads, int slots) {
    std::size_t bytes = slots * sizeof(Slot) + alignof(Slot);
    if (emulated) bytes += threads * sizeof(Registers) + alignof(Registers);
    Kokkos::TeamPolicy<Exec, Bounds> policy(exec, static_cast<int>(teams), emulated ? 1 : threads);
    policy.set_scratch_size(scratch_level, Kokkos::PerTeam(bytes));
    return light(policy);
  }

  KOKKOS_FORCEINLINE_FUNCTION TeamContext(const Member& member, int threads, int slots)
      : member_(member), threads_(threads), slots_(scratch<Slot>(member, slots)) {
    if constexpr (emulated) registers_ = scratch<Registers>(member, threads);
  }

  KOKKOS_FORCEINLINE_FUNCTION Slot* slots() const { return slots_; }

  /// Calls step(thread, its registers) on every thread, and waits for all.
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Work& step) {
    if constexpr (emulated) {
      for (int thread = 0; thread < threads_; ++thread) step(thread, registers_[thread]);
    } else {
      step(member_.team_rank(), registers_);
      member_.team_barrier();
    }
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T* scratch(const Member& member, int count) {
    return static_cast<T*>(
        member.team_scratch(int{scratch_level}).get_shmem_aligned(count * sizeof(T), alignof(T)));
  }

  const Member& member_;
  int threads_;
  Slot* slots_;
  std::conditional_t<emulated, Registers*, Registers> registers_;
};

}  // namespace PascalTDMA::detail
