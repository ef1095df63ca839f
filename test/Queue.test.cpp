// Solves through a RoundQueue: NCCL's on a GPU, and a deferred one on a CPU. Properties
// checks more answers.

#include "support/Events.hpp"
#include "support/Fields.hpp"
#include "support/WatchedMpi.hpp"
#ifdef TEST_EMULATES_GPU
#include "support/EmulatedGpu.hpp"
#else
#include "support/Graph.hpp"
#endif

#include <functional>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace test::queue_tests {
namespace {

using tdma::Exchange;
using tdma::Structure;
using Work = std::function<void()>;

#ifdef TEST_EMULATES_GPU
using Space = EmulatedGpu;
#else
using Space = Exec;
#endif

constexpr Index lines = 37;
constexpr Index rows = 64;

template <class View>
auto queued_plan(const View& x, Exchange exchange, Structure structure = Structure::tridiagonal) {
  return tdma::detail::PlanAccess::tuned({.fewest_ranks = 1}, Space(), MPI_COMM_WORLD, x,
                                         {.axis = 1,
                                          .cyclic = true,
                                          .exchange = exchange,
                                          .transport = tdma::Transport::nccl,
                                          .structure = structure});
}

/// `solve` must turn cells of 6 into 1, without the host's help. On a GPU it is also replayed.
void check_only_queues(const auto& plan, const Field& x, const Work& solve) {
  const auto check_result = [&] {
    CHECK(tdma::check(plan).message().empty());
    CHECK(distance(x, 1) < 1e-14);
  };
  Kokkos::deep_copy(x, 6);
  sent() = {};
  const Events seen = events_of(solve);
  CHECK(seen.fences.empty());
#ifdef TEST_EMULATES_GPU
  CHECK(std::ranges::none_of(seen.allocations, is_ours));  // Kokkos allocates a CPU team's scratch
#else
  CHECK(seen.allocations.empty());
#endif
  CHECK(sent().messages + sent().alltoallv_calls + sent().allreduce_calls == 0);
  check_result();
#ifndef TEST_EMULATES_GPU
  const Graph graph(Exec(), solve);
  for (int replay = 0; replay < 2; ++replay) {
    Kokkos::deep_copy(x, 6);
    graph.launch();
    check_result();
  }
#endif
}

/// The last rank calls `odd`, and the others `usual`. Each must be a valid solve unless it throws.
void check_stopped(const auto& plan, const Field& x, const Work& usual, const Work& odd,
                   const std::string& reason) {
  Kokkos::deep_copy(x, 6);
  error_of(is_last_rank() ? odd : usual);
  const std::string message = tdma::check(plan).message();
  CHECK_THAT(message, ContainsSubstring(reason) && !ContainsSubstring("also"));
  CHECK(distance(x, 6) == 0);
  usual();
  CHECK(tdma::check(plan).message().empty());
  CHECK(distance(x, 1) < 1e-14);
}

struct Four {
  KOKKOS_FUNCTION double operator()(int /*line*/, int /*row*/) const { return 4; }
};

}  // namespace

TEST_CASE("A queued solve makes no fence, no MPI call and no allocation", "[ranks][queue]") {
  const Field x = filled(lines, rows, 0);
  const tdma::Tridiagonal matrix{0.5, filled(lines, rows, 4), 1.5};
  for (const Exchange exchange : {Exchange::alltoallv, Exchange::tree, Exchange::neighbour}) {
    CAPTURE(exchange);
    const auto plan = queued_plan(x, exchange);
    const auto check_matrix = [&](const auto& own) {
      check_only_queues(plan, x, [&] { tdma::solve(plan, own, x); });
      const auto factors = tdma::factor(plan, own);
      check_only_queues(plan, x, [&] { tdma::solve(plan, factors, x); });
      CHECK(plan.last_exchange() == (exchange == Exchange::tree ? exchange : Exchange::alltoallv));
    };
    check_matrix(tdma::transposed(matrix));
    check_matrix(matrix);
    check_matrix(tdma::Diffusion{6, 1, 1});
  }
}

