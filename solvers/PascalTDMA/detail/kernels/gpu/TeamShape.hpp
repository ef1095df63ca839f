#pragma once

#include <PascalTDMA/detail/kernels/Tuning.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

namespace PascalTDMA::detail {

/// What a compiled team kernel can hold.
struct TeamLimits {
  int threads;
  int run_length;  ///< elements in one thread's registers
  int element_bytes;
  bool along_rows;  ///< neighbouring threads take neighbouring runs, not neighbouring lines
  bool binary_chunks = false;  ///< a line may only be cut every 2^k runs
  bool links = false;          ///< whether teams can share a line
};

/// A team takes one chunk of `lanes` neighbouring lines, and cuts each into `runs`, one per thread.
struct TeamShape {
  int lanes;
  int runs;
  int rows;             ///< of every chunk but the last
  Index groups;         ///< of `lanes` lines
  Index chunks;         ///< per line
  bool linked = false;  ///< the teams of a line run at once and finish it together, in one pass
  Index first_line = 0;

  bool is_one_launch() const { return chunks == 1 || linked; }
};

/// `one_pass` says that the lines are whole here, so a single chunk would save the second pass.
TeamShape choose_team_shape(Index lines, Index length, bool one_pass, const TeamLimits& limits,
                            int concurrency, const Tuning& tuning);

}  // namespace PascalTDMA::detail
