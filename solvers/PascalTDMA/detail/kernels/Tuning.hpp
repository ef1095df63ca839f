#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>

namespace PascalTDMA::detail {

/// Only the tests compile the GPU's kernels for a CPU, which takes a third of the compile time.
#ifdef PASCALTDMA_EMULATE_TEAMS
inline constexpr bool can_emulate_teams = true;
#else
inline constexpr bool can_emulate_teams = false;
#endif

/// The constants of kernel selection. Users get the defaults; tests and the benchmark set others.
struct Tuning {
  /// Takes the distributed path on a communicator of one rank.
  bool force_exchange = false;
  /// Runs the GPU's kernels on a host back end, given `can_emulate_teams`.
  bool emulate_teams = false;

  /// From this many lines on, a GPU tests one line's decay before it reduces the windows of all.
  Index probed_lines = 16384;

  /// Across ranks a GPU takes the lines in groups, and sweeps one while MPI moves another's rows.
  /// A group needs this many lines, and lines per partner, to pay for its fences and messages.
  Index most_groups = 8;
  Index group_lines = 131072;
  Index group_lines_per_rank = 1024;

  /// From this size on, a solve first factors a matrix that all lines share, in about ten launches.
  Index shared_lines = 64;
  Index shared_cells = Index{1} << 23;
  Index shared_cells_on_host = Index{1} << 18;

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

  /// Longer lines take two passes on a CPU, in chunks of `tile_chunk` rows; adjacent ones from
  /// half.
  Index longest_tile = 2048;
  Index tile_chunk = 256;
  /// Bytes of a thread's forward sweep that stay in its share of the caches.
  Index tile_bytes = Index{4} << 20;
};

}  // namespace PascalTDMA::detail
