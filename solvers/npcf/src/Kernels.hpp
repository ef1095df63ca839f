#pragma once

// One launch: its workers take Tasks until none is left.

#include "TaskQueue.hpp"
#include "ThreadTuples.hpp"
#include "TrianglesInRuns.hpp"

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/backend/GpuLimits.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

namespace PascalTDMA::npcf::detail {

struct Launch {
  KOKKOS_FORCEINLINE_FUNCTION NeighbourLists lists_of(Index worker) const {
    double* const own_reals = reals + 2 * worker * PointList::all_reals * capacity;
    int* const own_integers = integers + 2 * worker * PointList::all_integers * capacity;
    return {{own_reals, own_integers, capacity},
            {own_reals + PointList::all_reals * capacity,
             own_integers + PointList::all_integers * capacity, capacity}};
  }

  KOKKOS_FORCEINLINE_FUNCTION double* histogram_of(Index taker) const {
    return histograms + taker % copies * stride;
  }

  KOKKOS_FORCEINLINE_FUNCTION int histogram_in_scratch() const {
    return in_scratch ? static_cast<int>(words) : kept_slots;
  }

  /// The group that holds the Task at that share of all.
  KOKKOS_FORCEINLINE_FUNCTION int group_at(Index part, Index parts) const {
    int group = 0;
    while (group + 1 < group_count && groups[group].end <= part * task_count / parts) ++group;
    return group;
  }

  const Task* tasks = nullptr;
  int task_count = 0;
  TaskGroup* groups = nullptr;
  int group_count = 0;
  int workers = 0;

  double* reals = nullptr;
  int* integers = nullptr;
  Index capacity = 0;           ///< of each list
  std::byte* tables = nullptr;  ///< of each ThreadWorker
  int marked = 0;
  int lane_sums = 0;  ///< the words of each WarpWorker

  double* histograms = nullptr;
  HistogramShape shape;
  Index copies = 1, stride = 0, words = 0;
  bool in_scratch = false;  ///< whether a team adds to a copy in its scratch first
  int kept_slots = 0;       ///< otherwise, the number of its KeptSlots
};

/// For a CPU. A thread with a histogram to itself needs no atomics.
struct OnThreads {
  static constexpr int workers_per_team = 1;
  /// The most distance tests of a worker in a launch.
  static constexpr double launch_tests = 2e8;

  template <bool HasParity>
  using Tetrahedra = CountTetrahedraOnThread<HasParity>;

  static int workers(const Exec& exec) { return exec.concurrency(); }

  static constexpr int most_scratch(const PascalTDMA::detail::GpuLimits& /*none*/) { return 0; }

  static Index table_bytes(const Launch& launch) {
    const Index marked = launch.marked;
    return round_up(
        marked * (8 * divide_up(marked, 64) + marked) + 3 * launch.capacity * Index{sizeof(float)},
        64);
  }

  static ThreadWorker worker_of(const Launch& launch, Index worker) {
    auto* const links =
        reinterpret_cast<std::uint64_t*>(launch.tables + worker * table_bytes(launch));
    auto* const offsets =
        reinterpret_cast<float*>(links + launch.marked * divide_up(launch.marked, 64));
    return {launch.marked, links, offsets,
            reinterpret_cast<std::uint8_t*>(offsets + 3 * launch.capacity)};
  }

  template <class Body, class Sink>
  struct Kernel {
    PASCALTDMA_FLATTEN void operator()(Index worker) const {
      // Copies, which no store to the histogram can change.
      const Body own = body;
      const NeighbourLists lists = launch.lists_of(worker);
      const ThreadWorker thread = worker_of(launch, worker);
      const Sink sink{launch.shape, launch.histogram_of(worker)};
      const int step = Kokkos::clamp(launch.task_count / (64 * launch.workers), 1, 32);
      for (int first = 0;
           (first = Kokkos::atomic_fetch_add(&launch.groups->next, step)) < launch.task_count;) {
        for (int k = first; k < Kokkos::min(first + step, launch.task_count); ++k)
          own(thread, launch.tasks[k], lists, sink);
      }
    }

    Body body;
    Launch launch;
  };

