// A Diffusion gives every cell to rounding, however thin its layers are.

#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <cmath>
#include <random>
#include <vector>

namespace test::diffusion_tests {
namespace {

/// Layers of which a third have vanished, so that coupling over mass is `ratio`. Tracer lies in a
/// few.
Batch thin_layers(Index rows, double ratio, Scalars scalars, bool cyclic) {
  Batch batch = random_batch(19, rows, scalars, cyclic);
  batch.diffusion = true;
  std::mt19937_64 random(rows);
  std::uniform_real_distribution<double> uniform(0.5, 2);
  for (Index line = 0; line < batch.lines; ++line) {
    for (Index row = 0; row < rows; ++row) {
      const Index cell = batch.at(line, row);
      const bool is_thin = line % 4 == 0 || random() % 3 == 0;
      batch.b[cell] = uniform(random) / (is_thin ? ratio : 100);
      batch.c[cell] = batch.a[batch.at(line, (row + 1) % rows)] = uniform(random);
      batch.d[cell] = row == rows / 2 || random() % 9 == 0 ? batch.b[cell] * uniform(random) : 0;
    }
  }
  batch.round();
  return batch;
}

/// Dense elimination in long double, which takes each pivot from its row's sum.
std::vector<long double> exact_line(const Batch& batch, Index line) {
  const Index n = batch.rows;
  std::vector<long double> flux(n * n);
  std::vector<long double> mass(n, 1);
  std::vector<long double> x(n);
  const auto couples = [&](Index row) {
    return batch.begin.empty() ? batch.cyclic || (row >= 0 && row < n) : batch.is_solved(line, row);
  };
  for (Index i = 0; i < n; ++i) {
    if (!batch.is_solved(line, i)) continue;
    mass[i] = batch.b[batch.at(line, i)].real();
    x[i] = batch.d[batch.at(line, i)].real();
    if (couples(i - 1)) flux[i * n + (i + n - 1) % n] += batch.a[batch.at(line, i)].real();
    if (couples(i + 1)) flux[i * n + (i + 1) % n] += batch.c[batch.at(line, i)].real();
  }
  std::vector<long double> pivots = mass;
  for (Index k = 0; k < n; ++k) {
    pivots[k] = mass[k];
    for (Index j = k + 1; j < n; ++j) pivots[k] += flux[k * n + j];
    for (Index i = k + 1; i < n; ++i) {
      const long double share = flux[i * n + k] / pivots[k];
      for (Index j = k + 1; j < n && share > 0; ++j) flux[i * n + j] += share * flux[k * n + j];
      mass[i] += share * mass[k];
      x[i] += share * x[k];
    }
  }
  for (Index k = n - 1; k >= 0; --k) {
    for (Index j = k + 1; j < n; ++j) x[k] += flux[k * n + j] * x[j];
    x[k] /= pivots[k];
  }
  return x;
}

/// Cells are compared each with itself, so none is negative.
void check_cells_and_totals(const std::vector<Trial>& trials, const Batch& batch) {
  std::vector<std::vector<long double>> exact(batch.lines);
  for (Index line = 0; line < batch.lines; ++line) exact[line] = exact_line(batch, line);
  for (const Trial& trial : trials) {
    CAPTURE(trial, batch.rows, batch.cyclic, batch.scalars.single, batch.begin.empty());
    const Outcome outcome = run(trial, batch);
    CHECK(outcome.status.ok());
    int wrong_cells = 0;
    int wrong_totals = 0;
    const long double tolerance = 100 * batch.scalars.epsilon();
    for (Index line = 0; line < batch.lines; ++line) {
      long double before = 0;
      long double after = 0;
      for (Index row = 0; row < batch.rows; ++row) {
        if (!batch.is_solved(line, row)) continue;
        const Index cell = batch.at(line, row);
        const long double x = outcome.x[cell].real();
        wrong_cells += std::abs(x - exact[line][row]) <= tolerance * exact[line][row] ? 0 : 1;
        before += batch.d[cell].real();
        after += batch.b[cell].real() * x;
      }
      wrong_totals += std::abs(after - before) <= tolerance * before ? 0 : 1;
    }
    CHECK(wrong_cells == 0);
    CHECK(wrong_totals == 0);
  }
}

TEST_CASE("A Diffusion is right in every cell, and conserves its total", "[ranks]") {
  for (const double ratio : {1e2, 1e14, 1e18, 1e30, 1e200}) {
    for (const bool single : {false, true}) {
      if (single && ratio > 1e18) continue;
      for (const int ends : {0, 1, 2}) {
        CAPTURE(ratio);
        Batch batch = thin_layers(75, ratio, {.single = single}, ends == 1);
        if (ends == 2) make_ragged(batch);
        check_cells_and_totals(all_kernel_trials(batch), batch);
      }
    }
  }
}

TEST_CASE("A Diffusion stays right in chunks, and under every exchange", "[ranks]") {
  for (const Index rows : {1, 2, 400}) {
    for (const bool single : {false, true}) {
      const Batch batch = thin_layers(rows, 1e18, {.single = single}, !single);
      std::vector<Trial> trials = all_kernel_trials(batch);
      int count = 0;
      for (Trial& trial : trials) {
        trial.tuning = with_small_limits(trial.tuning);
        trial.tuning.fewest_ranks = 1 + count % 2;
        trial.exchange = count % 3 == 0 ? tdma::Exchange::tree : tdma::Exchange::neighbour;
        if (count++ % 4 > 1) trial.precision = tdma::Precision::extended;
      }
      check_cells_and_totals(trials, batch);
    }
  }
}

TEST_CASE("A Diffusion without mass is reported, unless it is pinned", "[ranks]") {
  const Field x = filled(3, 4, 0);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  tdma::solve(plan, tdma::Diffusion{0, 1, 1}, x);
  CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("is singular"));

  // A source in the first row, and x = 0 in the last.
  const Index first = Index{4} * own_rank();
  const Field rhs = field_of(3, 4, [=](Index, Index row) { return first + row == 0 ? 1 : 0; });
  const tdma::Diffusion massless{tdma::shifted(0, 0), 1, 1};
  tdma::solve(plan, tdma::pinned(massless, tdma::ZeroShift(), tdma::Pin::last_row), rhs, x);
  CHECK(tdma::check(plan).ok());
  CHECK(distance(x, [=](Index, Index row) {
          return static_cast<double>(Index{4} * rank_count() - 1 - first - row);
        }) < 1e-12);
}

}  // namespace
}  // namespace test::diffusion_tests
