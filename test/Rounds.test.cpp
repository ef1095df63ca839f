// Rounds of more ranks than CI can run, followed on paper.

#include "support/World.hpp"

#include <PascalTDMA/Error.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

namespace test::rounds_tests {
namespace {

namespace detail = PascalTDMA::detail;
using MakeRoute = detail::Rounds (*)(int, const std::vector<Index>&, Index);

/// Moves, instead of records, the ranks that each stands for.
class PaperRun {
 public:
  PaperRun(MakeRoute make, const std::vector<Index>& rows, Index lines) {
    for (int rank = 0; rank < std::ssize(rows); ++rank) routes_.push_back(make(rank, rows, lines));
    finished_.resize(lines);
    for (int rank = 0; rank < std::ssize(rows); ++rank) {
      if (routes_[rank].empty()) continue;
      const detail::Share owned = routes_[rank].back().owned;
      for (Index line = owned.first; line < owned.first + owned.count; ++line) {
        collect(rank, routes_[rank].size() - 1, line, finished_[line]);
      }
    }
  }

  /// For each line, the ranks whose rows its last owners have merged, in that order.
  const std::vector<std::vector<int>>& finished() const { return finished_; }

  std::size_t most_rounds() const {
    return std::ranges::max(routes_, {}, &detail::Rounds::size).size();
  }

 private:
  void collect(int owner, std::size_t round, Index line, std::vector<int>& ranks) const {
    const detail::Round& step = routes_[owner][round];
    for (const detail::Message& from : step.from_holders) {
      const detail::Rounds& rounds = routes_[from.rank];
      const auto sends_them = [&](const detail::Round& sending) {
        return std::ranges::any_of(sending.to_owners, [&](const detail::Message& to) {
          return to.rank == owner && to.records.count == step.owned.count &&
                 sending.held.first + to.records.first == step.owned.first;
        });
      };
      const std::size_t sent_in =
          from.rank == owner ? round : std::ranges::find_if(rounds, sends_them) - rounds.begin();
      if (sent_in == 0) {
        ranks.push_back(from.rank);
      } else if (sent_in < rounds.size()) {
        collect(from.rank, sent_in - 1, line, ranks);
      }
    }
  }

  std::vector<detail::Rounds> routes_;
  std::vector<std::vector<int>> finished_;
};

TEST_CASE("Every line meets all its ranks once and in order", "[serial][long]") {
  std::vector<int> counts{1000, 4096};
  for (int ranks = 1; ranks <= 130; ++ranks) counts.push_back(ranks);
  for (const int ranks : counts) {
    std::vector<Index> rows(ranks, 1);
    for (int rank = 2; ranks % 3 == 0 && rank < ranks; rank += 5) rows[rank] = 0;
    for (const Index lines : {1, 37}) {
      CAPTURE(ranks, lines);
      const std::vector expected(lines, detail::ranks_with_rows(rows));
      const PaperRun tree(detail::tree_rounds, rows, lines);
      CHECK(tree.finished() == expected);
      CHECK(std::cmp_less_equal(tree.most_rounds(), std::bit_width(static_cast<unsigned>(ranks))));
      if (ranks <= 130)
        CHECK(PaperRun(detail::alltoallv_rounds, rows, lines).finished() == expected);
    }
  }
}

TEST_CASE("A halo skips ranks without rows, and wraps round on cyclic lines", "[serial]") {
  const std::vector<Index> rows{0, 3, 0, 0, 1, 2, 0};
  const auto givers = [&](int rank, bool cyclic) {
    std::vector<int> ranks;
    for (const detail::Message& message : detail::halo_messages(rank, rows, cyclic, 2, 1).in)
      ranks.push_back(message.rank);
    return ranks;
  };
  CHECK(givers(1, false) == std::vector{4, 5});
  CHECK(givers(1, true) == std::vector{5, 5, 4, 5});
  CHECK(givers(5, false) == std::vector{1, 4});
  CHECK(givers(5, true) == std::vector{1, 4, 1, 1});
  CHECK(givers(2, true).empty());
}

TEST_CASE("Counts that overflow an int are refused", "[serial]") {
  CHECK_NOTHROW(detail::require_countable(268435453, 2, 64));
  CHECK_THROWS_WITH(detail::require_countable(268435454, 2, 64),
                    Catch::Matchers::ContainsSubstring("268435454 lines"));
}

}  // namespace
}  // namespace test::rounds_tests