  template <bool HasRegions, class Body>
  static void run(const char* label, const Exec& exec, const Body& body, const Launch& launch) {
    using PascalTDMA::detail::for_each_index;
    if (launch.copies < launch.workers) {
      for_each_index(label, exec, launch.workers,
                     Kernel<Body, Histogram<true, HasRegions>>{body, launch});
    } else {
      for_each_index(label, exec, launch.workers,
                     Kernel<Body, Histogram<false, HasRegions>>{body, launch});
    }
  }
};

/// For a GPU. The warps of a team share only their histogram. If a jackknife's does not fit the
/// scratch, a team keeps slots of one region there, and takes that region's hubs first.
template <int Warps, int Lanes>
struct OnWarps {
  static constexpr int workers_per_team = Warps;
  static constexpr double launch_tests = 1e7;
  static constexpr int resident_threads = 768;

  template <bool HasParity>
  using Tetrahedra = CountTetrahedra<HasParity>;

  static Index table_bytes(const Launch& /*launch*/) { return 0; }

  static int workers(const Exec& exec) {
    const auto gpu = PascalTDMA::detail::gpu_limits(exec);
    return gpu.processors * gpu.resident_teams(256, 0, resident_threads) * Warps;
  }

  /// A histogram in scratch must leave room for two teams.
  static constexpr int most_scratch(const PascalTDMA::detail::GpuLimits& gpu) {
    return std::min(
        gpu.free_scratch(Warps * Lanes),
        gpu.processor_scratch / 2 - PascalTDMA::detail::GpuLimits::kept_scratch(Warps * Lanes));
  }

  using Policy = Kokkos::TeamPolicy<Exec, PascalTDMA::detail::ResidentThreads<resident_threads>>;
  using Member = typename Policy::member_type;

  template <class Body, bool HasRegions>
  struct Kernel {
    KOKKOS_FUNCTION void operator()(const Member& member) const {
      double* const global = launch.histogram_of(member.league_rank());
      const int words = launch.histogram_in_scratch();
      const int all_words = words + Warps * launch.lane_sums;
      auto* const scratch = static_cast<double*>(
          member.team_scratch(0).get_shmem_aligned(all_words * sizeof(double), sizeof(double)));
      Kokkos::parallel_for(Kokkos::TeamVectorRange(member, all_words),
                           [&](int k) { scratch[k] = 0; });
      member.team_barrier();

      const int home = launch.group_at(member.league_rank(), member.league_size());
      const KeptSlots kept{launch.groups[home].region,
                           static_cast<int>(launch.shape.slots()) - launch.kept_slots, scratch};
      const Histogram<true, HasRegions> sink{launch.shape, launch.in_scratch ? scratch : global,
                                             kept};
      const WarpWorker<Member> warp{
          member, {scratch + words + Index{member.team_rank()} * launch.lane_sums}};
      const NeighbourLists lists =
          launch.lists_of(member.league_rank() * Warps + member.team_rank());
      for (int passed = 0; passed < launch.group_count;) {
        TaskGroup& group = launch.groups[(home + passed) % launch.group_count];
        int task = 0;
        Kokkos::single(
            Kokkos::PerThread(member),
            [&](int& taken) { taken = Kokkos::atomic_fetch_add(&group.next, 1); }, task);
        if (task < group.end) {
          body(warp, launch.tasks[task], lists, sink);
        } else {
          ++passed;
        }
      }

      double* const first =
          global + (launch.in_scratch ? 0 : launch.shape.of_hubs(kept.region) + kept.first);
      member.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamVectorRange(member, words), [&](int k) {
        if (scratch[k] != 0) Kokkos::atomic_add(first + k, scratch[k]);
      });
    }

    Body body;
    Launch launch;
  };

  template <bool HasRegions, class Body>
  static void run(const char* label, const Exec& exec, const Body& body, const Launch& launch) {
    Policy policy(exec, launch.workers / Warps, Warps, Lanes);
    const Index words = launch.histogram_in_scratch() + Index{Warps} * launch.lane_sums;
    policy.set_scratch_size(0, Kokkos::PerTeam((words + 1) * sizeof(double)));
    PascalTDMA::detail::launch(label, policy, Kernel<Body, HasRegions>{body, launch});
  }
};

/// Leaves the sum of all copies of the histogram in the first.
struct AddCopies {
  KOKKOS_FUNCTION void operator()(Index word) const {
    for (Index copy = 1; copy < launch.copies; ++copy)
      launch.histograms[word] += launch.histogram_of(copy)[word];
  }

  Launch launch;
};

}  // namespace PascalTDMA::npcf::detail
