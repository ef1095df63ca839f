#pragma once

// Runs the GPU's kernels on a CPU. One real thread plays all threads of a team, step by step, so
// the kernels keep a GPU's exact team shapes. Teams run on all the host's threads, in any order.

#include "Cards.hpp"
#include "DeferredQueue.hpp"

#include <PascalTDMA.hpp>

#include <cstddef>

namespace test {

/// As the execution space of a Plan.
struct EmulatedGpu : Kokkos::DefaultHostExecutionSpace {};

}  // namespace test

namespace PascalTDMA::detail {

template <>
inline constexpr bool has_teams<test::EmulatedGpu> = true;

template <>
struct Teams<test::EmulatedGpu> {
  using Host = Kokkos::DefaultHostExecutionSpace;
  using Member = Kokkos::TeamPolicy<Host>::member_type;

  /// Those of an H100.
  static DeviceTraits prepare(const Instance& /*exec*/) {
    return {.concurrency = 132 * 2048, .largest_team = 1024, .gpu = test::cards.front().limits};
  }

  template <class Registers>
  class Context {
   public:
    template <class Bounds>
    static auto policy(const Host& exec, int teams, int threads, int scratch_bytes) {
      for (const test::Card& card : test::cards) {
        if (!card.launches<Bounds>(threads, scratch_bytes + alignment))
          Kokkos::abort("some GPU could not launch this team");
      }
      Kokkos::TeamPolicy<Host> policy(exec, teams, 1);
      return policy.set_scratch_size(
          1, Kokkos::PerTeam(scratch_bytes + threads * sizeof(Registers) + 2 * alignment));
    }

    Context(const Member& member, int threads, int scratch_bytes)
        : threads_(threads),
          scratch_(member.team_scratch(1).get_shmem_aligned(scratch_bytes, alignment)),
          registers_(
              member.team_scratch(1).get_shmem_aligned(threads * sizeof(Registers), alignment)) {}

    std::byte* scratch() const { return static_cast<std::byte*>(scratch_); }

    template <class Work>
    void each(const Work& step) {
      for (int thread = 0; thread < threads_; ++thread)
        step(thread, static_cast<Registers*>(registers_)[thread]);
    }

   private:
    static constexpr std::size_t alignment = 16;

    int threads_;
    void* scratch_;
    void* registers_;
  };
};

template <>
struct Queues<test::EmulatedGpu> {
  static constexpr bool exist = true;

  static std::unique_ptr<RoundQueue> make(const Instance& /*exec*/, const Communicator& comm) {
    return test::make_deferred_queue(comm);
  }
};

}  // namespace PascalTDMA::detail
