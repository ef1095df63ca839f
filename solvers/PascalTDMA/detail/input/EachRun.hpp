#pragma once

// A plain loop over all cells, for the kernels that are not worth a schedule.

#include <PascalTDMA/detail/input/LineSystem.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>

namespace PascalTDMA::detail {

/// Where rows are fastest, neighbouring threads still take a few neighbouring lines, since the
/// other arrays of a copy may have those side by side.
template <class Work>
struct EachRun {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index rest = lanes.into(item);
    const Index tile = runs.into(rest);
    const Index line = tile * lanes.value + (item - rest * lanes.value);
    const Index first = (rest - tile * runs.value) * Work::run_length;
    if (line >= lines.count) return;
    work(lines.first + line,
         Run{first, static_cast<int>(Kokkos::min(Index{Work::run_length}, rows - first))});
  }

  Share lines;
  Index rows;
  Divisor lanes, runs;
  Work work;
};

/// Calls work(line, Run) on the system's rows of these lines, in runs of Work::run_length rows.
template <class Work>
void for_each_run(const char* label, const Instance& exec, const Share& lines,
                  const LineSystem& system, const Work& work) {
  if (lines.count == 0 || system.rows() == 0) return;
  const Index lanes = system.rows_are_fastest && lines.count > 8 ? 8 : lines.count;
  const Index runs = divide_up(system.rows(), Work::run_length);
  for_each_index(label, exec, round_up(lines.count, lanes) * runs,
                 EachRun<Work>{lines, system.rows(), lanes, runs, work});
}

}  // namespace PascalTDMA::detail
