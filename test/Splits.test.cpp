// Ways to spread rows and lines over the ranks.

#include "support/Trial.hpp"

#include <catch2/catch_test_macros.hpp>

#include <numeric>

namespace test::splits_tests {
namespace {

using PascalTDMA::Exchange;

void check_split(Index lines, const auto& rows_of_rank) {
  std::vector<Index> split(rank_count());
  for (int rank = 0; rank < rank_count(); ++rank) split[rank] = rows_of_rank(rank);
  const Index rows = std::accumulate(split.begin(), split.end(), Index{0});
  for (const Tuning& tuning : kernel_families()) {
    for (const bool cyclic : {false, true}) {
      const Batch batch = random_batch(lines, rows, {}, cyclic);
      Trial trial = plain_trial(batch, cyclic == tuning.emulate_teams, tuning);
      trial.rows_by_rank = split;
      trial.transport = cyclic ? PascalTDMA::Transport::host : PascalTDMA::Transport::automatic;
      trial.tuning.fewest_ranks = 1;
      for (const Exchange exchange : {Exchange::alltoallv, Exchange::tree, Exchange::neighbour}) {
        trial.exchange = exchange;
        for (const bool factored : {false, true}) {
          trial.factored = factored;
          check_against_lapack(trial, batch);
        }
      }
    }
  }
}

TEST_CASE("Uneven rows", "[ranks]") {
  check_split(23, [](int rank) { return 2 + 37 * rank % 50; });
}

TEST_CASE("One row on each rank", "[ranks]") {
  check_split(23, [](int) { return 1; });
}

TEST_CASE("Ranks without rows", "[ranks]") {
  const int last = rank_count() - 1;
  check_split(23, [](int rank) { return rank % 2 * 9; });
  check_split(23, [](int rank) { return rank == 0 ? 21 : 0; });
  check_split(23, [=](int rank) { return rank == last ? 1 : 0; });
  check_split(23, [=](int rank) { return rank == 0 || rank == last ? 1 : 0; });
}

TEST_CASE("Fewer lines than ranks", "[ranks]") {
  check_split(1, [](int) { return 8; });
  check_split(std::max(rank_count() - 1, 1), [](int rank) { return 5 + rank; });
}

TEST_CASE("No lines, or no rows", "[ranks]") {
  check_split(0, [](int) { return 4; });
  check_split(5, [](int) { return 0; });
}

}  // namespace
}  // namespace test::splits_tests
