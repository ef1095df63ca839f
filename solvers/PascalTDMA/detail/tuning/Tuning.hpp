#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>

namespace PascalTDMA::detail {

/// The constants by which kernels and exchanges are chosen.
struct Tuning {
  /// The fewest ranks that exchange. With 1, the benchmark can time a rank's distributed kernels.
  int fewest_ranks = 2;

  /// From this many lines on, a GPU tests one line's decay before it reduces the windows of all.
  Index probed_lines = 16384;

  /// Across ranks a GPU takes the lines in groups, and sweeps one while MPI moves another's rows.
  /// A group needs this many lines, and lines per partner, to pay for its fences and messages.
  Index most_groups = 8;
  Index group_lines = 131072;
  Index group_lines_per_rank = 1024;

  /// From this size on, a solve first puts the rows that all lines share in a table: one launch.
  Index shared_lines = 64;
  Index shared_cells = Index{1} << 22;
  Index shared_cells_on_host = Index{1} << 17;

  /// Tracers take turns in one tile or team if they have this many matrices, and on a GPU this many
  /// cells. Fewer would leave threads idle, and stay in the cache anyway.
  Index tracer_lines = 256;
  Index tracer_cells = Index{1} << 19;

  /// Tracers send their matrix in a message of its own, if that saves so many lines' for each rank.
  Index repeated_lines_per_rank = 32;

  /// The most threads that a team may have.
  int largest_team = 512;
  /// Threads per team where there is a choice: several teams then share a multiprocessor, and one
  /// loads while another computes.
  int preferred_team = 256;
  /// The same where rows are contiguous, so that a team needs no neighbouring lines.
  int preferred_team_along_rows = 128;
  /// Bytes of a row that a team must span for DRAM to run near its peak, and that it spans at best.
  int narrowest_team_row = 64;
  int preferred_team_row = 128;
  /// How often a linked team looks for the others' Segments before it computes them itself.
  int link_polls = 256;

  /// Longer lines take two passes on a CPU, in chunks of `tile_chunk` rows.
  Index longest_tile = 4608;
  Index tile_chunk = 256;
  /// Bytes of a thread's forward sweep that stay in its share of the caches.
  Index tile_bytes = Index{4} << 20;
  /// From so many rows on, x has left the cache when the way back reaches it.
  Index streamed_rows = 1024;
  /// The most workspace of the stable solver, unless one line needs more. Its messages take as much
  /// again.
  Index pivoting_bytes = Index{64} << 20;

  /// The widest SIMD register that the CPU's kernels may use.
  int vector_bytes = 64;
};

}  // namespace PascalTDMA::detail
