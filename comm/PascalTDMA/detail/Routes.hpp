#pragma once

#include <PascalTDMA/detail/Communicator.hpp>
#include <PascalTDMA/detail/Partition.hpp>

#include <cstddef>
#include <vector>

namespace PascalTDMA::detail {

/// Who sends what to whom. A *holder* is a rank with rows: it has one record per line. Every rank
/// is the *owner* of a share of the lines, and has one record per holder and owned line.
class Routes {
 public:
  /// Refuses sizes at which records of `largest_record` bytes overflow MPI's counts.
  Routes(int rank, const std::vector<Index>& rows_by_rank, Index lines, std::size_t largest_record);

  int ranks() const { return static_cast<int>(holds_rows_.size()); }
  Index holders() const { return holders_; }
  Share owned_lines() const { return share_of(lines_, ranks(), rank_); }

  Index held_records() const { return holds_rows_[rank_] ? lines_ : 0; }
  Index owned_records() const { return holders_ * owned_lines().count; }

  /// The held records, [line], by owner. Valid until the next call.
  const Blocks& held_blocks(std::size_t record_bytes);

  /// The first `count` held records, for every owner. Valid until the next call.
  const Blocks& shared_blocks(Index count, std::size_t record_bytes);

  /// `count` records from each holder, [holder][record], by holder. Valid until the next call.
  const Blocks& owned_blocks(Index count, std::size_t record_bytes);

 private:
  int rank_;
  Index lines_;
  Index holders_ = 0;
  std::vector<bool> holds_rows_;
  Blocks held_;
  Blocks owned_;
};

}  // namespace PascalTDMA::detail
