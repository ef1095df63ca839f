#pragma once

// Which kernel sweeps a structured system, and with how much workspace.

#include <PascalTDMA/detail/structured/StructuredWorkspace.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

namespace PascalTDMA::detail {

/// Real blocks up to this size, in their own precision, have kernels that hold them in registers.
inline constexpr int largest_tuned_block = 5;

/// The words of what elimination holds, for blocks of m x m.
struct BlockWords {
  constexpr Index pivot(bool is_bordered) const { return (is_bordered ? 2 : 1) * m * m + m; }
  constexpr Index row() const { return 3 * m * m + m; }
  constexpr Index segment() const { return pivot(true) + row(); }
  /// A product of a block and a pivot row, and three notes for each of its rows.
  constexpr Index product() const { return pivot(true) + 3 * m; }

  /// Of a team that sweeps: a Segment, a row, a product and three unknowns.
  constexpr Index work() const { return segment() + row() + product() + 3 * m; }

  Index m;
};

inline constexpr int largest_block_team = 128;
using BlockTeamBounds = ResidentThreads<1024>;

/// Whether a team's work goes in scratch. Over 24 KB it would leave too few teams, and goes in the
/// plan's workspace.
constexpr bool fits_scratch(const DeviceTraits& device, Index work_bytes) {
  return work_bytes <= std::min(24 << 10, device.gpu.free_scratch(largest_block_team));
}

struct StructuredProblem {
  Structure structure;
  int components;
  NumberBytes bytes;
  Index lines, rows;
  bool cyclic, one_pass, rows_are_fastest;
  bool has_table = false;  ///< of the factors of a matrix that all lines share
  Index even_lines = lines;

  /// Of the blocks in a Segment.
  int block_size() const { return structure == Structure::block ? components : 2; }
};

/// No chunk of a pentadiagonal line may have one row. `chunks` and `chunk_rows` serve any part of
/// the lines too, and so does the rest except on `interleaved` and `transposed` lanes.
KernelChoice choose_structured(const StructuredProblem& problem, const DeviceTraits& device,
                               const Tuning& tuning);

/// Whether a matrix that all lines share would be worth a table.
bool table_pays(const StructuredProblem& problem, const DeviceTraits& device, const Tuning& tuning);

constexpr int table_run_length(const KernelChoice& choice) {
  return choice.runs > 0 ? static_cast<int>(choice.chunk_rows / choice.runs) : serial_run;
}

/// The factors of a row of a shared pentadiagonal matrix, and the runs whose words lie side by side
/// on a GPU.
inline constexpr int five_table_words = 9;
inline constexpr int five_table_runs = 32;

}  // namespace PascalTDMA::detail
