#pragma once

// Blocks whose size is known only at run time. A team's threads share out the columns of a matrix;
// on a CPU a team is one thread, whose loop over the columns is vectorised.

#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/kernels/LineSolver.hpp>
#include <PascalTDMA/detail/kernels/gpu/Teams.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <string>

namespace PascalTDMA::detail {

/// The rows and columns of part of a matrix.
struct Submatrix {
  int first_row, end_row, first_column, end_column;
};

struct ThreadColumns {
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Submatrix& part, const Visit& visit) const {
    each(part.first_column, part.end_column, [&](int column) {
      for (int row = part.first_row; row < part.end_row; ++row) visit(row, column);
    });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(int first, int end, const Visit& visit) const {
    PASCALTDMA_DO_NOT_UNROLL
    for (int column = first + thread; column < end; column += threads) visit(column);
  }

  int thread, threads;
};

struct AllColumns {
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each(const Submatrix& part, const Visit& visit) {
    for (int row = part.first_row; row < part.end_row; ++row)
      each(part.first_column, part.end_column, [&](int column) { visit(row, column); });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each(int first, int end, const Visit& visit) {
    PASCALTDMA_HOST_SIMD
    for (int column = first; column < end; ++column) visit(column);
  }

  static constexpr int thread = 0;
  static constexpr int threads = 1;
};

/// `step(work)` calls work(a thread's columns) on every thread, and waits for all.
struct LoneThread {
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION static void step(const Work& work) {
    work(AllColumns());
  }
};

template <class Exec>
struct ColumnTeam {
  struct Nothing {};
  using Context = typename Teams<Exec>::template Context<Nothing>;

  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION void step(const Work& work) {
    context.each([&](int thread, const Nothing&) { work(ThreadColumns{thread, threads}); });
  }

  Context context;
  int threads;
};

/// Each worker has `worker_bytes` of the workspace. Its `work_bytes` are scratch, or the last of
/// those.
struct TeamWork {
  Index items, workers, worker_bytes, work_bytes;
};

/// Calls body(team, item, work, the worker's own memory). Where the work lies is a constant, since
/// a GPU then takes half the instructions to address it.
template <class Exec, class T, class Body, bool InScratch>
struct BlockTeams {
  void operator()(Index worker) const {
    LoneThread team;
    take_items(team, worker, nullptr);
  }

  KOKKOS_FUNCTION void operator()(const typename Teams<Exec>::Member& member) const {
    ColumnTeam<Exec> team{{member, threads, scratch_bytes}, threads};
    take_items(team, member.league_rank(), team.context.scratch());
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void take_items(Team& team, Index worker, std::byte* scratch) const {
    std::byte* const own = workspace + worker * plan.worker_bytes;
    std::byte* const work = InScratch ? scratch : own + plan.worker_bytes - plan.work_bytes;
    // A CPU's worker takes neighbouring lines, which may share cache lines.
    const Index each = divide_up(plan.items, plan.workers);
    for (Index turn = 0; turn < each; ++turn) {
      const Index item = has_teams<Exec> ? turn * plan.workers + worker : worker * each + turn;
      if (item < plan.items)
        body(team, item, reinterpret_cast<T*>(work), reinterpret_cast<T*>(own));
    }
  }

  Body body;
  TeamWork plan;
  std::byte* workspace;
  int threads, scratch_bytes;
};

template <class Exec, class T, bool InScratch = false, class Body>
void run_block_teams(const Launch& given, const Body& body) {
  const KernelChoice& choice = given.choice;
  const KernelResources& own = given.resources;
  const Index work_bytes = block_work_bytes(choice.problem);
  if constexpr (has_teams<Exec> && !InScratch) {
    if (fits_scratch(own.device, work_bytes)) return run_block_teams<Exec, T, true>(given, body);
  }
  const Index items = given.pass.lines.count * choice.chunks;
  const TeamWork plan{items, std::min<Index>(items, choice.workers), choice.worker_bytes,
                      work_bytes};
  const int columns = (choice.is_bordered() ? 3 : 2) * choice.problem.type.size() + 1;
  const int threads = std::min({static_cast<int>(round_up(columns, 32)), largest_block_team,
                                own.device.largest_team, own.tuning.largest_team});
  const int scratch = InScratch ? static_cast<int>(work_bytes) : 0;
  const BlockTeams<Exec, T, Body, InScratch> kernel{body, plan, own.workspace.data, threads,
                                                    scratch};
  if constexpr (has_teams<Exec>) {
    launch(given.label(),
           ColumnTeam<Exec>::Context::template policy<BlockTeamBounds>(
               given.exec().as<typename Exec::execution_space>(), static_cast<int>(plan.workers),
               threads, scratch),
           kernel);
  } else {
    given.exec().run(given.label(), HostLoop::over(plan.workers, kernel));
  }
}

}  // namespace PascalTDMA::detail
