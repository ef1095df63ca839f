#include "BandBatch.hpp"

#include "Zgbsv.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace test {
namespace {

bool is_pinned_row(const BandBatch& batch, Index line, Index row) {
  return !batch.pinned.empty() && batch.pinned[line] &&
         row == (batch.pins_last ? batch.rows - 1 : 0);
}

/// Calls visit(the row of an unknown, its component, its coefficient), and returns the rhs.
template <class Visit>
Wide for_each_term(const BandBatch& batch, Index line, Index row, int p, const Visit& visit) {
  if (is_pinned_row(batch, line, row)) {
    visit(row, p, Wide(1));
    return 0;
  }
  for (int offset = -batch.reach(); offset <= batch.reach(); ++offset) {
    for (int q = 0; q < batch.components() && !batch.ignores(row, offset); ++q) {
      const Wide shift = offset == 0 && !batch.shifts.empty() ? batch.shifts[line] : 0;
      visit((row + offset + 2 * batch.rows) % batch.rows, q,
            batch.entries[batch.entry_at(line, row, offset, p, q)] + shift);
    }
  }
  return batch.d[batch.at(line, row, p)];
}

template <class Visit>
void for_each_equation(const BandBatch& batch, const Visit& visit) {
  for (Index row = 0; row < batch.rows; ++row) {
    for (int p = 0; p < batch.components(); ++p) visit(row, p);
  }
}

}  // namespace

void BandBatch::set_rows(const std::vector<double>& five) {
  for (std::size_t k = 0; k < entries.size(); ++k) entries[k] = scalars.rounded(five[k % 5]);
}

void BandBatch::share_matrix() {
  for (std::size_t k = 0; k < entries.size(); ++k)
    entries[k] = entries[k % (entries.size() / lines)];
}

void BandBatch::set_rough_solution() {
  const Values x = d;
  for (Index line = 0; line < lines; ++line) {
    for_each_equation(*this, [&](Index row, int p) {
      Wide sum = 0;
      for_each_term(*this, line, row, p, [&](Index at_row, int q, Wide entry) {
        sum += entry * x[at(line, at_row, q)];
      });
      d[at(line, row, p)] = scalars.rounded(sum);
    });
  }
}

BandBatch random_band_batch(Index lines, Index rows, int block, Scalars scalars, bool cyclic,
                            std::uint64_t seed) {
  scalars.single = scalars.single && has_float;
  BandBatch batch{lines, rows, block, cyclic, scalars};
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> part(-1, 1);
  const auto draw = [&](bool complex) { return Wide{part(random), complex ? part(random) : 0}; };
  const int m = batch.components();
  const int terms = (2 * batch.reach() + 1) * m;
  batch.d.resize(lines * rows * m);
  batch.entries.resize(batch.d.size() * terms);
  for (Wide& rhs : batch.d) rhs = scalars.rounded(draw(scalars.complex_field));
  for (Wide& entry : batch.entries) entry = scalars.rounded(draw(scalars.complex_matrix));
  for (Index line = 0; line < lines; ++line) {
    for_each_equation(batch, [&](Index row, int p) {
      const auto largest = static_cast<int>((p + line + row) % m);
      if (largest != p) batch.entries[batch.entry_at(line, row, 0, p, p)] = 0;
      Wide& entry = batch.entries[batch.entry_at(line, row, 0, p, largest)];
      entry = scalars.rounded(entry + (scalars.complex_matrix ? 1.5 : 1.05) * terms);
    });
  }
  return batch;
}

Values reference_solution(const BandBatch& batch) {
  const int m = batch.components();
  const auto size = static_cast<int>(batch.rows * m);
  const int width = (2 * batch.reach() + 1) * m;
  const int height = 3 * width + 1;
  // Rows from both ends in turn bring a cyclic line's corners into the band.
  const auto place = [&](Index row, int p) {
    return std::min(2 * row, 2 * (batch.rows - row) - 1) * m + p;
  };
  Values x(batch.d.size());
  for (Index line = 0; line < batch.lines && size > 0; ++line) {
    Values band(static_cast<std::size_t>(size) * height);
    Values rhs(size);
    for_each_equation(batch, [&](Index row, int p) {
      rhs[place(row, p)] = for_each_term(batch, line, row, p, [&](Index other, int q, Wide entry) {
        band[place(other, q) * (height - 1) + Index{2} * width + place(row, p)] += entry;
      });
    });
    std::vector<int> swaps(size);
    const int one = 1;
    int info = 0;
    zgbsv_(&size, &width, &width, &one, band.data(), &height, swaps.data(), rhs.data(), &size,
           &info);
    for_each_equation(batch,
                      [&](Index row, int p) { x[batch.at(line, row, p)] = rhs[place(row, p)]; });
  }
  return x;
}

double residual(const BandBatch& batch, const Values& x) {
  using Long = std::complex<long double>;
  double worst = 0;
  for (Index line = 0; line < batch.lines; ++line) {
    double defect = 0;
    double pinned = 0;  // such a row has no scale of its own
    double matrix = 0;
    double solution = 0;
    for_each_equation(batch, [&](Index row, int p) {
      Long product = 0;
      double sum = 0;
      const Long rhs = for_each_term(batch, line, row, p, [&](Index other, int q, Wide entry) {
        product += Long(entry) * Long(x[batch.at(line, other, q)]);
        sum += std::abs(entry);
      });
      const double own = std::abs(Wide(rhs - product));
      if (!std::isfinite(own)) worst = HUGE_VAL;
      if (is_pinned_row(batch, line, row)) {
        pinned = std::max(pinned, own);
      } else {
        defect = std::max(defect, own);
        matrix = std::max(matrix, sum);
      }
      solution = std::max(solution, std::abs(x[batch.at(line, row, p)]));
    });
    const double scaled = std::max(defect > 0 ? defect / matrix : 0, pinned);
    if (scaled > 0) worst = std::max(worst, scaled / (batch.scalars.epsilon() * solution));
  }
  return worst;
}

}  // namespace test