TEST_CASE("Nor does one whose lines need pivoting, whichever they are", "[ranks][queue]") {
  const Field x = filled(lines, rows, 0);
  const Field lower = filled(lines, rows, 1);
  const Field diagonal = filled(lines, rows, 4);
  const auto plan = queued_plan(x, Exchange::tree);
  const Work solve = [&] { tdma::solve(plan, tdma::Tridiagonal{lower, diagonal, 1}, x); };
  check_only_queues(plan, x, solve);
#ifndef TEST_EMULATES_GPU
  const Graph graph(Exec(), solve);
#endif
  for (const Index every : {1, 5}) {
    Kokkos::deep_copy(
        lower, field_of(lines, rows, [=](Index line, Index) { return line % every == 0 ? 5 : 1; }));
    Kokkos::deep_copy(diagonal, field_of(lines, rows, [=](Index line, Index) {
                        return line % every == 0 ? 0 : 4;
                      }));
    check_only_queues(plan, x, solve);
#ifndef TEST_EMULATES_GPU
    Kokkos::deep_copy(x, 6);
    graph.launch();
    CHECK(tdma::check(plan).lines().pivoted == tdma::detail::divide_up(lines, every));
    CHECK(distance(x, 1) < 1e-14);
#endif
  }
}

TEST_CASE("In a queue, any two kinds of solve meet without a hang, and leave x unchanged",
          "[ranks][queue]") {
  const Field x = filled(lines, rows, 0);
  const Field wrong = filled(lines + 1, rows, 0);
  const tdma::Tridiagonal matrix{1, 4, 1};
  for (const Exchange exchange : {Exchange::alltoallv, Exchange::tree, Exchange::neighbour}) {
    CAPTURE(exchange);
    const auto plan = queued_plan(x, exchange);
    const auto factors = tdma::factor(plan, matrix);
    // The plan itself has not met these.
    const auto others = tdma::factor(queued_plan(x, exchange), tdma::Diffusion{6, 1, 1});
    const std::vector<Work> kinds{[&] { tdma::solve(plan, matrix, x); },
                                  [&] { tdma::solve(plan, factors, x); },
                                  [&] { tdma::solve(plan, tdma::transposed(matrix), x); },
                                  [&] { tdma::solve(plan, tdma::Diffusion{6, 1, 1}, x); },
                                  [&] { tdma::solve(plan, others, x); }};
    for (const Work& usual : kinds) {
      CAPTURE(&usual - kinds.data());
      check_stopped(plan, x, usual, [&] { tdma::solve(plan, matrix, wrong); }, "x.extent(0) is 38");
      for (const Work& odd : kinds) {
        if (&odd != &usual && rank_count() > 1) check_stopped(plan, x, usual, odd, "ranks");
      }
    }
  }
}

TEST_CASE("A transpose that is stopped blames no line for the entries it did not get",
          "[ranks][queue]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  const Field x = filled(lines, rows, 6);
  const tdma::Tridiagonal matrix{1, 4, 1};
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const Exchange exchange : {Exchange::alltoallv, Exchange::tree, Exchange::neighbour}) {
    CAPTURE(exchange);
    const auto plan = queued_plan(x, exchange);
    const auto factors = tdma::factor(plan, matrix);
    for (const auto& [odd, reason] : std::vector<std::pair<Work, std::string>>{
             {[&] { tdma::solve(plan, matrix, x); }, "transposed on some ranks"},
             {[&] { tdma::solve(plan, factors, x); }, "factored on some ranks"},
             {[&] { tdma::solve(plan, matrix, filled(1, 1, 0)); }, "x.extent(0) is 1"}}) {
      // This leaves NaN in the buffer that a rank without a transpose sends.
      tdma::solve(plan, tdma::transposed(tdma::Tridiagonal{nan, 4, nan}), x);
      CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("37 of 37 lines"));
      check_stopped(plan, x, [&] { tdma::solve(plan, tdma::transposed(matrix), x); }, odd, reason);
    }
  }
}

TEST_CASE("The next call that waits throws for a stopped solve, on every rank", "[ranks][queue]") {
  const Field x = filled(lines, rows, 6);
  const auto plan = queued_plan(x, Exchange::alltoallv);
  const tdma::Tridiagonal matrix{1, 4, 1};
  error_of([&] { tdma::solve(plan, matrix, is_last_rank() ? filled(1, 1, 0) : x); });
  CHECK_THAT(error_of([&] { return tdma::residual(plan, matrix, x, x); }),
             ContainsSubstring("x.extent(0) is 1"));
  CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("x.extent(0) is 1"));
}

TEST_CASE("A queue that fails on one rank is aborted on all", "[ranks][queue]") {
  // The others' rounds would wait for that rank for ever.
  struct BrokenQueue final : tdma::detail::RoundQueue {
    void enqueue(const tdma::detail::QueuedRound& /*round*/) override {}
    void enqueue_beside(const tdma::detail::QueuedRound& /*round*/) override {}
    void join() override {}
    bool is_idle() override {
      return is_last_rank() ? throw tdma::Error("the link is down") : false;
    }
    void abort() override { was_aborted = true; }
    bool was_aborted = false;
  };
  tdma::detail::Communicator comm(MPI_COMM_WORLD);
  comm.set_queue(std::make_unique<BrokenQueue>());
  CHECK(error_of([&] { comm.wait_for_queue(); }) == "the link is down " + last_rank_text());
  CHECK(dynamic_cast<BrokenQueue&>(comm.queue()).was_aborted);
}

