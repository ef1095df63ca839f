// What a solve does to the rest of the program, as Kokkos Tools sees it.

#include "support/Events.hpp"
#include "support/Fields.hpp"
#include "support/WatchedMpi.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <thread>
#include <vector>

namespace test::ordering_tests {
namespace {

namespace tools = Kokkos::Tools::Experimental;

TEST_CASE("A one-rank solve of short lines is one kernel, with no fence or allocation",
          "[serial]") {
  const Field x = filled(1024, 64, 1);
  const tdma::Plan plan(Exec(), x);
  const Events seen = events_of([&] { tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x); });
  CHECK(before_spoiling(seen.kernels).size() == 1);
  CHECK(seen.kernels.at(0).starts_with("PascalTDMA::solve lines"));
  CHECK(seen.fences.empty());
  CHECK(seen.allocations.empty());
}

TEST_CASE("A distributed solve shows its five steps and allocates nothing", "[ranks]") {
  const Field x = filled(40, 5000, 1);
  const auto plan = tdma::detail::PlanAccess::tuned({.fewest_ranks = 1}, Exec(), MPI_COMM_WORLD, x);
  Events seen = events_of([&] { tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x); });
  seen.regions.erase(std::ranges::unique(seen.regions).begin(), seen.regions.end());
  const bool is_queued = plan.transport() == tdma::Transport::nccl;
  if (is_queued) seen.regions.erase(seen.regions.begin());  // the first round
  std::vector<std::string> expected;
  // A queue takes the steps once more, for the lines that need pivoting.
  for (int turn = 0; turn < (is_queued ? 2 : 1); ++turn) {
    for (const char* step : {"reduce", "exchange", "reduced solve", "exchange back", "reconstruct"})
      expected.push_back(std::string("PascalTDMA::") + step);
  }
  CHECK(seen.regions == expected);
  CHECK(std::ranges::all_of(seen.kernels, is_ours));
  CHECK(seen.fences ==
        std::vector<std::string>(is_queued ? 0 : 2, "PascalTDMA::records ready to send"));
  CHECK(seen.allocations.empty());
}

TEST_CASE("refactor, and a solve with factors, allocate nothing", "[ranks]") {
  const Field x = filled(40, 5000, 1);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  const tdma::Tridiagonal matrix{1, filled(40, 5000, 4), 1};
  auto factors = tdma::factor(plan, matrix);
  const Events seen = events_of([&] {
    tdma::refactor(plan, matrix, factors);
    tdma::solve(plan, factors, x);
  });
  CHECK(std::ranges::all_of(seen.kernels, is_ours));
  CHECK(seen.fences.size() ==
        (rank_count() == 1 ? 0 : (plan.transport() == tdma::Transport::nccl ? 1 : 4)));
  CHECK(seen.allocations.empty());
}

/// Without nested parallelism, `partition_space` would give OpenMP's default instance.
template <class Space = Exec>
Space new_instance() {
  if constexpr (std::is_constructible_v<Space, int>) {
    return Space(Space().concurrency());
  } else {
    return Kokkos::Experimental::partition_space(Space(), 1)[0];
  }
}

TEST_CASE("With any options, a solve allocates nothing and keeps to its instance", "[ranks]") {
  const Exec exec = new_instance();
  std::vector<tdma::Options> choices{{.exchange = tdma::Exchange::tree},
                                     {.exchange = tdma::Exchange::neighbour},
                                     {.transport = tdma::Transport::host},
                                     {.precision = tdma::Precision::extended}};
  choices.push_back({.pivoting = tdma::Pivoting::partial});
  using Real = std::conditional_t<has_float, float, double>;
  const auto x = field_of<Kokkos::View<Real**>>(70, 4000, [](Index, Index) { return 1.0F; });
  const tdma::Tridiagonal matrix{1, 4, 1};
  for (const tdma::Options& options : choices) {
    const tdma::Plan plan(exec, MPI_COMM_WORLD, x, options);
    const auto factors = tdma::factor(plan, matrix);
    const Events seen = events_of([&] {
      tdma::solve(plan, matrix, x);
      tdma::solve(plan, factors, x);
    });
    CHECK(seen.instances == std::set{without_device(tools::device_id(exec))});
    CHECK(std::ranges::all_of(seen.kernels, is_ours));
    CHECK(std::ranges::all_of(seen.regions, is_ours));
    CHECK(std::ranges::all_of(seen.fences, is_ours));
    const bool only_queues = plan.transport() == tdma::Transport::nccl;
    CHECK(seen.fences.empty() == (rank_count() == 1 || only_queues));
    CHECK(seen.allocations.empty());
    CHECK(tdma::check(plan).ok());
  }
}

