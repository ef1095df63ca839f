#pragma once

#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <algorithm>
#include <array>

namespace PascalTDMA::detail {

/// Whether blocks that need no swaps can take a quick kernel.
constexpr bool has_quick_blocks(const SystemType& type) {
  return type.cell == type.value && !type.value.is_complex;
}

/// The sizes of block for which a GPU's quick kernel is compiled. It pads those in between.
inline constexpr std::array column_lengths{4, 6, 8, 12, 16, 32};
inline constexpr int shortest_column = 3;
inline constexpr int longest_bordered_column = 16;

/// The registers and the scratch of that kernel.
struct ColumnBudget {
  /// Columns and lines are an odd number of pairs long, so that they start in different banks.
  constexpr ColumnBudget(int length, bool is_bordered)
      : column_words(length | 2),
        line_words(((is_bordered ? 3 : 2) * (length + 1) * column_words + 2) | 2),
        resident_threads(length <= (is_bordered ? 6 : 16) ? 384 : 256) {
    if (length <= (is_bordered ? 4 : 12)) resident_threads = 512;
    if (length <= 4 && !is_bordered) resident_threads = 640;
  }

  int column_words, line_words, resident_threads;
};

/// Where a CPU's quick kernel keeps the words of a vector of lines. They start with the given row.
struct LaneWords {
  constexpr LaneWords(Index m, Index rows, bool is_bordered)
      : width((is_bordered ? 2 : 1) * m + 1),
        sizes((3 * m + 1) * m),
        hard(sizes + m),
        first(hard + 1),
        kept(first + m * width),
        all((kept + (rows + 1) * m * width) | 1) {}

  Index width;  ///< of a pivot row
  Index sizes;  ///< of the given diagonal entries
  Index hard, first, kept, all;
};

/// The columns with which a line of shared blocks works, beside the one that it keeps for each row.
inline constexpr int shared_block_columns = 4;

/// The vectors of lines to which a CPU applies each entry of shared blocks.
inline constexpr int shared_block_vectors = 4;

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
