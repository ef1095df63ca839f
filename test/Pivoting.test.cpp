// The promise of Pivoting::automatic. HardLines and Properties have random cases.

#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <cfenv>
#include <cmath>
#include <random>

namespace test::pivoting_tests {
namespace {

std::vector<Pattern> all_patterns() {
  if (!has_structures) return {three_diagonals};
  return {three_diagonals, five_diagonals, seven_diagonals, blocks_of(2), blocks_of(6)};
}

void check_pivots(const Batch& batch, Index least) {
  for (const Trial& trial : varied_trials(batch)) {
    CAPTURE(trial);
    CHECK(check_solves(trial, batch).status.lines().pivoted >= least);
  }
}

void add_fluxes(Batch& batch, Index line, Index row, int p, const std::vector<double>& widths) {
  for (const int side : {-1, 1}) {
    if (batch.ignores(line, row, side)) continue;
    const double flux =
        2 / (widths[row] + widths[(row + side + batch.rows) % batch.rows]) / widths[row];
    batch.entry(line, row, side, p, p) = -flux;
    batch.entry(line, row, 0, p, p) += flux;
  }
}

/// Its first diagonal entry is zero, or it is a wave equation.
void make_unsafe(Batch& batch, bool is_wave) {
  batch.for_each_entry([](Index, Index row, int offset, int, int, Wide& entry) {
    const double diagonal = row == 0 ? 0 : 6;
    entry = offset == 0 ? diagonal : 1.0 + entry / 4.0;
  });
  if (is_wave) batch.set_matrix(1, -1.3, 1);
  batch.round();
}

/// Diffusion on a stretched grid, with no flux through the ends of a line. The sources add up to
/// `mean`.
Batch neumann_batch(Batch batch, double mean) {
  std::mt19937_64 random(batch.rows);
  std::uniform_real_distribution<double> uniform(1, 2);
  batch.set_rows({0});
  for (Index line = 0; line < batch.lines; ++line) {
    std::vector<double> widths(batch.rows);
    const double stretch =
        std::pow(50.0, static_cast<double>(line % 3 - 1) / static_cast<double>(batch.rows));
    for (Index row = 0; row < batch.rows; ++row)
      widths[row] = uniform(random) * std::pow(stretch, row);
    for (int p = 0; p < batch.components(); ++p) {
      Wide total = 0;
      double volume = 0;
      for (Index row = 0; row < batch.rows; ++row) {
        if (!batch.is_solved(line, row)) continue;
        add_fluxes(batch, line, row, p, widths);
        total += widths[row] * batch.d[batch.at(line, row, p)];
        volume += widths[row];
      }
      for (Index row = 0; row < batch.rows; ++row)
        batch.d[batch.at(line, row, p)] += mean - total / volume;
    }
  }
  batch.round();
  return batch;
}

Index count_nan(const Values& x) {
  return std::ranges::count_if(x, [](Wide cell) { return std::isnan(cell.real()); });
}

TEST_CASE("Compact closures that make a zero pivot are solved", "[ranks]") {
  const auto [inner, closure] =
      GENERATE(table<double, double>({{0.1, 10}, {1.0 / 3, 3}, {0.25, 4}}));
  Batch batch = random_batch(9, 64);
  batch.set_matrix(inner, 1, inner);
  for (Index line = 0; line < batch.lines; ++line)
    batch.c[batch.at(line, 0)] = batch.a[batch.at(line, 63)] = closure;
  check_pivots(batch, 9);
}

TEST_CASE("Lines with a zero or a tiny diagonal entry are solved in a batch of any size",
          "[ranks]") {
  for (const Index lines : {8, 200}) {
    Batch batch = random_batch(lines, 64);
    batch.for_each_entry([](Index, Index row, int offset, int, int, Wide& entry) {
      const int diagonal = row < 32 ? 3 : 6;
      entry = offset == 0 ? diagonal : -1;
      if (row == 32) entry = offset;
    });
    check_pivots(batch, 0);
    batch.set_matrix(1, 4, 1);
    for (Index line = 0; line < lines; ++line) batch.b[batch.at(line, 0)] = 1e-15;
    check_pivots(batch, lines);
  }
}

TEST_CASE("A line that only the neighbours' windows find unsafe is solved once", "[ranks]") {
  Batch batch = random_batch(48, Index{203} * rank_count());
  for (Index line = 0; line < batch.lines; ++line) batch.b[batch.at(line, 155 + line)] *= 0x1p-20;
  for (Trial trial : all_kernel_trials(batch)) {
    trial.exchange = tdma::Exchange::neighbour;
    trial.tuning.fewest_ranks = 1;
    CHECK(check_solves(trial, batch).status.lines().pivoted > 0);
  }
}

TEST_CASE("Helmholtz lines are solved", "[ranks][long]") {
  for (const Pattern pattern :
       {three_diagonals, has_structures ? five_diagonals : three_diagonals}) {
    Batch batch = random_batch(pattern, 128, 256);
    batch.set_rows(pattern.reach == 1 ? Values{1, -2, 1}
                                      : Values{-1.0 / 12, 4.0 / 3, -2.5, 4.0 / 3, -1.0 / 12});
    for (Index line = 0; line < batch.lines; ++line)
      batch.shifts.emplace_back(static_cast<double>(32 * line + 1) / 1024);
    check_pivots(batch, 1);
  }
}

TEST_CASE("Lines without a diagonal are solved, in every structure and scalar", "[ranks]") {
  const Pattern pattern = GENERATE(from_range(all_patterns()));
  for (const Scalars scalars :
       {Scalars{}, Scalars{true, true, false}, Scalars{false, true, true}}) {
    Batch batch = random_batch(pattern, 5, 40, scalars, scalars.complex_matrix);
    batch.for_each_entry([](Index, Index row, int offset, int p, int q, Wide& entry) {
      entry *= offset == 0 ? 0 : 0x1p-4;
      if (p == q && offset == (row % 2 == 0 ? 1 : -1)) entry = 2;
    });
    check_pivots(batch, 5);
    CHECK_THAT(
        run(trials_without_pivoting(batch).front(), batch).status.message(),
        ContainsSubstring("5 of 5 lines are bad") && ContainsSubstring("Pivoting::automatic"));
  }
}

TEST_CASE("Long lines that need pivoting are solved", "[ranks][long]") {
  for (const bool cyclic : {false, true}) {
    Batch batch = random_batch(2, 20001, {}, cyclic);
    batch.set_matrix(1, -1.3, 1);
    batch.b[batch.at(0, 0)] = batch.b[batch.at(1, 0)] = 0;
    check_pivots(batch, 2);
  }
}

TEST_CASE("A shared matrix that needs pivoting is solved, in every scalar", "[ranks][long]") {
  const Index rows = GENERATE(2, 3, 64, 301, 4608);
  const bool cyclic = GENERATE(false, true);
  for (const Scalars scalars : {Scalars{}, Scalars{.single = true}, Scalars{false, true, false},
                                Scalars{true, true, true}}) {
    Batch batch = random_batch(rows > 1000 ? 3 : 19, rows, scalars, cyclic);
    for (const bool is_wave : {false, true}) {
      make_unsafe(batch, is_wave);
      for (Trial trial : all_kernel_trials(batch)) {
        trial.broadcast = {1, 1, 1};
        trial.tuning.shared_lines = trial.tuning.shared_cells_on_host = 1;
        apply_broadcast(trial, batch);
        CAPTURE(trial, rows, cyclic, is_wave);
        const Index pivoted = check_solves(trial, batch).status.lines().pivoted;
        CHECK((pivoted == batch.lines || (pivoted == 0 && (is_wave || cyclic))));
      }
    }
  }
}

TEST_CASE("The other lines keep their bits, and the Status counts", "[ranks]") {
  const Pattern pattern = GENERATE(from_range(all_patterns()));
  const Batch healthy = random_batch(pattern, 21, Index{12} * rank_count());
  Batch batch = healthy;
  batch.for_each_entry([](Index line, Index row, int offset, int, int, Wide& entry) {
    if ((line == 3 || line == 20) && row == 0 && offset == 0) entry = 0;
    if (line == 17 && row == 5) entry = 0;
  });
  for (const Trial& trial : varied_trials(batch)) {
    CAPTURE(pattern, trial);
    Outcome outcome = run(trial, batch);
    const auto [bad, first_bad, pivoted] = outcome.status.lines();
    CHECK(std::tuple(bad, first_bad, pivoted) == std::tuple(1, 17, 2));
    CHECK(count_nan(outcome.x) == batch.at(1, 0));
    const Values expected = run(trial, healthy).x;
    for (const Index line : {3, 17, 20})
      std::copy_n(&expected[batch.at(line, 0)], batch.at(1, 0), &outcome.x[batch.at(line, 0)]);
    const bool keep_their_bits = outcome.x == expected;
    CHECK(keep_their_bits);
  }
}

TEST_CASE("A Neumann line is reported, and solved only if its sources add up to zero", "[ranks]") {
  const Pattern pattern = GENERATE(from_range(all_patterns()));
  const int kind = GENERATE(0, 1, 2, 3);
  Batch blank = random_batch(pattern, 6, kind == 0 && pattern.block == 0 ? 333 : 40,
                             {.single = kind == 3}, kind == 1);
  if (kind == 2) {
    blank.begin = {0, 3, 11, 0, 30, 1};
    blank.end = {17, 40, 29, 40, 33, 39};
  }
  const Batch consistent = neumann_batch(blank, 0);
  const Batch without = neumann_batch(blank, 1);
  for (const Trial& trial : varied_trials(blank)) {
    CAPTURE(pattern, kind, trial);
    const Outcome solved = run(trial, consistent);
    CHECK_THAT(solved.status.message(),
               ContainsSubstring("one of its solutions") && ContainsSubstring("6 of 6"));
    CHECK(residual(consistent, solved.x) < 30);
    const Outcome failed = run(trial, without);
    CHECK_THAT(failed.status.message(),
               ContainsSubstring("has no solution") && ContainsSubstring("6 of 6"));
    CHECK(count_nan(failed.x) == (kind == 2 ? 153 : 6 * blank.rows) * blank.components());
  }
}

TEST_CASE("Definite lines and diffusion are not pivoted, however they are scaled", "[ranks]") {
  Batch definite = random_batch(12, 300);
  std::mt19937_64 random(1);
  std::vector<double> scales(definite.d.size() + 2);
  for (double& scale : scales) scale = std::ldexp(1.0, static_cast<int>(random() % 41) - 20);
  definite.for_each_entry([&](Index line, Index row, int offset, int, int, Wide& entry) {
    const Index cell = definite.at(line, row) + 1;
    entry = (offset == 0 ? 2 + 1e-3 * static_cast<double>(line) : -1) * scales[cell] *
            scales[cell + offset];
  });
  Batch low_mode = neumann_batch(random_batch(3, 300), 1);
  low_mode.shifts.assign(3, 1e-5);
  Batch thin = random_batch(3, 300);
  thin.set_matrix(1, 1e-30, 1);
  thin.diffusion = true;
  for (const Batch& batch : {definite, low_mode, thin}) {
    for (const Trial& trial : varied_trials(batch)) {
      CAPTURE(trial, batch.lines, batch.diffusion);
      const tdma::Status status = run(trial, batch).status;
      CHECK((status.ok() && status.lines().pivoted == 0));
    }
  }
}

TEST_CASE("check names the rank and the row of an entry that is not finite", "[ranks]") {
  for (const auto array : {&Batch::a, &Batch::b, &Batch::c, &Batch::d}) {
    Batch batch = random_batch(9, 30);
    (batch.*array)[batch.at(5, 28)] = GENERATE(NAN, HUGE_VAL);
    for (const Trial& trial : all_kernel_trials(batch)) {
      CAPTURE(trial);
      CHECK_THAT(
          run(trial, batch).status.message(),
          ContainsSubstring("was not finite " + last_rank_text() + ", first in row 28; 1 of 9"));
    }
  }
}

TEST_CASE("factor reports a singular matrix, and no other", "[ranks]") {
  const Field x = filled(7, 20, 0);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  auto factors = tdma::factor(plan, tdma::Tridiagonal{1, 0, 1});
  CHECK(tdma::check(plan).ok());
  tdma::refactor(plan, tdma::Tridiagonal{0, 0, 1}, factors);
  CHECK_THAT(tdma::check(plan).message(),
             ContainsSubstring("is singular") && ContainsSubstring("7 of 7"));
  tdma::solve(plan, factors, x);
  CHECK_THAT(tdma::check(plan).message(),
             ContainsSubstring("is singular") && ContainsSubstring("7 of 7"));
}

TEST_CASE("A line that is solved again raises no floating-point flag", "[ranks]") {
  const Field x = filled(7, 20, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.cyclic = true});
  std::feclearexcept(FE_ALL_EXCEPT);
  tdma::solve(plan, tdma::Tridiagonal{5, 0, 1}, x);
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
  CHECK(tdma::check(plan).lines().pivoted == 7);
  CHECK(distance(x, 1) < 1e-14);
}

TEST_CASE("The workspace for pivoting grows only by the list of lines", "[serial]") {
  const auto extra_bytes = [](Index lines) {
    const Kokkos::View<double**, Kokkos::MemoryUnmanaged> x(static_cast<double*>(nullptr), lines,
                                                            256);
    return tdma::Plan(Exec(), x).workspace_bytes() -
           tdma::Plan(Exec(), x, {.pivoting = tdma::Pivoting::none}).workspace_bytes();
  };
  CHECK(extra_bytes(1 << 21) == extra_bytes(1 << 20) + (8U << 20U));
  CHECK(extra_bytes(1 << 20) <= 72U << 20U);
}

}  // namespace
}  // namespace test::pivoting_tests
