// The units of an equation, or of an unknown, must change no cell of a solution.

#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <cmath>
#include <random>

namespace test::scales {
namespace {

/// Unknown k of a line is component k % m of row k / m.
using Scale = std::function<double(Index line, Index k)>;

double unscaled(Index /*line*/, Index /*k*/) { return 1; }

/// Powers of two from 2^-most to 2^most.
Scale random_powers(int most, int seed) {
  return [=](Index line, Index k) {
    std::mt19937_64 random((Index{seed} * 1000 + line) * 100000 + k);
    return std::ldexp(1.0, static_cast<int>(random() % (2 * most + 1)) - most);
  };
}

/// The matrix becomes R A C, and the right-hand side R d.
Batch scaled(Batch batch, const Scale& of_row, const Scale& of_column) {
  const int m = batch.components();
  const Index size = batch.rows * m;
  Values columns(batch.d.size());
  std::vector<double> rows(batch.d.size());
  for (Index k = 0; k < std::ssize(rows); ++k) {
    columns[k] = of_column(k / size, k % size);
    batch.d[k] *= rows[k] = of_row(k / size, k % size);
  }
  batch.for_each_entry([&](Index line, Index row, int offset, int p, int q, Wide& entry) {
    entry *= rows[batch.at(line, row, p)] *
             columns[batch.at(line, (row + offset + 4 * batch.rows) % batch.rows, q)];
  });
  return batch;
}

/// In epsilons of the largest expected cell.
double error_of(const Outcome& outcome, const Batch& batch, const Values& expected,
                const Scale& of_column = unscaled) {
  CHECK(outcome.status.message().empty());
  const Index size = batch.rows * batch.components();
  double error = 0;
  double largest = 0;
  for (Index k = 0; k < std::ssize(expected); ++k) {
    error = worse(error, std::abs(outcome.x[k] * of_column(k / size, k % size) - expected[k]));
    largest = worse(largest, std::abs(expected[k]));
  }
  return error / largest / batch.scalars.epsilon();
}

std::vector<Trial> trials_of(const Batch& batch) {
  std::vector<Trial> trials = all_kernel_trials(batch);
  std::erase_if(trials, [](const Trial& trial) { return trial.factored; });
  trials.push_back(trials.back());
  trials.back().tuning = with_small_limits(trials.back().tuning);

  return trials;
}

void check_solution(const Batch& batch, const Values& expected, const Scale& of_column = unscaled) {
  for (const Trial& trial : trials_of(batch)) {
    CAPTURE(trial, batch.pattern, batch.rows, batch.cyclic);
    CHECK(error_of(run(trial, batch), batch, expected, of_column) < 30);
  }
}

/// One line, with these entries in each row: the blocks A, B and C side by side.
Batch line_of_blocks(Index rows, int block, const Values& entries, Values rhs) {
  Batch batch = random_batch(blocks_of(block), 1, rows);
  batch.set_rows(entries);
  batch.d = std::move(rhs);
  return batch;
}

/// Moves each row's dominant entry to the diagonal, and clears two thirds of the others.
Batch sparse_and_dominant(Batch batch) {
  std::mt19937_64 random(batch.rows);
  batch.for_each_entry([&](Index, Index, int offset, int p, int q, Wide& entry) {
    if (std::abs(entry) > 2 || random() % 3 > 0) entry = 0;
    if (offset == 0 && p == q) entry = 3 * batch.components() + 2;
  });
  return batch;
}

}  // namespace

TEST_CASE("Powers of two on the rows change no cell", "[ranks][structures]") {
  const std::array patterns{five_diagonals, blocks_of(1),    three_diagonals, blocks_of(2),
                            blocks_of(3),   five_diagonals,  blocks_of(4),    blocks_of(5),
                            blocks_of(6),   three_diagonals, blocks_of(11)};
  for (int seed = 0; seed < trial_count(44); ++seed) {
    std::mt19937_64 random(seed);
    const bool complex = random() % 4 == 0;
    const Batch batch =
        random_batch(patterns.at(seed % patterns.size()), 3,
                     1 + static_cast<Index>(random() % (seed % 2 == 0 ? 9 : 90)),
                     {random() % 3 == 0, complex, complex}, random() % 2 == 0, seed);
    const Batch other =
        scaled(batch, random_powers(batch.scalars.single ? 50 : 400, seed), unscaled);
    for (const Trial& trial : trials_of(batch)) {
      CAPTURE(seed, trial);
      CHECK(error_of(run(trial, other), batch, run(trial, batch).x) <= 4);
    }
  }
}

TEST_CASE("A penalty row leaves the other unknowns right", "[ranks][structures]") {
  check_solution(line_of_blocks(1, 2, {0, 0, 1, -0.5, 0, 0, 0, 0, -2, 1e20, 0, 0}, {1, 1e20}),
                 {1.5, 1});

  Batch five = random_batch(five_diagonals, 1, 16);
  five.set_rows({-0.25, -1, 4, -1, -0.25});
  five.diagonal(-2).back() = 0;
  five.a.back() = -8;
  five.b.back() = 1e20;
  five.d.assign(16, 1.0);
  five.set_rough_solution();
  check_solution(five, Values(16, 1.0));
}

TEST_CASE("Dominant lines are right in any units of the unknowns", "[ranks][structures]") {
  const Pattern pattern = GENERATE(five_diagonals, blocks_of(2), blocks_of(5), blocks_of(7));
  for (const bool cyclic : {false, true}) {
    const Batch batch = sparse_and_dominant(random_batch(pattern, 2, 48, {}, cyclic));
    const Scale falling = [](Index, Index k) {
      return std::ldexp(1.0, -2 * static_cast<int>(k % 48));
    };
    for (const Scale& of_column : {falling, random_powers(40, 1)})
      check_solution(scaled(batch, random_powers(40, 2), of_column), reference_solution(batch),
                     of_column);
  }
}

TEST_CASE("A ragged line in a cyclic plan is right in any units", "[ranks]") {
  Batch batch = random_batch(2, 48, {}, true);
  batch.begin = {0, 3};
  batch.end = {48, 45};
  const Values expected = reference_solution(batch);
  const auto unit = [](Index cell) { return std::ldexp(1.0, 2 * static_cast<int>(cell % 48)); };
  for (Index cell = 0; cell < std::ssize(batch.d); ++cell) {
    batch.a[cell] *= unit(cell) / 4;
    batch.b[cell] *= unit(cell);
    batch.c[cell] *= unit(cell) * 4;
  }
  for (const Trial& trial : all_kernel_trials(batch)) {
    Values x = run(trial, batch).x;
    for (Index cell = 0; cell < std::ssize(x); ++cell) x[cell] *= unit(cell);
    CHECK(relative_error(batch, x, expected) < 1e-14);
  }
}

TEST_CASE("A block whose first entry is tiny is solved by a swap", "[ranks][structures]") {
  // The first step leaves the diagonal alone, and the harm shows only in the second.
  const Pattern pattern = GENERATE(blocks_of(3), blocks_of(8));
  Batch batch = sparse_and_dominant(random_batch(pattern, 1, 1));
  const std::array<std::array<double, 3>, 3> corner{{{1e-17, 0, 1}, {1, 1, 0}, {0, 1, 1}}};
  for (int p = 0; p < 3; ++p) {
    for (int q = 0; q < pattern.block; ++q)
      batch.entry(0, 0, 0, p, q) = q < 3 ? corner.at(p).at(q) : 0;
  }
  check_solution(batch, reference_solution(batch));
}

TEST_CASE("Growth that leaves no trace is seen", "[ranks][structures]") {
  // B is tiny, and A and C shift the components round.
  const int block = GENERATE(2, 3, 6);
  Values entries(Index{3} * block * block);
  for (int p = 0; p < block; ++p) {
    Wide* const row = &entries[Index{3} * block * p];
    row[(p + 1) % block] = row[2 * block + (p + 1) % block] = 1;
    row[block + p] = 1e-20;
  }
  const Batch batch = line_of_blocks(2, block, entries, Values(Index{2} * block, 1.0));
  for (Trial trial : trials_of(batch)) {
    CAPTURE(block, trial);
    check_solves(trial, batch);
    trial.pivoting = tdma::Pivoting::none;
    CHECK_THAT(run(trial, batch).status.message(), ContainsSubstring("is unreliable"));
  }
}

TEST_CASE("A pinned row of five diagonals is exactly zero", "[ranks][structures]") {
  Batch batch = random_batch(five_diagonals, 8, Index{2} * rank_count(), {}, GENERATE(false, true));
  batch.pinned.assign(8, true);
  batch = scaled(batch, [](Index, Index) { return 8; }, unscaled);
  for (const Trial& trial : trials_of(batch)) {
    const Values x = run(trial, batch).x;
    for (Index line = 0; line < batch.lines; ++line) CHECK(x[batch.at(line, 0, 0)] == 0.0);
  }
}

TEST_CASE("Long, pinned biharmonic lines raise no alarm", "[ranks][structures]") {
  Batch batch = random_batch(five_diagonals, 1, 4096, {}, true);
  batch.set_rows({1, -4, 6, -4, 1});
  batch.pinned = {true};
  for (const Trial& trial : all_kernel_trials(batch)) check_solves(trial, batch);
}

}  // namespace test::scales
