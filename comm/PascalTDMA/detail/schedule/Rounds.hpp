#pragma once

// Who sends what to whom. A *holder* has one record for each line of a range, which stands for its
// rows. An *owner* gets the records of a share of those lines from holders of consecutive rows.

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>
#include <PascalTDMA/detail/schedule/Message.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace PascalTDMA::detail {

/// One rank's part in one step of an exchange.
struct Round {
  Share held, owned;                  ///< lines
  std::vector<Message> to_owners;     ///< of the held records
  std::vector<Message> from_holders;  ///< of the owned records, [holder][line], in row order
  Pattern pattern;

  Index holders() const { return std::ssize(from_holders); }
  Index owned_records() const { return holders() * owned.count; }
};

/// An owner merges its records, and holds the result in the next Round. After the last Round its
/// lines are whole.
using Rounds = std::vector<Round>;

/// The ranks that have rows, in order.
std::vector<int> ranks_with_rows(const std::vector<Index>& rows_by_rank);

/// One Round, in which every rank owns a share of the lines.
Rounds alltoallv_rounds(int rank, const std::vector<Index>& rows_by_rank, Index lines);

/// At most log2(ranks) + 1 Rounds between two ranks, each of which halves a rank's lines. A rank
/// without rows has no Round.
Rounds tree_rounds(int rank, const std::vector<Index>& rows_by_rank, Index lines);

/// Consecutive lines, and their Rounds.
struct LineGroup {
  Share lines;
  Rounds rounds;
};

/// Cuts the lines into `count` LineGroups. A Round of a LineGroup has no more lines than that of
/// them all.
std::vector<LineGroup> groups_of(Exchange exchange, int rank,
                                 const std::vector<Index>& rows_by_rank, Index lines, Index count);

/// Those of a Halo, with one record for each line and row.
struct HaloMessages {
  std::vector<Message> out, in;
};

HaloMessages halo_messages(int rank, const std::vector<Index>& rows_by_rank, bool cyclic, int width,
                           Index lines);

/// Refuses sizes at which records of `record_bytes` would overflow MPI's counts on any Rounds.
void require_countable(Index lines, int ranks, std::size_t record_bytes);

}  // namespace PascalTDMA::detail
