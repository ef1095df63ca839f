#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

namespace PascalTDMA::detail {
namespace {

std::vector<Message> from_each(const std::vector<int>& holders, Index count) {
  std::vector<Message> messages;
  messages.reserve(holders.size());
  for (const int holder : holders)
    messages.push_back({holder, {std::ssize(messages) * count, count}});
  return messages;
}

/// Two holders, of which `first` has the earlier rows and owns the first `cut` of their lines.
Round between(int rank, int first, int second, Share held, Index cut) {
  const Share front{0, cut};
  const Share back{cut, held.count - cut};
  const Share own = rank == first ? front : back;
  return {.held = held,
          .owned = {held.first + own.first, own.count},
          .to_owners = {{first, front}, {second, back}},
          .from_holders = from_each({first, second}, own.count),
          .pattern = Pattern::pairwise};
}

Index most_records(std::size_t record_bytes) {
  return std::numeric_limits<int>::max() /
         static_cast<Index>(record_bytes / Communicator::word_bytes(record_bytes));
}

}  // namespace

std::vector<int> ranks_with_rows(const std::vector<Index>& rows_by_rank) {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(rows_by_rank); ++rank) {
    if (rows_by_rank[rank] > 0) ranks.push_back(rank);
  }
  return ranks;
}

Rounds alltoallv_rounds(int rank, const std::vector<Index>& rows_by_rank, Index lines) {
  const Index ranks = std::ssize(rows_by_rank);
  const Share owned = share_of(lines, ranks, rank);
  Round round{.held = {0, rows_by_rank[rank] > 0 ? lines : 0},
              .owned = owned,
              .to_owners = {},
              .from_holders = from_each(ranks_with_rows(rows_by_rank), owned.count),
              .pattern = Pattern::alltoallv};
  for (int owner = 0; owner < ranks; ++owner) {
    round.to_owners.push_back({owner, share_of(round.held.count, ranks, owner)});
  }
  return {round};
}

Rounds tree_rounds(int rank, const std::vector<Index>& rows_by_rank, Index lines) {
  if (rows_by_rank[rank] == 0) return {};
  std::vector<int> holders = ranks_with_rows(rows_by_rank);
  Share held{0, lines};
  if (holders.size() == 1) return {{held, held, {{rank, held}}, {{rank, held}}, Pattern::pairwise}};

  // The first ranks pair up, and one of each pair drops out, until a power of two is left.
  Rounds rounds;
  const auto surplus = static_cast<Index>(holders.size() - std::bit_floor(holders.size()));
  const Index given_place = std::ranges::find(holders, rank) - holders.begin();
  if (given_place < 2 * surplus) {
    const Index pair = given_place / 2 * 2;
    rounds.push_back(between(rank, holders[pair], holders[pair + 1], held, lines));
    if (given_place != pair) return rounds;
  }
  const auto remaining = [&](Index place) { return holders[place + std::min(place, surplus)]; };
  const Index place = given_place - std::min(given_place / 2, surplus);
  for (Index gap = 1; gap < std::ssize(holders) - surplus; gap *= 2) {
    rounds.push_back(between(rank, remaining(place & ~gap), remaining(place | gap), held,
                             divide_up(held.count, 2)));
    held = rounds.back().owned;
  }
  return rounds;
}

std::vector<LineGroup> groups_of(Exchange exchange, int rank,
                                 const std::vector<Index>& rows_by_rank, Index lines, Index count) {
  const auto rounds_of = exchange == Exchange::tree ? tree_rounds : alltoallv_rounds;
  // A team's loads are faster if its first line starts a cache line.
  const Index unit = lines / count >= 1024 ? 64 : 1;
  std::vector<LineGroup> groups;
  for (Index group = 0; group < count; ++group) {
    const Share units = share_of(divide_up(lines, unit), count, group);
    const Index first = units.first * unit;
    const Share share{first, std::min(units.count * unit, lines - first)};
    Rounds rounds = rounds_of(rank, rows_by_rank, share.count);
    for (Round& round : rounds) {
      round.held.first += round.held.count > 0 ? first : 0;
      round.owned.first += first;
    }
    groups.push_back({share, std::move(rounds)});
  }
  return groups;
}

HaloMessages halo_messages(int rank, const std::vector<Index>& rows_by_rank, bool cyclic, int width,
                           Index lines) {
  std::vector<Index> ends(rows_by_rank.size());
  std::inclusive_scan(rows_by_rank.begin(), rows_by_rank.end(), ends.begin());
  HaloMessages messages;
  // All ranks go through the same rows in the same order, so their Messages match.
  for (const int taker : ranks_with_rows(rows_by_rank)) {
    for (Index place = 0; place < Index{2} * width; ++place) {
      const bool is_before = place < width;
      Index row = ends[taker] + place - width - (is_before ? rows_by_rank[taker] : 0);
      if (cyclic) row = (row + width * ends.back()) % ends.back();
      if (row < 0 || row >= ends.back()) continue;
      const auto giver = static_cast<int>(std::ranges::upper_bound(ends, row) - ends.begin());
      const Index given = row - ends[giver] + (is_before ? Index{2} * width : rows_by_rank[giver]);
      if (giver == rank) messages.out.push_back({taker, {given * lines, lines}});
      if (taker == rank) messages.in.push_back({giver, {place * lines, lines}});
    }
  }
  return messages;
}

void require_countable(Index lines, int ranks, std::size_t record_bytes) {
  const Index most_lines = most_records(record_bytes) - ranks;
  if (lines > most_lines) {
    fail("x has ", lines, " lines but MPI's counts allow at most ", most_lines,
         " in one exchange; solve it in parts");
  }
}

}  // namespace PascalTDMA::detail
