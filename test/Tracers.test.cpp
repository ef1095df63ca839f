// Right-hand sides that share a matrix along one index.

#include "support/Events.hpp"
#include "support/Fields.hpp"
#include "support/Trial.hpp"
#include "support/WatchedMpi.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>

namespace test::tracers_tests {
namespace {

constexpr Index columns = 37, tracers = 3;

/// In both layouts and on every kernel, with factors and without.
std::vector<Trial> trials_with_tracers(const Batch& batch) {
  std::vector<Trial> trials = all_kernel_trials(batch);
  for (Trial& trial : trials) {
    trial.order = trial.order[0] == 0 ? std::vector{0, 1, 2, 3, 4} : std::vector{4, 3, 1, 0, 2};
    if (batch.pattern.block == 0)
      std::erase_if(trial.order, [](int dimension) { return dimension > 2; });
    trial.line_extents = {columns, tracers};
    trial.broadcast = {2, 2, 2};
    trial.tuning.tracer_lines = trial.tuning.tracer_cells = trial.tuning.repeated_lines_per_rank =
        1;
  }
  return trials;
}

bool eliminates_once(const Events& seen) {
  return std::ranges::any_of(seen.kernels, [](const std::string& label) {
    return label.find("eliminate once") != std::string::npos;
  });
}

/// Plain, cyclic, a Diffusion, transposed, in float, with five diagonals, and with blocks.
Batch batch_of_form(int form, Index rows) {
  const Pattern band = form == 5 ? five_diagonals : three_diagonals;
  Batch batch = random_batch(form == 6 ? blocks_of(3) : band, columns * tracers, rows,
                             {.single = form == 4}, form == 1);
  batch.diffusion = form == 2;
  batch.transposed = form == 3;
  for (Values* values : {&batch.a, &batch.b, &batch.c}) {
    for (Wide& value : *values) value = batch.diffusion ? std::abs(value) : value;
  }
  batch.shares_terms = true;
  for (Index line = 0; line < batch.lines && (form == 2 || form == 3 || form == 5); ++line) {
    const Index column = line % columns;
    batch.begin.push_back(static_cast<int>(column % 3));
    batch.end.push_back(static_cast<int>(std::max(rows - column % 5 * rows / 4, column % 3)));
    batch.shifts.emplace_back(static_cast<double>(column) / 64);
    batch.pinned.push_back(column % 7 == 0);
  }
  return batch;
}

TEST_CASE("Tracers share one elimination, in every form", "[ranks][long]") {
  const int form = GENERATE(0, 1, 2, 3, 4, 5, 6);
  if (form > 4 && !has_structures) return;
  for (const Index rows : {2, 45, 700}) {
    Batch batch = batch_of_form(form, rows);
    for (Trial trial : trials_with_tracers(batch)) {
      trial.target = static_cast<Target>(rows % 3 + form % 2);
      if (rows == 45) trial.exchange = tdma::Exchange::tree;
      apply_broadcast(trial, batch);
      CAPTURE(form, rows, trial);
      const Events seen = events_of([&] { check_against_lapack(trial, batch); });
      if (rank_count() == 1 && form != 1 && form < 5) CHECK(eliminates_once(seen));
    }
  }
}

TEST_CASE("Tracers may have any index of x", "[ranks]") {
  const std::vector<int> order = GENERATE(std::vector{0, 2, 1}, std::vector{1, 2, 0},
                                          std::vector{2, 0, 1}, std::vector{2, 1, 0});
  Batch batch = random_batch(columns * tracers, 45);
  batch.shares_terms = true;
  for (Index line = 0; line < batch.lines; ++line) {
    batch.begin.push_back(static_cast<int>(line % columns % 3));
    batch.end.push_back(static_cast<int>(45 - line % columns));
    batch.shifts.emplace_back(static_cast<double>(line % columns) / 64);
  }
  for (Trial trial : trials_with_tracers(batch)) {
    trial.order = order;
    trial.target = Target::accumulated;
    apply_broadcast(trial, batch);
    CAPTURE(trial);
    const Events seen = events_of([&] { check_against_lapack(trial, batch); });
    if (rank_count() == 1 && order[0] != 2) CHECK(eliminates_once(seen));
  }
}

TEST_CASE("A column is pivoted for all its tracers, and a tracer fails alone", "[ranks]") {
  Batch batch = random_batch(columns * tracers, 45);
  batch.b[batch.at(20, 0)] = 0;
  batch.d[batch.at(3, 9)] = batch.d[batch.at(columns + 35, 44)] = NAN;
  for (const Trial& trial : trials_with_tracers(batch)) {
    apply_broadcast(trial, batch);
    CAPTURE(trial);
    const Outcome outcome = run(trial, batch);
    const auto [bad, first_bad, pivoted] = outcome.status.lines();
    CHECK(std::tuple(bad, first_bad, pivoted) == std::tuple(2, 3, tracers));
    for (Index line = 0; line < batch.lines; ++line)
      CHECK((residual(batch, outcome.x, line) < 30) == (line != 3 && line != columns + 35));
  }
}

TEST_CASE("The couplings of tracers travel once, unless a rank stores them for each", "[ranks]") {
  using Cells = Kokkos::View<double***, Kokkos::LayoutRight>;
  const Index ranks = rank_count();
  const Index matrices = 40 * ranks;
  const Cells x("x", tracers, matrices, 9);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.axis = 2, .cyclic = true});
  if (plan.transport() == tdma::Transport::nccl) SKIP("counts MPI's messages");
  for (const bool is_shared : {true, false}) {
    const Cells diagonal("diagonal", is_shared || !is_last_rank() ? 1 : tracers, matrices, 9);
    Kokkos::deep_copy(diagonal, 4);
    Kokkos::deep_copy(Kokkos::subview(diagonal, Kokkos::ALL, 7, Kokkos::ALL), 1e6 - 2);
    Kokkos::deep_copy(x, 6);
    Kokkos::deep_copy(Kokkos::subview(x, Kokkos::ALL, 7, Kokkos::ALL), 1e6);
    sent() = {};
    tdma::solve(plan, tdma::Tridiagonal{1, diagonal, 1}, x);
    CHECK(sent().bytes == 40 * (ranks - 1) * 8 * (4 * tracers + (is_shared ? 4 : 4 * tracers)));
    const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
    CHECK(std::all_of(found.data(), found.data() + found.size(),
                      [](double cell) { return std::abs(cell - 1) < 1e-15; }));
  }
}

}  // namespace
}  // namespace test::tracers_tests
