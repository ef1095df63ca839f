// The units of an equation, or of an unknown, must change no cell of a solution.

#include "support/BandTrial.hpp"
#include "support/Fields.hpp"

#include <PascalTDMA/detail/pivoting/BandLU.hpp>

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
BandBatch scaled(BandBatch batch, const Scale& of_row, const Scale& of_column) {
  const int m = batch.components();
  const Index size = batch.rows * m;
  for (Index line = 0; line < batch.lines; ++line) {
    std::vector<double> columns(size);
    for (Index k = 0; k < size; ++k) columns[k] = of_column(line, k);
    for (Index k = 0; k < size; ++k) {
      const double row = of_row(line, k);
      batch.d[line * size + k] *= row;
      for (int offset = -batch.reach(); offset <= batch.reach(); ++offset) {
        for (int q = 0; q < m; ++q) {
          batch.entries[batch.entry_at(line, k / m, offset, static_cast<int>(k % m), q)] *=
              row * columns[(k / m + offset + 2 * batch.rows) % batch.rows * m + q];
        }
      }
    }
  }
  return batch;
}

/// In epsilons of the largest expected cell.
double error_of(const Outcome& outcome, const BandBatch& batch, const Values& expected,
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

/// Without and with pivoting, where the structure has that.
std::vector<Trial> trials_of(const BandBatch& batch) {
  std::vector<Trial> trials = all_kernel_trials(batch);
  for (Trial& trial : trials) trial.target = Target::scaled;
  trials.push_back(trials.back());
  trials.back().tuning = with_small_limits(trials.back().tuning);
  if (batch.block > 0 || !tdma::detail::has_band_lu) return trials;
  trials.push_back(trials.front());
  trials.back().pivoting = tdma::Pivoting::partial;
  return trials;
}

void check_solution(const BandBatch& batch, const Values& expected,
                    const Scale& of_column = unscaled) {
  for (const Trial& trial : trials_of(batch)) {
    CAPTURE(trial, batch.block, batch.rows, batch.cyclic);
    CHECK(error_of(run(trial, batch), batch, expected, of_column) < 30);
  }
}

/// One line, with these entries in each row: the blocks A, B and C side by side.
BandBatch line_of_blocks(Index rows, int block, const std::vector<double>& entries, Values rhs) {
  BandBatch batch = random_band_batch(1, rows, block);
  for (std::size_t k = 0; k < batch.entries.size(); ++k)
    batch.entries[k] = entries[k % entries.size()];
  batch.d = std::move(rhs);
  return batch;
}

/// Moves each row's dominant entry to the diagonal, and clears two thirds of the others.
BandBatch sparse_and_dominant(BandBatch batch) {
  std::mt19937_64 random(batch.rows);
  for (Wide& entry : batch.entries) entry = std::abs(entry) > 2 || random() % 3 > 0 ? 0 : entry;
  const int m = batch.components();
  for (Index k = 0; k < std::ssize(batch.d); ++k) {
    const auto p = static_cast<int>(k % m);
    batch.entries[batch.entry_at(0, k / m, 0, p, p)] = 3 * m + 2;
  }
  return batch;
}

}  // namespace

TEST_CASE("Powers of two on the rows change no cell", "[ranks][structures]") {
  constexpr std::array blocks{0, 1, 0, 2, 3, 0, 4, 5, 6, 0, 11};
  for (int seed = 0; seed < trial_count(44); ++seed) {
    std::mt19937_64 random(seed);
    const bool complex = random() % 4 == 0;
    const BandBatch batch =
        random_band_batch(3, 1 + static_cast<Index>(random() % (seed % 2 == 0 ? 9 : 90)),
                          blocks.at(seed % blocks.size()), {random() % 3 == 0, complex, complex},
                          random() % 2 == 0, seed);
    const BandBatch other =
        scaled(batch, random_powers(batch.scalars.single ? 50 : 400, seed), unscaled);
    for (const Trial& trial : trials_of(batch)) {
      CAPTURE(seed, trial);
      CHECK(error_of(run(trial, other), batch, run(trial, batch).x) <= 4);
    }
  }
}

TEST_CASE("Nor do they on three diagonals", "[ranks]") {
  for (int seed = 0; seed < trial_count(12); ++seed) {
    const Batch batch =
        random_batch(5, 1 + Index{11} * seed, {.single = seed % 3 == 0}, seed % 2 == 0, seed);
    const Scale of_row = random_powers(batch.scalars.single ? 50 : 400, seed);
    Batch other = batch;
    for (Index cell = 0; cell < std::ssize(batch.d); ++cell) {
      for (Values* values : std::array{&other.a, &other.b, &other.c, &other.d})
        (*values)[cell] *= of_row(0, cell);
    }
    std::vector<Trial> trials = all_kernel_trials(batch);
    if (tdma::detail::has_band_lu) trials.push_back(pivoting_trials(batch).front());
    for (const Trial& trial : trials) {
      CAPTURE(seed, trial);
      CHECK(relative_error(batch, run(trial, other).x, run(trial, batch).x) <=
            4 * batch.scalars.epsilon());
    }
  }
}

