#pragma once

#include <PascalTDMA/detail/channel/LineGather.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// The sizes of a number in memory and in the arithmetic, and of a real part of the latter.
struct NumberBytes {
  int cell, word, real;

  template <class Cell, class T>
  static constexpr NumberBytes of() {
    return {sizeof(Cell), sizeof(T), sizeof(RealOf<T>)};
  }
};

/// The bytes that a structured plan needs at most.
struct StructuredSizes {
  StructuredSizes(const Distribution& distribution, const NumberBytes& bytes,
                  const DeviceTraits& device, const Tuning& tuning, bool on_host);

  /// Whether each rank gathers a share of whole lines. Row swaps can reach along a whole line, and
  /// a rank with one row has no Segment, since both its neighbours reach across it.
  bool gathers = false;
  Index gathered_row = 0, gathered_cell = 0;
  Index solution = 0;  ///< of the gathered lines

  Index request = 0, reply = 0;
  Index segments = 0, table = 0, kernels = 0, link_states = 0;
  Index bands = 0;
};

/// What a structured plan owns beside its exchange and its kernels' workspace.
template <class Space>
struct StructuredWorkspace {
  using Memory = typename Space::memory_space;

  StructuredWorkspace(Workspace<Space>& workspace, const Distribution& distribution,
                      const Communicator& comm, const StructuredSizes& sizes)
      : segments(workspace.take("segments", sizes.segments)),
        table(workspace.take("row table", sizes.table)),
        bands(workspace.take("band matrices", sizes.bands)),
        solution(workspace.take("gathered solution", sizes.solution)),

        gathered_row(sizes.gathered_row),
        gathered_cell(sizes.gathered_cell) {
    if (!sizes.gathers) return;
    gather.emplace(workspace, comm, distribution.rows_by_rank, distribution.shape.lines(),
                   distribution.options.transport, sizes.gathered_row);
  }

  Bytes<Memory> segments, table, bands, solution;
  Index gathered_row, gathered_cell;  ///< in bytes
  std::optional<LineGather<Space>> gather;
};

}  // namespace PascalTDMA::detail
