#include "tuning/BlockWords.hpp"
#include "tuning/KernelRules.hpp"

#include <PascalTDMA/detail/runtime/Arena.hpp>

namespace PascalTDMA::detail {
namespace {

/// A worker merges so many Segments one after another.
constexpr Index merged_segments = 8;

/// A worker sweeps a chunk as one run. Only whole, open lines may be long: others would gather
/// rounding errors in their first row. Few lines are cut to employ `wanted` workers.
Index rows_of_chunk(const KernelProblem& problem, const Tuning& tuning, Index wanted) {
  if (problem.kind == MatrixKind::reduced) return std::min(problem.rows, merged_segments);
  const Index longest_run = tuning.tile_chunk / 2;
  const bool employs_enough = 4 * problem.lines >= wanted || problem.rows <= 2 * Index{serial_run};
  if (employs_enough && problem.rows <= (problem.is_open ? tuning.longest_tile : longest_run))
    return problem.rows;
  const Index most_rows =
      std::min(std::max<Index>(problem.lines * problem.rows / wanted, serial_run), longest_run);
  return divide_up(problem.rows, divide_up(problem.rows, most_rows));
}

}  // namespace

Index most_block_workers(const KernelProblem& problem, Index bytes_per_worker) {
  const Index size = problem.type.size();
  const Index matrix = problem.lines * problem.rows * 3 * size * size * problem.type.cell.bytes();
  return std::max<Index>(matrix * 11 / 20 / bytes_per_worker, 1);
}

KernelChoice choose_block_workers(const KernelProblem& problem, const DeviceTraits& device,
                                  const Tuning& tuning) {
  const SystemType& type = problem.type;
  const bool is_reduced = problem.kind == MatrixKind::reduced;
  const bool on_threads = !is_reduced && (type.reach > 1 || has_tuned_blocks(type));
  // A CPU's count is fixed, so that its threads cannot change a bit of the result.
  const Index processors = device.has_teams() ? device.gpu.processors : 1;
  const Index rows = rows_of_chunk(problem, tuning, (on_threads ? 256 : 16) * processors);
  KernelChoice choice{problem,
                      on_threads ? Schedule::threads : Schedule::block_teams,
                      operation_for(problem.kind),
                      1,
                      rows,
                      divide_up(problem.rows, rows)};

  const Index kept = rows * (is_reduced ? type.reach : 1) * type.pivot(choice.is_bordered());
  const Index work = block_work_bytes(problem);
  const Index each =
      on_threads ? kept
                 : round_up(kept + (fits_scratch(device, work) ? 0 : work), Arena::alignment);
  const Index resident = device.has_teams() && !on_threads ? 32 * processors : device.concurrency;
  const Index workers = std::min(problem.lines * choice.chunks, resident);
  // A band's plan may only ever meet a matrix that lines share, so it takes less: two words a cell.
  const Index most =
      type.reach > 1 && on_threads
          ? std::clamp<Index>(2 * problem.lines * problem.rows * type.value.bytes() / each, 1,
                              512 * processors)
          : most_block_workers(problem, each);
  // A GPU's workers take equally many turns.
  choice.workers = static_cast<int>(
      device.has_teams() ? divide_up(workers, divide_up(workers, most)) : std::min(workers, most));
  choice.workspace_bytes = choice.workers * each;
  return choice;
}

}  // namespace PascalTDMA::detail