TEST_CASE("A penalty row leaves the other unknowns right", "[ranks][structures]") {
  check_solution(line_of_blocks(1, 2, {0, 0, 1, -0.5, 0, 0, 0, 0, -2, 1e20, 0, 0}, {1, 1e20}),
                 {1.5, 1});

  BandBatch five = random_band_batch(1, 16, 0);
  five.set_rows({-0.25, -1, 4, -1, -0.25});
  std::ranges::copy(std::array{0.0, -8.0, 1e20, 0.0, 0.0}, five.entries.end() - 5);
  five.d.assign(16, 1.0);
  five.set_rough_solution();
  check_solution(five, Values(16, 1.0));
}

TEST_CASE("Dominant lines are right in any units of the unknowns", "[ranks][structures]") {
  const int block = GENERATE(0, 2, 5, 7);
  for (const bool cyclic : {false, true}) {
    const BandBatch batch = sparse_and_dominant(random_band_batch(2, 48, block, {}, cyclic));
    const Scale falling = [](Index, Index k) {
      return std::ldexp(1.0, -2 * static_cast<int>(k % 48));
    };
    for (const Scale& of_column : {falling, random_powers(40, 1)})
      check_solution(scaled(batch, random_powers(40, 2), of_column), reference_solution(batch),
                     of_column);
  }
}

TEST_CASE("A ragged line in a cyclic plan pivots as an open one does", "[ranks]") {
  if (!tdma::detail::has_band_lu) SKIP("needs KokkosKernels");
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
  for (const Trial& trial : pivoting_trials(batch)) {
    Values x = run(trial, batch).x;
    for (Index cell = 0; cell < std::ssize(x); ++cell) x[cell] *= unit(cell);
    CHECK(relative_error(batch, x, expected) < 1e-14);
  }
}

TEST_CASE("A block whose first entry is tiny is solved by a swap", "[ranks][structures]") {
  // The first step leaves the diagonal alone, and the harm shows only in the second.
  const int block = GENERATE(3, 8);
  BandBatch batch = sparse_and_dominant(random_band_batch(1, 1, block));
  const std::array<std::array<double, 3>, 3> corner{{{1e-17, 0, 1}, {1, 1, 0}, {0, 1, 1}}};
  for (int p = 0; p < 3; ++p) {
    for (int q = 0; q < block; ++q)
      batch.entries[batch.entry_at(0, 0, 0, p, q)] = q < 3 ? corner.at(p).at(q) : 0;
  }
  check_solution(batch, reference_solution(batch));
}

TEST_CASE("Growth that leaves no trace is reported", "[ranks][structures]") {
  // B is tiny, and A and C shift the components round.
  const int block = GENERATE(2, 3, 6);
  std::vector<double> entries(Index{3} * block * block);
  for (int p = 0; p < block; ++p) {
    double* const row = &entries[Index{3} * block * p];
    row[(p + 1) % block] = row[2 * block + (p + 1) % block] = 1;
    row[block + p] = 1e-20;
  }
  const BandBatch batch = line_of_blocks(2, block, entries, Values(Index{2} * block, 1.0));
  for (const Trial& trial : trials_of(batch)) {
    CAPTURE(block, trial);
    CHECK_THAT(run(trial, batch).status.message(), ContainsSubstring("is unreliable"));
  }
}

TEST_CASE("A pinned row of five diagonals is exactly zero", "[ranks][structures]") {
  BandBatch batch = random_band_batch(8, Index{2} * rank_count(), 0, {}, GENERATE(false, true));
  batch.pinned.assign(8, true);
  batch = scaled(batch, [](Index, Index) { return 8; }, unscaled);
  for (const Trial& trial : trials_of(batch)) {
    const Values x = run(trial, batch).x;
    for (Index line = 0; line < batch.lines; ++line) CHECK(x[batch.at(line, 0, 0)] == 0.0);
  }
}

TEST_CASE("Long, pinned biharmonic lines raise no alarm", "[ranks][structures]") {
  BandBatch batch = random_band_batch(1, 4096, 0, {}, true);
  batch.set_rows({1, -4, 6, -4, 1});
  batch.pinned = {true};
  for (const Trial& trial : all_kernel_trials(batch)) check_solves(trial, batch);
}

}  // namespace test::scales
