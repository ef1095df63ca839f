#include "Batch.hpp"

#include "Zgbsv.hpp"

#include <algorithm>
#include <limits>
#include <random>
#include <stdexcept>

namespace test {
namespace {

struct Equation {
  Wide a, b, c, d;
};

/// A row as the interface defines it.
Equation equation(const Batch& batch, Index line, Index row) {
  const bool is_ragged = !batch.begin.empty();
  const Index first = is_ragged ? batch.begin[line] : 0;
  const Index last = (is_ragged ? batch.end[line] : batch.rows) - 1;
  const bool is_pinned =
      row == (batch.pins_last ? last : first) && !batch.pinned.empty() && batch.pinned[line];
  if (is_pinned || !batch.is_solved(line, row)) return {0, 1, 0, 0};
  const auto cell = [&](Index offset) {
    return batch.at(line, (row + offset + batch.rows) % batch.rows);
  };
  const bool wraps = batch.cyclic && !is_ragged;
  const Wide lower = batch.transposed ? batch.c[cell(-1)] : batch.a[cell(0)];
  const Wide upper = batch.transposed ? batch.a[cell(1)] : batch.c[cell(0)];
  const Wide a = wraps || row > first ? lower : 0;
  const Wide b = batch.b[cell(0)] + (batch.shifts.empty() ? 0 : batch.shifts[line]);
  const Wide c = wraps || row < last ? upper : 0;
  if (batch.diffusion) return {-a, b + a + c, -c, batch.d[cell(0)]};
  return {a, b, c, batch.d[cell(0)]};
}

/// An error of 0 is none, whatever it is compared with.
double relative(double error, double size) { return error == 0 ? 0 : error / size; }

}  // namespace

double Scalars::epsilon() const {
  return single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
}

Wide Scalars::rounded(Wide value) const {
  if (!single) return value;
  // Otherwise GCC 12's vectoriser drops the rounding of a pair.
  const volatile auto real = static_cast<float>(value.real());
  const volatile auto imaginary = static_cast<float>(value.imag());
  return {real, imaginary};
}

void Batch::set_matrix(Wide lower, Wide diagonal, Wide upper) {
  std::ranges::fill(a, scalars.rounded(lower));
  std::ranges::fill(b, scalars.rounded(diagonal));
  std::ranges::fill(c, scalars.rounded(upper));
}

void Batch::round() {
  for (Values* values : {&a, &b, &c, &d, &shifts}) {
    for (Wide& value : *values) value = scalars.rounded(value);
  }
}

Batch random_batch(Index lines, Index rows, Scalars scalars, bool cyclic, std::uint64_t seed) {
  scalars.single = scalars.single && has_float;
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  const auto draw = [&](bool complex) {
    const double real = uniform(random);
    return Wide(real, complex ? uniform(random) : 0);
  };
  Batch batch{lines, rows, cyclic, scalars, {}, {}, {}, {}, {}, {}};
  for (Index cell = 0; cell < lines * rows; ++cell) {
    batch.a.push_back(draw(scalars.complex_matrix));
    batch.c.push_back(draw(scalars.complex_matrix));
    const double centre = std::copysign(scalars.complex_matrix ? 5 : 3.5, uniform(random));
    batch.b.push_back(centre + draw(scalars.complex_matrix));
    batch.d.push_back(draw(scalars.complex_field));
  }
  batch.round();
  return batch;
}

void make_ragged(Batch& batch, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto rows = static_cast<int>(batch.rows);
  for (Index line = 0; line < batch.lines; ++line) {
    const auto one = static_cast<int>(random() % (rows + 1));
    const auto other = random() % 8 == 0 ? one : static_cast<int>(random() % (rows + 1));
    batch.begin.push_back(random() % 3 == 0 ? 0 : std::min(one, other));
    batch.end.push_back(random() % 4 == 0 ? rows : std::max(one, other));
  }
}

Values reference_solution(const Batch& batch) {
  // Taking rows from both ends in turn makes a cyclic line a band of half-width 2.
  const auto n = static_cast<int>(batch.rows);
  const auto place = [n](Index row) { return std::min(2 * row, 2 * (n - row) - 1); };
  const int half_width = 2;
  const int band_rows = 3 * half_width + 1;
  const int columns = 1;
  Values x(batch.d.size());
  for (Index line = 0; line < batch.lines && n > 0; ++line) {
    Values band(Index{band_rows} * n);
    Values rhs(n);
    for (Index row = 0; row < n; ++row) {
      const auto add = [&](Index column, Wide value) {
        const Index j = place((column + n) % n);
        band[j * band_rows + Index{2} * half_width + place(row) - j] += value;
      };
      const Equation terms = equation(batch, line, row);
      add(row - 1, terms.a);
      add(row, terms.b);
      add(row + 1, terms.c);
      rhs[place(row)] = terms.d;
    }
    std::vector<int> pivots(n);
    int info = 0;
    zgbsv_(&n, &half_width, &half_width, &columns, band.data(), &band_rows, pivots.data(),
           rhs.data(), &n, &info);
    if (info != 0) throw std::logic_error("the test's matrix is singular");
    for (Index row = 0; row < n; ++row) x[batch.at(line, row)] = rhs[place(row)];
  }
  return x;
}

double residual(const Batch& batch, const Values& x, Index line) {
  const auto at = [&](Index row) { return x[batch.at(line, (row + batch.rows) % batch.rows)]; };
  double defect = 0;
  double norm = 0;
  double size = 0;
  for (Index row = 0; row < batch.rows; ++row) {
    const auto [a, b, c, d] = equation(batch, line, row);
    defect = worse(defect, std::abs(d - a * at(row - 1) - b * at(row) - c * at(row + 1)));
    norm = std::max(norm, std::abs(a) + std::abs(b) + std::abs(c));
    size = std::max(size, std::abs(at(row)));
  }
  return worse(0, relative(defect, norm * size * batch.scalars.epsilon()));
}

double residual(const Batch& batch, const Values& x) {
  double worst = 0;
  for (Index line = 0; line < batch.lines; ++line)
    worst = std::max(worst, residual(batch, x, line));
  return worst;
}

double relative_error(const Batch& batch, const Values& x, const Values& expected) {
  double worst = 0;
  for (Index line = 0; line < batch.lines; ++line) {
    double error = 0;
    double size = 0;
    for (Index cell = batch.at(line, 0); cell < batch.at(line + 1, 0); ++cell) {
      error = worse(error, std::abs(x[cell] - expected[cell]));
      size = std::max(size, std::abs(expected[cell]));
    }
    worst = worse(worst, relative(error, size));
  }
  return worst;
}

}  // namespace test
