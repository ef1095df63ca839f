// Type 1 is diagonal. Types 2 to 6 have singular values that fall geometrically, to a condition
// number of 2, or sqrt(0.1 / eps) in type 3 and 0.1 / eps in type 4. Types 7 to 12 have random
// entries. Types 8 to 10 have columns of zeros. Types 5 and 11 are scaled to near underflow, and 6
// and 12 to near overflow.

#include "LapackTypes.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <random>
#include <stdexcept>

// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
extern "C" void dsytd2_(const char* triangle, const int* n, double* a, const int* lda,
                        double* diagonal, double* beside, double* reflectors, int* info,
                        std::size_t triangle_length);

namespace test {
namespace {

class LineMaker {
 public:
  LineMaker(Batch& batch, Index line, bool definite)
      : batch_(batch),
        first_(batch.at(line, 0)),
        n_(static_cast<int>(batch.rows)),
        definite_(definite),
        random_(line) {}

  void make(int type) {
    const double eps = batch_.scalars.epsilon();
    if (type <= 6) {
      const std::array conditions{2.0, 2.0, std::sqrt(0.1 / eps), 0.1 / eps, 2.0, 2.0};
      with_condition(conditions.at(type - 1), type == 1);
    } else {
      with_random_entries();
    }
    if (type == 8) clear_columns(0, 1);
    if (type == 9) clear_columns(n_ - 1, n_);
    if (type == 10) clear_columns(n_ / 2, definite_ ? n_ / 2 + 1 : n_);
    const double least = batch_.scalars.single ? std::numeric_limits<float>::min()
                                               : std::numeric_limits<double>::min();
    const double small = least / eps / 4;
    if (type == 5 || type == 11) scale(small);
    if (type == 6 || type == 12) scale(1 / small);
  }

 private:
  double draw() { return std::uniform_real_distribution<double>(-1, 1)(random_); }

  /// Reflects a diagonal matrix in a random plane, and makes that tridiagonal.
  void with_condition(double condition, bool stays_diagonal) {
    std::vector<double> values(n_);
    std::vector<double> normal(n_);
    double length = 0;
    double mean = 0;
    for (int i = 0; i < n_; ++i) {
      values[i] = std::copysign(std::pow(condition, -i / (n_ - 1.0)), definite_ ? 1 : draw());
      normal[i] = draw();
      length += normal[i] * normal[i];
      mean += values[i] * normal[i] * normal[i];
    }
    std::vector<double> dense;
    for (int j = 0; j < n_; ++j) {
      for (int i = 0; i < n_; ++i) {
        const double plane = stays_diagonal ? 0 : 2 * normal[i] * normal[j] / length;
        dense.push_back((i == j ? values[i] : 0) +
                        plane * (2 * mean / length - values[i] - values[j]));
      }
    }
    std::vector<double> beside(n_);
    int info = 0;
    dsytd2_("L", &n_, dense.data(), &n_, values.data(), beside.data(), normal.data(), &info, 1);
    if (info != 0) throw std::logic_error("dsytd2 refused its arguments");
    for (int i = 0; i < n_; ++i) {
      const double sign = definite_ ? 1 : std::copysign(1, draw());
      set(i, i == 0 ? 0 : sign * beside[i - 1], sign * values[i], sign * beside[i]);
    }
  }

  void with_random_entries() {
    double before = 0;
    for (int i = 0; i < n_; ++i) {
      const double a = definite_ || i == 0 ? before : draw();
      const double b = draw();
      const double c = before = i + 1 < n_ ? draw() : 0;
      set(i, a, definite_ ? std::abs(a) + std::abs(b) + std::abs(c) : b, c);
    }
  }

  void set(int row, double a, double b, double c) {
    batch_.a[first_ + row] = a;
    batch_.b[first_ + row] = b;
    batch_.c[first_ + row] = c;
  }

  void clear_columns(int begin, int end) {
    for (int j = begin; j < end; ++j) {
      if (definite_) set(j, 0, 0, 0);
      batch_.b[first_ + j] = 0;
      if (j > 0) batch_.c[first_ + j - 1] = 0;
      if (j + 1 < n_) batch_.a[first_ + j + 1] = 0;
    }
  }

  void scale(double factor) {
    for (Values* values : {&batch_.a, &batch_.b, &batch_.c}) {
      for (int i = 0; i < n_; ++i) (*values)[first_ + i] *= factor;
    }
  }

  Batch& batch_;
  Index first_;
  int n_;
  bool definite_;
  std::mt19937_64 random_;
};

}  // namespace

Batch lapack_batch(int type, bool definite, Index lines, Index rows, Scalars scalars) {
  Batch batch = random_batch(lines, rows, scalars, false, type);
  const Values x = batch.d;
  for (Index line = 0; line < lines; ++line) {
    LineMaker(batch, line, definite).make(type);
    for (Index row = 0, cell = batch.at(line, 0); row < rows; ++row, ++cell) {
      batch.d[cell] = batch.b[cell] * x[cell] + (row > 0 ? batch.a[cell] * x[cell - 1] : 0) +
                      (row + 1 < rows ? batch.c[cell] * x[cell + 1] : 0);
    }
  }
  batch.round();
  return batch;
}

}  // namespace test
