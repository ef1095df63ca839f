#include "Batch.hpp"

#include <algorithm>
#include <limits>
#include <random>
#include <stdexcept>

// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
extern "C" void zgbsv_(const int* n, const int* kl, const int* ku, const int* nrhs, test::Wide* ab,
                       const int* ldab, int* pivots, test::Wide* b, const int* ldb, int* info);

namespace test {
namespace {

/// The others read x = 0.
bool is_free(const Batch& batch, Index line, Index row) {
  const bool is_ragged = !batch.begin.empty();
  const Index first = is_ragged ? batch.begin[line] : 0;
  const Index last = (is_ragged ? batch.end[line] : batch.rows) - 1;
  const bool is_pinned =
      row == (batch.pins_last ? last : first) && !batch.pinned.empty() && batch.pinned[line];
  return !is_pinned && batch.is_solved(line, row);
}

/// An equation as the interface defines it. Calls visit(the row of an unknown, its component, its
/// coefficient), and returns the right-hand side.
template <class Visit>
Wide for_each_term(const Batch& batch, Index line, Index row, int p, const Visit& visit) {
  if (!is_free(batch, line, row)) {
    visit(row, p, Wide(1));
    return 0;
  }
  const int reach = batch.pattern.reach;
  const auto other = [&](int offset) { return (row + offset + reach * batch.rows) % batch.rows; };
  const auto given = [&](int offset, int q) {
    if (batch.ignores(line, row, offset)) return Wide();
    return batch.transposed ? batch.entry(line, other(offset), -offset, q, p)
                            : batch.entry(line, row, offset, p, q);
  };
  for (int offset = -reach; offset <= reach; ++offset) {
    for (int q = 0; q < batch.components() && !batch.ignores(line, row, offset); ++q) {
      Wide entry = given(offset, q);
      if (offset == 0 && p == q && !batch.shifts.empty()) entry += batch.shifts[line];
      if (batch.diffusion) entry = offset == 0 ? entry + given(-1, 0) + given(1, 0) : -entry;
      visit(other(offset), q, entry);
    }
  }
  return batch.d[batch.at(line, row, p)];
}

template <class Visit>
void for_each_equation(const Batch& batch, const Visit& visit) {
  for (Index row = 0; row < batch.rows; ++row) {
    for (int p = 0; p < batch.components(); ++p) visit(row, p);
  }
}

template <class AnyBatch>
auto& diagonal_of(AnyBatch& batch, int offset) {
  if (std::abs(offset) > 1) return batch.outer[2 * (std::abs(offset) - 2) + (offset > 0 ? 1 : 0)];
  if (offset == 0) return batch.b;
  return offset < 0 ? batch.a : batch.c;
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

std::ostream& operator<<(std::ostream& out, const Pattern& pattern) {
  return out << "reach " << pattern.reach << " block " << pattern.block;
}

Values& Batch::diagonal(int offset) { return diagonal_of(*this, offset); }

Wide& Batch::entry(Index line, Index row, int offset, int p, int q) {
  return diagonal(offset)[at(line, row, p) * components() + q];
}

Wide Batch::entry(Index line, Index row, int offset, int p, int q) const {
  return diagonal_of(*this, offset)[at(line, row, p) * components() + q];
}

void Batch::for_each_entry(const std::function<void(Index, Index, int, int, int, Wide&)>& visit) {
  for (Index line = 0; line < lines; ++line) {
    for_each_equation(*this, [&](Index row, int p) {
      for (int offset = -pattern.reach; offset <= pattern.reach; ++offset) {
        for (int q = 0; q < components(); ++q)
          visit(line, row, offset, p, q, entry(line, row, offset, p, q));
      }
    });
  }
}

void Batch::set_rows(const Values& entries) {
  std::size_t k = 0;
  for_each_entry([&](Index, Index, int, int, int, Wide& own) {
    own = scalars.rounded(entries[k++ % entries.size()]);
  });
}

void Batch::set_rough_solution() {
  const Values x = d;
  for (Index line = 0; line < lines; ++line) {
    for_each_equation(*this, [&](Index row, int p) {
      Wide sum = 0;
      for_each_term(*this, line, row, p,
                    [&](Index other, int q, Wide own) { sum += own * x[at(line, other, q)]; });
      d[at(line, row, p)] = scalars.rounded(sum);
    });
  }
}

void Batch::round() {
  for_each_entry([&](Index, Index, int, int, int, Wide& own) { own = scalars.rounded(own); });
  for (Values* values : {&d, &shifts}) {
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

Batch random_batch(Pattern pattern, Index lines, Index rows, Scalars scalars, bool cyclic,
                   std::uint64_t seed) {
  if (pattern.reach == 1 && pattern.block == 0)
    return random_batch(lines, rows, scalars, cyclic, seed);
  const int m = std::max(pattern.block, 1);
  Batch batch = random_batch(lines, rows * m, scalars, cyclic, seed);
  batch.rows = rows;
  batch.pattern = pattern;
  batch.outer.resize(Index{2} * (pattern.reach - 1));
  for (int offset = -pattern.reach; offset <= pattern.reach; ++offset)
    batch.diagonal(offset).resize(batch.d.size() * m);
  std::mt19937_64 random(~seed);
  std::uniform_real_distribution<double> part(-1, 1);
  const double dominant = (scalars.complex_matrix ? 1.5 : 1.05) * (2 * pattern.reach + 1) * m;
  batch.for_each_entry([&](Index line, Index row, int offset, int p, int q, Wide& entry) {
    entry = {part(random), scalars.complex_matrix ? part(random) : 0};
    // Every third line needs swaps throughout, and another in one row.
    const bool swaps = line % 3 == 1 || (line % 3 == 2 && row == 7 * line % rows);
    if (offset == 0 && q == (p + (swaps ? line + row : 0)) % m) {
      entry += dominant;
    } else if (offset == 0 && q == p) {
      entry = 0;
    }
  });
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
  const int m = batch.components();
  const auto size = static_cast<int>(batch.rows * m);
  const int width = (2 * batch.pattern.reach + 1) * m - 1;
  const int height = 3 * width + 1;
  const int columns = 1;
  // Rows from both ends in turn bring a cyclic line's corners into the band.
  const auto place = [&](Index row, int p) {
    return std::min(2 * row, 2 * (batch.rows - row) - 1) * m + p;
  };
  Values x(batch.d.size());
  for (Index line = 0; line < batch.lines && size > 0; ++line) {
    Values band(Index{size} * height);
    Values rhs(size);
    for_each_equation(batch, [&](Index row, int p) {
      rhs[place(row, p)] = for_each_term(batch, line, row, p, [&](Index other, int q, Wide entry) {
        // Row swaps would leave a rounding error in an unknown that is 0.
        if (other != row && !is_free(batch, line, other)) return;
        band[place(other, q) * (height - 1) + Index{2} * width + place(row, p)] += entry;
      });
    });
    std::vector<int> swaps(size);
    int info = 0;
    zgbsv_(&size, &width, &width, &columns, band.data(), &height, swaps.data(), rhs.data(), &size,
           &info);
    if (info != 0) throw std::logic_error("the test's matrix is singular");
    for_each_equation(batch,
                      [&](Index row, int p) { x[batch.at(line, row, p)] = rhs[place(row, p)]; });
  }
  return x;
}

double residual(const Batch& batch, const Values& x, Index line) {
  using Long = std::complex<long double>;
  double defect = 0;
  double fixed = 0;  // a row that reads x = 0 has no scale of its own
  double norm = 0;
  double size = 0;
  for_each_equation(batch, [&](Index row, int p) {
    Long product = 0;
    double sum = 0;
    const Long rhs = for_each_term(batch, line, row, p, [&](Index other, int q, Wide entry) {
      product += Long(entry) * Long(x[batch.at(line, other, q)]);
      sum += std::abs(entry);
    });
    double& largest = is_free(batch, line, row) ? defect : fixed;
    largest = worse(largest, std::abs(Wide(rhs - product)));
    if (is_free(batch, line, row)) norm = std::max(norm, sum);
    size = std::max(size, std::abs(x[batch.at(line, row, p)]));
  });
  return worse(0, relative(worse(fixed, relative(defect, norm)), size) / batch.scalars.epsilon());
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
