// Accuracy cell by cell, where the norm of the error would hide a fault.

#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace test::cells_tests {
namespace {

/// Gaussian elimination in the natural order, in long double. On an M-matrix with a right-hand side
/// that is not negative, it is right in every cell.
Values thomas(const Batch& batch) {
  using Long = long double;
  const Index last = batch.rows - 1;
  Values x(batch.d.size());
  for (Index line = 0; line < batch.lines; ++line) {
    const auto entry = [&](const Values& array, Index row) -> Long {
      return array[batch.at(line, row)].real();
    };
    // x(i) = d(i) - c(i) x(i+1) - e(i) x(last)
    std::vector<Long> c(batch.rows);
    std::vector<Long> d(batch.rows);
    std::vector<Long> e(batch.rows);
    for (Index row = 0; row < last; ++row) {
      const Long a = entry(batch.a, row);
      const Long pivot = entry(batch.b, row) - (row > 0 ? a * c[row - 1] : 0);
      c[row] = entry(batch.c, row) / pivot;
      d[row] = (entry(batch.d, row) - (row > 0 ? a * d[row - 1] : 0)) / pivot;
      const Long corner = batch.cyclic ? a : 0;
      e[row] = (row > 0 ? -a * e[row - 1] : corner) / pivot;
    }
    e[last] = -1;
    for (Index row = last - 1; row >= 0; --row) {
      d[row] -= c[row] * d[row + 1];
      e[row] -= c[row] * e[row + 1];
    }
    const Long a = entry(batch.a, last);
    const Long wrapped = batch.cyclic ? entry(batch.c, last) : 0;
    const Long end = (entry(batch.d, last) - a * d[last - 1] - wrapped * d[0]) /
                     (entry(batch.b, last) - a * e[last - 1] - wrapped * e[0]);
    for (Index row = 0; row <= last; ++row)
      x[batch.at(line, row)] = static_cast<double>(d[row] - e[row] * end);
  }
  return x;
}

/// The largest error of a cell, relative to itself, among those above `smallest`.
double cell_error(const Values& x, const Values& expected, double smallest) {
  double worst = 0;
  for (std::size_t cell = 0; cell < x.size(); ++cell) {
    const double error =
        std::abs(x[cell] - expected[cell]) / std::max(std::abs(expected[cell]), smallest);
    worst = worse(worst, error);
  }
  return worst;
}

Batch point_sources(Index lines, Index rows, bool single, bool cyclic) {
  Batch batch = random_batch(lines, rows, {.single = single}, cyclic);
  batch.set_matrix(-1, 4, -1);
  std::ranges::fill(batch.d, 0);
  for (Index line = 0; line < lines; ++line) batch.d[batch.at(line, line * 131 % rows)] = 1;
  return batch;
}

TEST_CASE("The tails of a point source are right down to underflow", "[ranks][long]") {
  for (const bool single : {false, true}) {
    for (const bool cyclic : {false, true}) {
      for (const Index rows : {300, 4700}) {
        const Batch batch = point_sources(17, rows, single, cyclic);
        const Values expected = thomas(batch);
        for (Trial trial : all_kernel_trials(batch)) {
          // The same in all lines, so that factors are a table.
          if (trial.factored) trial.broadcast.fill(1);
          CAPTURE(trial, rows, single, cyclic);
          CHECK(cell_error(check_solves(trial, batch).x, expected, single ? 1e-32 : 1e-295) <
                (single ? 1e-4 : 1e-12));
        }
      }
    }
  }
}

/// The matrix becomes R A C, and the right-hand side R d.
void scale(Batch& batch, const auto& of_row, const auto& of_column) {
  for (Index line = 0; line < batch.lines; ++line) {
    for (Index row = 0; row < batch.rows; ++row) {
      const Index cell = batch.at(line, row);
      const auto column = [&](Index offset) {
        return of_column(line, (row + offset + batch.rows) % batch.rows);
      };
      batch.a[cell] *= of_row(line, row) * column(-1);
      batch.b[cell] *= of_row(line, row) * column(0);
      batch.c[cell] *= of_row(line, row) * column(1);
      batch.d[cell] *= of_row(line, row);
    }
  }
  batch.round();
}

TEST_CASE("A small coupling to a large unknown is kept", "[ranks]") {
  Batch batch = point_sources(16, 2048, false, false);
  std::ranges::fill(batch.d, 0);
  const auto start = [](Index line) { return 1000 + 3 * line; };
  for (Index line = 0; line < batch.lines; ++line) batch.d[batch.at(line, start(line) - 50)] = 1;
  const auto falling = [&](Index line, Index row) {
    return std::pow(0.01, std::clamp<Index>(row - start(line), 0, 21));
  };
  scale(batch, falling, falling);
  const Values expected = thomas(batch);
  const std::vector<Trial> trials = all_kernel_trials(batch);

  for (const Trial& trial : trials) {
    CAPTURE(trial);
    // The line underflows at 1e-308 where D is 1, and so at 1e-266 where it is 1e-42.
    CHECK(cell_error(check_solves(trial, batch).x, expected, 1e-220) < 1e-12);
  }
}

double unscaled(Index /*line*/, Index /*row*/) { return 1; }

/// From 1e-8 to 1e8.
double random_scale(Index line, Index row) {
  std::mt19937_64 random(1000 * line + row);
  return std::pow(10.0, std::uniform_real_distribution(-8.0, 8.0)(random));
}

TEST_CASE("Pivoting is blind to the scales of rows", "[ranks]") {
  for (const bool cyclic : {false, true}) {
    for (const bool needs_swaps : {false, true}) {
      Batch batch =
          random_batch(33, 120, {.complex_field = cyclic, .complex_matrix = cyclic}, cyclic);
      for (Index cell = 0; needs_swaps && cell < std::ssize(batch.b); ++cell) {
        std::swap(batch.b[cell], (cell % 2 == 0 ? batch.c : batch.a)[cell]);
      }
      const Values expected = reference_solution(batch);
      scale(batch, random_scale, unscaled);
      for (const Trial& trial : all_kernel_trials(batch)) {
        CAPTURE(trial, cyclic, needs_swaps);
        CHECK(relative_error(batch, check_solves(trial, batch).x, expected) < 1e-12);
      }
    }
  }
}

TEST_CASE("On dominant open lines, pivoting is blind to the scales of the unknowns too",
          "[ranks]") {
  Batch batch = random_batch(33, 120);
  const Values expected = reference_solution(batch);
  scale(batch, unscaled, random_scale);
  for (const Trial& trial : all_kernel_trials(batch)) {
    CAPTURE(trial);
    Values x = check_solves(trial, batch).x;
    for (Index cell = 0; cell < std::ssize(x); ++cell)
      x[cell] *= random_scale(cell / 120, cell % 120);
    CHECK(relative_error(batch, x, expected) < 1e-12);
  }
}

TEST_CASE("Pivoting solves matrices at both ends of the range", "[ranks]") {
  for (const Scalars scalars : {Scalars{}, Scalars{true}, Scalars{false, true, true}}) {
    for (const bool cyclic : {false, true}) {
      Batch batch = random_batch(5, 12, scalars, cyclic);
      // Few bits, so that subnormal entries are exact.
      const Wide phase = scalars.complex_matrix ? Wide(1, 1) : 1;
      batch.set_matrix(phase * 0.5, phase * 0.125, phase * (cyclic ? 0.25 : 0.75));
      for (Index cell = 0; cell < std::ssize(batch.d); ++cell)
        batch.d[cell] = static_cast<double>(cell % 7) / 8;
      const Values expected = reference_solution(batch);
      for (const double size :
           batch.scalars.single ? std::array{0x1p-140, 0x1p127} : std::array{0x1p-1060, 0x1p1023}) {
        Batch extreme = batch;
        scale(extreme, [=](Index, Index) { return size; }, unscaled);
        for (const Trial& trial : all_kernel_trials(batch)) {
          CAPTURE(trial, size, cyclic);
          const Outcome outcome = run(trial, extreme);
          CHECK(outcome.status.message().empty());
          CHECK(relative_error(batch, outcome.x, expected) < 100 * scalars.epsilon());
        }
      }
    }
  }
}

}  // namespace
}  // namespace test::cells_tests
