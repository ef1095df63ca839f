// Which exchange a solve takes, and what it sends. Splits and Properties check more answers.

#include "support/Fields.hpp"
#include "support/Trial.hpp"
#include "support/WatchedMpi.hpp"

#include <bit>
#include <numeric>

namespace test::exchanges_tests {
namespace {

using tdma::Exchange;

Exchange fallback() {
  return rank_count() > (tdma::detail::runs_on_host<Exec> ? 16 : 64) ? Exchange::tree
                                                                     : Exchange::alltoallv;
}

auto plan_with(Exchange exchange, const Field& x, bool cyclic = true) {
  return tdma::detail::PlanAccess::tuned({.fewest_ranks = 1}, Exec(), MPI_COMM_WORLD, x,
                                         {.cyclic = cyclic, .exchange = exchange});
}

/// NCCL only queues, so it cannot wait to learn whether the neighbours were enough.
Exchange as_transport_allows(Exchange exchange) {
  const bool is_queued = plan_with(exchange, filled(1, 64, 0)).transport() == tdma::Transport::nccl;
  return is_queued && exchange == Exchange::neighbour ? fallback() : exchange;
}

/// Every kernel solves the batch with the neighbour exchange, and in the end takes `expected`.
void check_neighbours(const Batch& batch, Exchange expected) {
  for (Trial trial : all_kernel_trials(batch)) {
    trial.exchange = Exchange::neighbour;
    trial.tuning.fewest_ranks = 1;
    CAPTURE(trial, batch.rows, batch.cyclic, batch.scalars.single);
    CHECK(check_solves(trial, batch).exchange == as_transport_allows(expected));
  }
}

TEST_CASE("Every exchange is right on any number of ranks", "[ranks][many]") {
  for (const Exchange exchange : {Exchange::alltoallv, Exchange::tree, Exchange::neighbour}) {
    for (const bool cyclic : {false, true}) {
      for (const bool factored : {false, true}) {
        Trial trial{.line_extents = {cyclic ? 5 : 67}, .factored = factored, .exchange = exchange};
        trial.tuning.fewest_ranks = 1;
        for (int rank = 0; rank < rank_count(); ++rank) {
          const Index least = exchange == Exchange::neighbour ? 50 : 1;
          trial.rows_by_rank.push_back(cyclic && rank % 11 == 5 ? 0 : least + rank % 3);
        }
        const Index rows = std::reduce(trial.rows_by_rank.begin(), trial.rows_by_rank.end());
        const Batch batch = random_batch(trial.line_extents[0], rows, {}, cyclic);
        CHECK(check_against_lapack(trial, batch).exchange == as_transport_allows(exchange));
      }
    }
  }
}

TEST_CASE("Messages and bytes of each exchange", "[ranks][many]") {
  if (plan_with(Exchange::tree, filled(1, 1, 0)).transport() == tdma::Transport::nccl)
    SKIP("counts MPI's messages");
  const Index ranks = rank_count();
  const Index lines = 64 * ranks;
  const Field x = filled(lines, 48, 6);
  const tdma::Tridiagonal matrix{1, 4, 1};
  const auto sent_by = [&](Exchange exchange, bool factored) {
    const auto plan = plan_with(exchange, x);
    const auto factors = tdma::factor(plan, matrix);
    const auto& counted = tdma::detail::PlanAccess::state(plan, "test").comm.traffic();
    const tdma::detail::Traffic before = counted;
    Kokkos::deep_copy(x, 6);
    sent() = {};
    factored ? tdma::solve(plan, factors, x) : tdma::solve(plan, matrix, x);
    CHECK(distance(x, 1) < 1e-15);
    CHECK(counted.messages - before.messages == sent().messages);
    CHECK(counted.bytes - before.bytes == sent().bytes);
    return sent();
  };

  for (const bool factored : {false, true}) {
    CAPTURE(factored);
    const Index line_bytes = Index{8} * ((factored ? 2 : 6) + 2);
    const Sent all = sent_by(Exchange::alltoallv, factored);
    CHECK(all.alltoallv_calls == 2);
    CHECK(all.messages == 2 * (ranks - 1));
    CHECK(all.bytes == 64 * (ranks - 1) * line_bytes);

    const Sent tree = sent_by(Exchange::tree, factored);
    const Index doublings = std::bit_width(static_cast<unsigned>(ranks)) - 1;
    CHECK(tree.alltoallv_calls == 0);
    if (std::has_single_bit(static_cast<unsigned>(ranks))) {
      CHECK(tree.messages == 2 * doublings);
      CHECK(tree.bytes == all.bytes);
    } else {
      CHECK(tree.messages <= 2 * doublings + 1);
      CHECK(tree.bytes <= lines * (line_bytes + 16));
    }

    const Sent near = sent_by(Exchange::neighbour, factored);
    std::set<int> neighbours{(own_rank() + 1) % rank_count(),
                             (own_rank() + rank_count() - 1) % rank_count()};
    neighbours.erase(own_rank());
    CHECK(near.destinations == neighbours);
    CHECK(near.messages == (ranks > 1 ? 2 : 0));
    CHECK(near.bytes == near.messages * lines * 16);
  }
}

TEST_CASE("LineGroups of lines give the bits of all lines together, in more collectives",
          "[ranks]") {
  for (const Exchange exchange : {Exchange::alltoallv, Exchange::tree}) {
    const Batch batch =
        random_batch(exchange == Exchange::tree ? 3100 : 35, Index{9} * rank_count(), {});
    Trial trial = plain_trial(batch, false, kernel_families().back());
    trial.exchange = exchange;
    trial.transport = tdma::Transport::host;
    trial.tuning.fewest_ranks = 1;
    const Outcome together = check_solves(trial, batch);
    trial.tuning.most_groups = 3;
    trial.tuning.group_lines = trial.tuning.group_lines_per_rank = 1;
    sent() = {};
    CHECK(run(trial, batch).x == together.x);
    CHECK(sent().alltoallv_calls == (exchange == Exchange::tree ? 0 : 6));

    // A rank that sweeps its lines in another order, and so all at once, still takes part.
    trial.line_extents = {5, batch.lines / 5};
    trial.axis = 2;
    trial.order = is_last_rank() ? std::vector{1, 0, 2} : std::vector{0, 1, 2};
    check_against_lapack(trial, batch);
  }
}

TEST_CASE("automatic says what it chose, and what each solve took", "[ranks][many]") {
  const Field few_rows = filled(3, is_last_rank() ? 31 : 64, 0);
  CHECK(plan_with(Exchange::automatic, few_rows).options().exchange == fallback());

  const Field x = filled(3, 64, 0);
  const auto plan = plan_with(Exchange::automatic, x, false);
  CHECK(plan.options().exchange == as_transport_allows(Exchange::neighbour));
  for (const int diagonal : {4, 2, 4}) {
    tdma::solve(plan, tdma::Tridiagonal{1, diagonal, 1}, x);
    CHECK(plan.last_exchange() ==
          (diagonal == 4 ? as_transport_allows(Exchange::neighbour) : fallback()));
  }
  CHECK(tdma::check(plan).ok());
}

TEST_CASE("Windows widen until the coupling has decayed", "[ranks]") {
  for (const bool single : {false, true}) {
    for (const Index rows : {420, 1100}) {
      // Decays below double rounding after 351 rows, in all lines or only in one.
      Batch batch = random_batch(3, rows * rank_count(), {.single = single}, rows == 420);
      for (Index cell = single ? 0 : batch.at(2, 0); cell < batch.at(3, 0); ++cell) {
        batch.a[cell] = batch.c[cell] = -100;
        batch.b[cell] = 201;
      }
      check_neighbours(batch, Exchange::neighbour);
    }
  }
}

TEST_CASE("Where the coupling does not decay, the solve falls back", "[ranks]") {
  const Index rows = Index{130} * rank_count();
  for (const bool single : {false, true}) {
    Batch batch = random_batch(19, rows, {.single = single});
    const Batch dominant = batch;
    const auto with_rows = [&](Index first, Wide a, Wide b, Wide c) {
      batch = dominant;
      for (Index cell = batch.at(18, first); cell < batch.at(19, 0); ++cell) {
        batch.a[cell] = a;
        batch.b[cell] = b;
        batch.c[cell] = c;
      }
      return batch;
    };
    // One line on one rank is enough, and so is one direction.
    check_neighbours(with_rows(rows - 130, 1, -2, 1), fallback());
    check_neighbours(with_rows(rows - 130, 0, 1, -1), fallback());
    if (rank_count() > 1) check_neighbours(with_rows(rows - 130, -1, 1, 0), fallback());
  }
}

TEST_CASE("With neighbours, a bad line is reported and leaves the others right", "[ranks]") {
  for (const Index row : {0, 100, 199}) {
    const Field x = field_of(9, 200, [&](Index line, Index at) {
      return line == 4 && at == row && is_last_rank() ? std::nan("") : 6.0;
    });
    const auto plan = plan_with(Exchange::neighbour, x);
    tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x);
    const std::string message = tdma::check(plan).message();
    CHECK_THAT(message, ContainsSubstring("line 4, x(4, :), broke down"));
    CHECK_THAT(message, ContainsSubstring(last_rank_text() + ", first in row " +
                                          std::to_string(Index{200} * (rank_count() - 1) + row) +
                                          "; 1 of 9"));
    Kokkos::deep_copy(Kokkos::subview(x, 4, Kokkos::ALL), 1);
    CHECK(distance(x, 1) < 1e-15);
  }
}

TEST_CASE("With every exchange, a wrong argument on one rank leaves x unchanged", "[ranks]") {
  for (const Exchange exchange : {Exchange::tree, Exchange::neighbour}) {
    const Field x = filled(9, 64, 6);
    const auto plan = plan_with(exchange, x);
    const Field b = filled(9, is_last_rank() ? 63 : 64, 4);
    CHECK_THAT(refusal_of(plan, [&] { tdma::solve(plan, tdma::Tridiagonal{1, b, 1}, x); }),
               ContainsSubstring("diagonal.extent(1) is 63"));
    CHECK(distance(x, 6) == 0);
    tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x);
    CHECK(distance(x, 1) < 1e-15);

    const auto factors =
        tdma::factor(plan_with(Exchange::alltoallv, x), tdma::Tridiagonal{1, 4, 1});
    CHECK_THAT(error_of([&] { tdma::solve(plan, factors, x); }),
               ContainsSubstring("with the alltoallv exchange but"));
  }
}

}  // namespace
}  // namespace test::exchanges_tests
