// A line that fails is NaN in every cell, and somebody hears of it.

#include "support/Fields.hpp"
#include "support/Stderr.hpp"
#include "support/Trial.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <cmath>
#include <limits>

namespace test::failures {
namespace {

constexpr Index lines = 19, failing = 17;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// With `pivots` it fails with pivoting too.
void check_only_one_is_nan(const Batch& batch, bool pivots) {
  std::vector<Trial> trials = varied_trials(batch);
  for (Trial& trial : trials) trial.pivoting = tdma::Pivoting::none;
  if (pivots) std::ranges::copy(varied_trials(batch), std::back_inserter(trials));
  for (const Trial& trial : trials) {
    CAPTURE(trial);
    const Outcome outcome = run(trial, batch);
    CHECK_THAT(outcome.status.message(), ContainsSubstring("1 of 19 lines"));
    const Index cells = std::ssize(outcome.x) / lines;
    Index wrong = 0;
    for (Index k = 0; k < std::ssize(outcome.x); ++k) {
      const double cell = outcome.x[k].real();
      const bool is_right = k / cells == failing ? std::isnan(cell) : std::isfinite(cell);
      wrong += is_right ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

/// Of all ranks together.
int warnings_of(const auto& work) {
  const std::string text = stderr_of(work);
  auto count = static_cast<int>(std::ranges::count(text, '\n'));
  if (count > 0)
    CHECK_THAT(text, ContainsSubstring("PascalTDMA: a plan has ended without a check"));
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return count;
}

}  // namespace

TEST_CASE("A tridiagonal line that fails is all NaN, on every rank", "[ranks]") {
  const Index rows = Index{70} * rank_count();
  const double entry = GENERATE(infinity, 1e-15);
  for (const bool cyclic : {false, true}) {
    for (const Index row : {Index{0}, rows / 2 + 2}) {
      CAPTURE(entry, cyclic, row);
      Batch batch = random_batch(lines, rows, {}, cyclic);
      batch.b[batch.at(failing, row)] = entry;
      batch.a[batch.at(failing, row)] = 0;
      check_only_one_is_nan(batch, entry == infinity);
    }
  }
}

#ifdef TEST_HAS_STRUCTURES
TEST_CASE("So is one of five diagonals or of blocks", "[ranks][structures]") {
  const Pattern pattern = GENERATE(five_diagonals, blocks_of(2), blocks_of(6));
  for (const double entry : {infinity, 1e-15}) {
    CAPTURE(pattern, entry);
    Batch batch = random_batch(pattern, lines, Index{20} * rank_count());
    for (int q = 0; q < batch.components(); ++q)
      batch.entry(failing, 0, 0, 0, q) = q == 0 ? entry : 0;
    check_only_one_is_nan(batch, entry == infinity);
  }
}
#endif

TEST_CASE("A line whose solution overflows on the way back is all NaN", "[serial]") {
  const Field x = filled(3, 1100, 1);
  const tdma::Plan plan(Exec(), x);
  tdma::solve(plan, tdma::Tridiagonal{0, 1, -2}, x);
  CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("3 of 3 lines"));
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  CHECK(std::all_of(host.data(), host.data() + host.size(),
                    [](double cell) { return std::isnan(cell); }));
}

TEST_CASE("A failure spoils no later solve", "[ranks]") {
  const Field x = filled(lines, 8, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.cyclic = true});
  const tdma::Tridiagonal singular{0, 0, 0};
  const Field other = filled(lines, 8, 1);
  for (const auto& fail : std::vector<std::function<void()>>{
           [&] { tdma::solve(plan, singular, other); },
           [&] { static_cast<void>(tdma::factor(plan, singular)); },
           [&] { tdma::solve(plan, singular, is_last_rank() ? filled(1, 1, 0) : other); }}) {
    error_of(fail);
    Kokkos::deep_copy(x, 6);
    tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x);
    CHECK(distance(x, 1) < 1e-15);
    CHECK(!tdma::check(plan).ok());
  }
}

TEST_CASE("A plan that ends with a failure that nobody checked says so once", "[ranks]") {
  const auto exchange = GENERATE(tdma::Exchange::alltoallv, tdma::Exchange::neighbour);
  const auto warnings = [&](double cell, bool checks,
                            tdma::Pivoting pivoting = tdma::Pivoting::none) {
    return warnings_of([&] {
      const Field rhs = field_of(lines, 200, [=](Index line, Index row) {
        return is_last_rank() && line == failing && row == 100 ? cell : 1;
      });
      const Field x = filled(lines, 200, 0);
      const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x,
                            {.pivoting = pivoting, .exchange = exchange});
      for (int step = 0; step < 5; ++step) tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, rhs, x);
      if (checks) CHECK(!tdma::check(plan).ok());
    });
  };
  CHECK(warnings(NAN, false) == 1);
  CHECK(warnings(NAN, true) == 0);
  CHECK(warnings(1, false) == 0);
  CHECK(warnings(NAN, false, tdma::Pivoting::partial) == 1);
}

}  // namespace test::failures
