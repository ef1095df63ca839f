#include <PascalTDMA/detail/Routes.hpp>

#include <PascalTDMA/detail/Message.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace PascalTDMA::detail {
namespace {

Index words_in(std::size_t bytes) { return static_cast<Index>(bytes / sizeof(std::int32_t)); }

template <class RecordsOfRank>
const Blocks& lay_out(Blocks& blocks, int ranks, std::size_t record_bytes, RecordsOfRank records) {
  blocks.counts.resize(ranks);
  blocks.offsets.resize(ranks);
  int offset = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    blocks.counts[rank] = static_cast<int>(records(rank) * words_in(record_bytes));
    blocks.offsets[rank] = offset;
    offset += blocks.counts[rank];
  }
  return blocks;
}

}  // namespace

Routes::Routes(int rank, const std::vector<Index>& rows_by_rank, Index lines,
               std::size_t largest_record)
    : rank_(rank), lines_(lines) {
  for (const Index rows : rows_by_rank) holds_rows_.push_back(rows > 0);
  holders_ = std::count(holds_rows_.begin(), holds_rows_.end(), true);
  const Index most_lines = std::numeric_limits<int>::max() / words_in(largest_record) - ranks();
  if (lines > most_lines) {
    fail("x has ", lines, " lines but MPI's counts allow at most ", most_lines,
         " in one exchange; solve it in parts");
  }
}

const Blocks& Routes::held_blocks(std::size_t record_bytes) {
  return lay_out(held_, ranks(), record_bytes,
                 [&](int owner) { return share_of(held_records(), ranks(), owner).count; });
}

const Blocks& Routes::shared_blocks(Index count, std::size_t record_bytes) {
  held_.counts.assign(ranks(),
                      holds_rows_[rank_] ? static_cast<int>(count * words_in(record_bytes)) : 0);
  held_.offsets.assign(ranks(), 0);
  return held_;
}

const Blocks& Routes::owned_blocks(Index count, std::size_t record_bytes) {
  return lay_out(owned_, ranks(), record_bytes,
                 [&](int holder) { return holds_rows_[holder] ? count : 0; });
}

}  // namespace PascalTDMA::detail
