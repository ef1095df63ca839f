// What a solve does to the rest of the program, as Kokkos Tools sees it.

#include "support/Fields.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

struct Events {
  std::vector<std::string> kernels, fences, regions, allocations;
  std::uint64_t bytes = 0;  // in the library's allocations
};

Events& events() {
  static Events recorded;
  return recorded;
}

bool is_ours(const std::string& label) { return label.starts_with("PascalTDMA::"); }

Events events_of(const auto& work) {
  events() = {};
  tools::set_begin_parallel_for_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    events().kernels.emplace_back(label);
  });
  tools::set_begin_fence_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    // Kokkos fences for its tools, and its host back ends around each kernel.
    const std::string name = label;
    if (!name.starts_with("Kokkos::")) events().fences.push_back(name);
  });
  tools::set_push_region_callback([](const char* label) { events().regions.emplace_back(label); });
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        events().allocations.emplace_back(label);
        if (is_ours(label)) events().bytes += bytes;
      });
  work();
  tools::set_callbacks({});
  return events();
}

TEST_CASE("A one-rank solve of short lines is one kernel, with no fence or allocation",
          "[serial]") {
  const Field x = filled(1024, 64, 1);
  const tdma::Plan plan(Exec(), x);
  const Events seen = events_of([&] { tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x); });
  CHECK(seen.kernels == std::vector<std::string>{"PascalTDMA::solve lines"});
  CHECK(seen.fences.empty());
  CHECK(seen.allocations.empty());
}

TEST_CASE("A distributed solve shows its five steps and allocates nothing", "[ranks]") {
  const Field x = filled(40, 5000, 1);
  const auto plan =
      tdma::detail::PlanAccess::tuned({.force_exchange = true}, Exec(), MPI_COMM_WORLD, x);
  Events seen = events_of([&] { tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x); });
  seen.regions.erase(std::ranges::unique(seen.regions).begin(), seen.regions.end());
  CHECK(seen.regions == std::vector<std::string>{"PascalTDMA::reduce", "PascalTDMA::exchange",
                                                 "PascalTDMA::reduced solve",
                                                 "PascalTDMA::exchange back",
                                                 "PascalTDMA::reconstruct"});
  CHECK(std::ranges::all_of(seen.kernels, is_ours));
  CHECK(seen.fences == std::vector<std::string>(2, "PascalTDMA::records ready to send"));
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
  CHECK(seen.fences.size() == (rank_count() > 1 ? 3 : 0));
  CHECK(seen.allocations.empty());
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
}  // namespace test
