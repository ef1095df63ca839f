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

/// Small blocks that lie side by side are faster with a thread for each line.
QuickChoice choose_columns(const KernelChoice& choice, const DeviceTraits& device,
                           const Tuning& tuning) {
  const KernelProblem& problem = choice.problem;
  const int m = problem.type.block;
  const int word = problem.type.value.bytes();
  const int least = problem.rows_are_fastest ? shortest_column : largest_tuned_block;
  if (m < least || m > (choice.is_bordered() ? longest_bordered_column : column_lengths.back()))
    return {};
  const ColumnBudget budget(*std::ranges::lower_bound(column_lengths, m), choice.is_bordered());
  // Small teams wait least at their barriers, but lines that lie side by side need wide ones.
  const int if_contiguous = m > 16 ? 128 : 64;
  const int wanted =
      problem.rows_are_fastest ? if_contiguous : std::clamp(budget.resident_threads / 2, 192, 256);
  const int threads = std::min({wanted, device.largest_team, tuning.largest_team});
  int lanes = std::min(threads / (m + 1),
                       device.gpu.free_scratch(threads) / (budget.line_words * word + 16));
  if (lanes == 0) return {};
  if (!problem.rows_are_fastest && lanes >= 4)
    lanes = lanes / (lanes >= 8 ? 8 : 4) * (lanes >= 8 ? 8 : 4);
  const int resident =
      device.gpu.resident_teams(static_cast<int>(round_up(Index{lanes} * (m + 1), 32)),
                                lanes * budget.line_words * word, budget.resident_threads);
  return {lanes, resident * device.gpu.processors,
          choice.chunk_rows * (choice.is_bordered() ? 2 : 1) * m * (m + 1) * lanes * word};
}

/// Lines that lie side by side are read in pieces of 256 bytes.
QuickChoice choose_lanes(const KernelChoice& choice, const DeviceTraits& device) {
  const KernelProblem& problem = choice.problem;
  const int word = problem.type.value.bytes();
  const Index vector = device.vector_bytes / word;
  const Index fair = divide_up(problem.lines * choice.chunks, device.concurrency);
  const Index lanes =
      round_up(std::min(problem.rows_are_fastest ? 1 : Index{256 / word}, fair), vector);
  return {static_cast<int>(lanes), device.concurrency,
          round_up(LaneWords(problem.type.block, choice.chunk_rows, choice.is_bordered()).all *
                       lanes * word,
                   Arena::alignment)};
}

QuickChoice choose_for_table(const KernelChoice& choice, const DeviceTraits& device) {
  const SystemType& type = choice.problem.type;
  const int lanes =
      device.has_teams() ? 1 : shared_block_vectors * device.vector_bytes / type.value.bytes();
  return {lanes, device.concurrency,
          (choice.chunk_rows + shared_block_columns) * type.unknown() * lanes};
}

void add_quick_kernel(KernelChoice& choice, const DeviceTraits& device, const Tuning& tuning) {
  const KernelProblem& problem = choice.problem;
  QuickChoice quick =
      device.has_teams() ? choose_columns(choice, device, tuning) : choose_lanes(choice, device);
  if (problem.kind == MatrixKind::shared) quick = choose_for_table(choice, device);
  if (quick.lanes == 0) return;
  const Index items = divide_up(problem.lines, quick.lanes) * choice.chunks;
  const Index most =
      std::min({Index{quick.workers}, items, most_block_workers(problem, quick.worker_bytes)});
  quick.workers = static_cast<int>(divide_up(items, divide_up(items, most)));
  quick.deferrals = std::max(choice.workspace_bytes, quick.workers * quick.worker_bytes);
  choice.workspace_bytes = quick.deferrals + problem.lines * choice.chunks;
  choice.vector_bytes = device.vector_bytes;
  choice.quick = quick;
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
  const bool on_threads =
      !is_reduced && device.has_teams() && (type.reach > 1 || has_tuned_blocks(type));
  // A CPU's count is fixed, so that its threads cannot change a bit of the result.
  const Index processors = device.has_teams() ? device.gpu.processors : 1;
  const bool has_thin_workers = on_threads || problem.kind == MatrixKind::shared;
  const Index rows = rows_of_chunk(problem, tuning, (has_thin_workers ? 256 : 16) * processors);
  KernelChoice choice{problem,
                      on_threads ? Schedule::threads : Schedule::block_teams,
                      is_reduced ? Operation::merge : Operation::eliminate,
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
  choice.worker_bytes = each;
  choice.workspace_bytes = choice.workers * each;
  if (!is_reduced && type.block > 1 && has_quick_blocks(type))
    add_quick_kernel(choice, device, tuning);
  return choice;
}

}  // namespace PascalTDMA::detail