TEST_CASE("Two plans on two instances run at once", "[serial][long]") {
  const std::array fields{filled(300, 3000, 1), filled(300, 3000, 2)};
  const tdma::Plan first(new_instance(), fields[0], {.cyclic = true});
  const tdma::Plan second(new_instance(), fields[1], {.cyclic = true});
  const Field b = filled(300, 3000, 0.5);
  // Its rows sum to 1, so it leaves a constant as it is.
  const auto solve_often = [&](const auto& plan, const Field& x) {
    for (int solves = 0; solves < 20; ++solves)
      tdma::solve(plan, tdma::Tridiagonal{-1, tdma::shifted(b, 2.5), -1}, x);
  };

  std::thread other([&] { solve_often(second, fields[1]); });
  solve_often(first, fields[0]);
  other.join();
  CHECK(tdma::check(first).ok());
  CHECK(tdma::check(second).ok());
  CHECK(distance(fields[0], 1) < 1e-13);
  CHECK(distance(fields[1], 2) < 1e-13);
}

TEST_CASE("Factors that change instance wait for the work of the other", "[serial]") {
  const Field x = filled(300, 3000, 6);
  const tdma::Plan first(new_instance(), x, {.cyclic = true});
  const tdma::Plan second(new_instance(), x, {.cyclic = true});
  const tdma::Tridiagonal matrix{1, filled(300, 3000, 4), 1};
  const auto fences = [](const auto& work) { return events_of(work).fences.size(); };
  tdma::Factors<double, Exec> factors;
  CHECK(fences([&] { factors = tdma::factor(first, matrix); }) == 0);
  CHECK(fences([&] { tdma::solve(second, factors, x); }) == 1);
  CHECK(tdma::check(second).ok());
  CHECK(distance(x, 1) < 1e-15);
  CHECK(fences([&] { tdma::solve(second, factors, x); }) == 0);
  CHECK(fences([&] { tdma::refactor(first, matrix, factors); }) == 1);
  CHECK(fences([&] { tdma::solve(first, factors, x); }) == 0);
}

TEST_CASE("Plans and factors give back all memory and communicators", "[ranks]") {
  const Field x = filled(8, 8, 1);
  const Index communicators = sent().open_communicators;
  const Events seen = events_of([&] {
    const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.transport = tdma::Transport::host});
    CHECK(sent().open_communicators == communicators + 1);
    tdma::solve(plan, tdma::factor(plan, tdma::Tridiagonal{1, 4, 1}), x);
    CHECK(error_of([&] { return tdma::Plan(Exec(), MPI_COMM_WORLD, x, {.axis = 2}); }) !=
          "no error");
  });
  CHECK(seen.freed_bytes == seen.bytes);
  CHECK(sent().open_communicators == communicators);
}

TEST_CASE("workspace_bytes counts every allocation of a plan", "[ranks]") {
  const Field x = filled(30000, 40, 1);
  std::size_t reported = 0;
  const Events seen = events_of([&] {
    reported = tdma::Plan(Exec(), MPI_COMM_WORLD, x, {.transport = tdma::Transport::host})
                   .workspace_bytes();
  });
  // Kokkos may add a header and padding to each.
  CHECK(reported <= seen.bytes);
  CHECK(reported + 256 * seen.allocations.size() >= seen.bytes);
}

}  // namespace
}  // namespace test::ordering_tests