TEST_CASE("After a stopped solve, later solves and factor still report bad lines",
          "[ranks][queue]") {
  const Field x = filled(lines, rows, 6);
  const auto plan = queued_plan(x, Exchange::alltoallv);
  const tdma::Tridiagonal singular{0, 0, 0};
  for (const Work& next :
       std::vector<Work>{[&] { tdma::solve(plan, singular, x); },
                         [&] { static_cast<void>(tdma::factor(plan, singular)); }}) {
    error_of([&] { tdma::solve(plan, singular, is_last_rank() ? filled(1, 1, 0) : x); });
    next();
    CHECK_THAT(tdma::check(plan).message(),
               ContainsSubstring("was refused") && ContainsSubstring("also, line 0"));
  }
}

#ifdef TEST_HAS_STRUCTURES
TEST_CASE("Pentadiagonal solves only queue, also where a rank has one row", "[ranks][queue]") {
  const tdma::Pentadiagonal matrix{0.5, 0.5, Four(), 0.5, 0.5};
  for (const Exchange exchange : {Exchange::alltoallv, Exchange::tree, Exchange::neighbour}) {
    const Field x = filled(lines, exchange == Exchange::tree && own_rank() == 0 ? 1 : rows, 0);
    const auto plan = queued_plan(x, exchange, Structure::pentadiagonal);
    const Work solve = [&] { tdma::solve(plan, matrix, x); };
    check_only_queues(plan, x, solve);
    const auto factors = tdma::factor(plan, matrix);
    check_only_queues(plan, x, [&] { tdma::solve(plan, factors, x); });
    check_stopped(
        plan, x, solve, [&] { tdma::solve(plan, matrix, filled(1, 1, 0)); }, "x.extent(0) is 1");
  }
}

TEST_CASE("Block solves only queue, with tuned blocks and with others", "[ranks][queue]") {
  for (const Index size : {2, 6}) {
    const Field cells = filled(lines * size, rows, 0);
    const Kokkos::View<double***> x(cells.data(), lines, rows, size);
    const auto plan = queued_plan(x, Exchange::alltoallv, Structure::block);
    const auto multiple = [&](double entry) {
      const Kokkos::View<double****> blocks("blocks", 1, rows, size, size);
      for (Index p = 0; p < size; ++p)
        Kokkos::deep_copy(Kokkos::subview(blocks, 0, Kokkos::ALL, p, p), entry);
      return blocks;
    };
    const tdma::BlockTridiagonal matrix{multiple(1), multiple(4), multiple(1)};
    const Work solve = [&] { tdma::solve(plan, matrix, x); };
    check_only_queues(plan, cells, solve);
    check_stopped(
        plan, cells, solve,
        [&] { tdma::solve(plan, matrix, Kokkos::View<double***>("x", 1, 1, 1)); },
        "x.extent(0) is 1");
  }
}
#endif

#ifndef TEST_EMULATES_GPU
TEST_CASE("Ranks that share a GPU are refused before NCCL starts", "[ranks][queue]") {
  if (rank_count() == 1 || Kokkos::num_devices() > 1) SKIP("needs ranks on one GPU");
  const std::string own = std::getenv("NCCL_HOSTID");
  if (is_last_rank()) setenv("NCCL_HOSTID", "0", 1);
  MPI_Comm fresh = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &fresh);
  CHECK_THAT(error_of([&] {
               return tdma::Plan(Exec(), fresh, filled(lines, rows, 0),
                                 {.transport = tdma::Transport::nccl});
             }),
             ContainsSubstring("needs a GPU for each rank, but the ranks 0 and"));
  MPI_Comm_free(&fresh);
  setenv("NCCL_HOSTID", own.c_str(), 1);
}

TEST_CASE("A refusal that was captured stops every replay", "[ranks][queue]") {
  const Field x = filled(lines, rows, 6);
  const Field own = is_last_rank() ? filled(1, 1, 0) : x;
  const auto plan = queued_plan(x, Exchange::alltoallv);
  const Graph graph(Exec(),
                    [&] { error_of([&] { tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, own); }); });
  for (int replay = 0; replay < 2; ++replay) {
    graph.launch();
    CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("was refused"));
    CHECK(distance(x, 6) == 0);
  }
}
#endif

}  // namespace test::queue_tests
