// The paths that only a large count takes with the default Budget, and the GPU's on any machine.

#include "Counter.hpp"
#include "Support.hpp"
#include "support/Cards.hpp"

namespace test::schedules {
namespace {

constexpr bool on_host = PascalTDMA::detail::runs_on_host<Exec>;
using Own = std::conditional_t<on_host, OnThreads, OnWarps<8, 32>>;
using Warps = std::conditional_t<on_host, OnWarps<1, 1>, Own>;

template <class Schedule>
void check_schedule(const Budget& budget) {
  const Exec exec;
  const Communicator comm(MPI_COMM_WORLD);
  const Inputs inputs = labelled_sample(100, 150, 11);
  for (const Settings& settings : varied_settings()) {
    for (const Mode mode : all_modes) {
      CAPTURE(name_of(mode), settings.rmax, settings.bins);
      const Counts counts = Counter<Schedule>(exec, comm, mode, settings, budget)
                                .count(inputs.galaxies, inputs.randoms);
      CHECK(largest_error(counts, plain_count(mode, inputs, settings)) < rounding);
    }
  }
}

}  // namespace

TEST_CASE("Counts are right when scratch, tables and lists are outgrown", "[ranks]") {
  const Budget tight{.scratch_bytes = 0, .histogram_bytes = 0, .list_bytes = 0, .most_marked = 8};
  check_schedule<Own>({.histogram_bytes = 0, .most_marked = 8});
  check_schedule<Warps>(tight);
}

TEST_CASE("The GPU's schedule gives the plain count", "[ranks][long]") {
  check_schedule<Warps>({.scratch_bytes = 16 << 10});
}

TEST_CASE("The GPU's runs of neighbours give the plain count", "[ranks][long]") {
  // Hubs have several tiles and parts, and labels have three digits.
  Inputs inputs = make_sample(70, 90, 10, 12);
  for (Catalogue* const own : std::array{&inputs.galaxies, &inputs.randoms}) {
    for (const auto& x : own->positions) own->regions.push_back(static_cast<int>(x[1] * 0.8));
  }
  const Exec exec;
  const Communicator comm(MPI_COMM_WORLD);
  for (const Settings& settings :
       {Settings{.rmax = 9, .bins = 2}, Settings{.rmin = 1, .rmax = 9, .bins = 19, .regions = 7}}) {
    const Counts counts = Counter<Warps>(exec, comm, Mode::triangles, settings)
                              .count(inputs.galaxies, inputs.randoms);
    CHECK(largest_error(counts, plain_count(Mode::triangles, inputs, settings)) < rounding);
  }
}

TEST_CASE("A costly point is cut into tasks, which the ranks share evenly") {
  constexpr int ranks = 3;
  std::vector<HubCost> costs(300, {10, 100});
  costs[17].tuples = 1e6;
  std::vector<Index> tasks_of_rank;
  for (int rank = 0; rank < ranks; ++rank) {
    TaskQueue queue(costs, 1000, rank, ranks);
    Index tasks = 0;
    int launches = 0;
    for (; !queue.is_empty(); ++launches) tasks += std::ssize(queue.take(1e4));
    CHECK(launches > 25);
    CHECK(queue.done() == 1);
    tasks_of_rank.push_back(tasks);
  }
  CHECK(std::ranges::max(tasks_of_rank) - std::ranges::min(tasks_of_rank) <= 1);
}

TEST_CASE("Progress rises to 1") {
  std::vector<double> seen;
  count_alone(Mode::triangles, make_sample(100, 100, 30, 1),
              {.rmax = 10, .bins = 2, .progress = [&](double done) { seen.push_back(done); }});
  CHECK(std::ranges::is_sorted(seen));
  CHECK((!seen.empty() && seen.back() == 1));
}

TEST_CASE("The largest histogram in scratch fits every card", "[serial]") {
  using OnGpu = OnWarps<8, 32>;
  for (const Card& card : cards) {
    CAPTURE(card.name);
    CHECK(
        card.launches<OnGpu::Policy::launch_bounds>(8 * 32, OnGpu::most_scratch(card.limits) + 8));
  }
}

}  // namespace test::schedules
