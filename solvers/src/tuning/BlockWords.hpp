#pragma once

#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// Real blocks up to this size, in their own precision, have kernels that hold them in registers.
inline constexpr int largest_tuned_block = 5;

constexpr bool has_tuned_blocks(const SystemType& type) {
  return type.block <= largest_tuned_block && type.cell == type.value && !type.value.is_complex;
}

/// Where the words lie with which a team sweeps blocks of m x m. A Segment is its first row as the
/// m x (2m + 1) matrix [c d a], and then its last as [b c d a].
struct BlockWords {
  /// The next element is a Segment if the sweep `merges`, and otherwise only a last row.
  KOKKOS_FUNCTION constexpr BlockWords(int m, bool merges)
      : last(m * (2 * m + 1)),
        next_first(last + m * (3 * m + 1)),
        next_last(next_first + (merges ? last : 0)),
        product(next_last + m * (3 * m + 1)),
        unknowns(product + last + 3 * m),
        all(unknowns + 3 * m) {}

  int last, next_first, next_last;
  int product;   ///< of a block and a pivot row, and three notes for each of its rows
  int unknowns;  ///< the one before the chunk, and the two latest
  int all;
};

inline constexpr int largest_block_team = 128;
using BlockTeamBounds = ResidentThreads<1024>;

/// Those of BlockWords.
constexpr Index block_work_bytes(const KernelProblem& problem) {
  return Index{BlockWords(problem.type.size(), problem.kind == MatrixKind::reduced).all} *
         problem.type.value.bytes();
}

/// Whether a team's work goes in scratch. Over 24 KB it would leave too few teams, and goes at the
/// end of the team's workspace.
constexpr bool fits_scratch(const DeviceTraits& device, Index work_bytes) {
  return work_bytes <= std::min(24 << 10, device.gpu.free_scratch(largest_block_team));
}

}  // namespace PascalTDMA::detail
