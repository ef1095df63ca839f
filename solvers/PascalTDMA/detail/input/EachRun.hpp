#pragma once

// A plain loop over all cells, for the kernels that are not worth a schedule.

#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// Where rows are fastest, neighbouring threads still take a few neighbouring lines, since the
/// other arrays of a copy may have those side by side.
template <int Length, class Work>
struct EachRun {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index rest = lanes.into(item);
    const Index tile = runs.into(rest);
    const Index line = tile * lanes.value + (item - rest * lanes.value);
    const Index first = (rest - tile * runs.value) * Length;
    if (line >= lines) return;
    work(line, Run{first, static_cast<int>(Kokkos::min(Index{Length}, rows - first))});
  }

  Index lines, rows;
  Divisor lanes, runs;
  Work work;
};

/// Calls work(line, Run) on all cells, in runs of Work::run_length rows.
template <class Space, class Work>
void for_each_run(const char* label, const Space& exec, Index lines, Index rows,
                  bool rows_are_fastest, const Work& work) {
  if (lines == 0 || rows == 0) return;
  const Index lanes = rows_are_fastest && lines > 8 ? 8 : lines;
  const Index runs = divide_up(rows, Work::run_length);
  for_each_index(label, exec, round_up(lines, lanes) * runs,
                 EachRun<Work::run_length, Work>{lines, rows, lanes, runs, work});
}

}  // namespace PascalTDMA::detail
