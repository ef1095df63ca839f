#pragma once

// Which kernel sweeps a system, in what shape, and with how much workspace.

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/backend/GpuLimits.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/tuning/TeamBudget.hpp>
#include <PascalTDMA/detail/tuning/Tuning.hpp>

#include <string>

namespace PascalTDMA::detail {

/// A run's first interface row sums one term per row, and so gathers their rounding errors. A
/// serial sweep therefore starts a new run after this many rows, and merges the runs.
inline constexpr int serial_run = 32;

/// A CPU's tiles start at multiples of this many lines: whole vectors of every width.
inline constexpr int tile_unit = 16;

/// How the matrices of a system's lines are related.
enum class MatrixKind {
  per_line,
  shifted,  ///< they differ only by their shifts and pins, and a RowTable has the rows
  shared,   ///< they are the same, and a RowTable has the factors
  reduced,  ///< a ReducedSystem
};

struct KernelProblem {
  Index lines, rows;
  ScalarBytes bytes;
  MatrixKind kind;
  bool rows_are_fastest;
  bool one_pass;  ///< whether the lines are whole here, so that one launch could finish them
  bool evaluates = false;  ///< whether there are callables, for which a CPU fills buffers
  /// The lines over which every array keeps one stride from line to line.
  Index even_lines = lines;
};

struct DeviceTraits {
  int concurrency = 1;
  int largest_team = 0;     ///< 0 on a CPU
  int vector_bytes = 0;     ///< 0 on a GPU
  Index level_2_bytes = 0;  ///< of a CPU core's cache, where that is known
  GpuLimits gpu{};
};

/// Who takes which rows.
enum class Schedule {
  teams,             ///< a GPU team takes a chunk of neighbouring lines, and each thread a run
  teams_along_rows,  ///< the same where rows are fastest
  interleaved,       ///< a CPU thread takes a tile of lines that lie side by side, one per lane
  transposed,        ///< the same for other lines, which it transposes
  serial,            ///< a CPU thread takes a chunk of one line of a ReducedSystem
  threads,           ///< a GPU thread takes a chunk of one line of small blocks
  block_teams,       ///< a GPU team or a CPU thread takes a chunk of one line of any blocks
};

enum class Step {
  whole,        ///< a chunk is a whole line: solve it
  inspect,      ///< the same, but only flag its faults
  reduce,       ///< hand each chunk's Segment to the reduced system; write no solution
  reconstruct,  ///< finish each chunk from its Ends, after reducing it again
};

struct KernelChoice {
  Schedule schedule;
  Operation operation;
  int lanes;         ///< of a tile, at most
  Index chunk_rows;  ///< of every chunk but the last
  Index chunks;      ///< per line

  int runs = 0;         ///< of a team's chunk: one for each thread of a lane, all equally long
  bool linked = false;  ///< the teams of a line swap their Segments, and finish it in one pass
  int tiles_ahead = 0;  ///< a team prefetches its chunk of the lines that many tiles later

  bool lanes_are_chunks = false;  ///< of one line, where lines are too few to fill a vector
  Index span = 0;                 ///< the lines that a tile must not reach beyond
  Index tiles_per_span = 0;
  int strip_rows = 0;  ///< that a tile's source stages at a time
  int workers = 0;
  int vector_bytes = 0;

  /// For the tiles of all workers, or for the Segments of linked teams.
  Index workspace_bytes = 0;
  Structure structure = Structure::tridiagonal;

  int linked_chunks() const { return linked ? static_cast<int>(chunks) : 0; }
  bool is_one_launch() const { return chunks == 1 || linked; }
};

/// On a CPU the arithmetic does not depend on the device, so the number of threads cannot change a
/// bit of the result. The workspace does not depend on `even_lines`.
KernelChoice choose_kernel(const KernelProblem& problem, const DeviceTraits& device,
                           const Tuning& tuning);

/// Such as "PascalTDMA::solve lines: eliminate on teams".
const std::string& kernel_label(Step step, const KernelChoice& choice);

}  // namespace PascalTDMA::detail
