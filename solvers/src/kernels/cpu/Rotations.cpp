#include "kernels/cpu/Rotations.hpp"

#include <PascalTDMA/detail/algebra/Tableau.hpp>
#include <PascalTDMA/detail/input/SolvedLine.hpp>
#include <PascalTDMA/detail/kernels/RowTable.hpp>

#include <array>
#include <cfenv>
#include <cmath>
#include <limits>

namespace PascalTDMA::detail {
namespace {

/// Merges the runs as a sweep would.
template <class Coef>
bool are_factors_safe(const Table& table, bool cyclic) {
  const RunSummary<Coef>* const runs = RowTable<Coef>(table).summaries;
  Segment<Coef, Coef> line = runs[0].segment;
  Growth<RealOf<Coef>> growth;
  for (Index run = 0; run < table.layout.runs; ++run) {
    if (!runs[run].growth.is_reliable()) return false;
    if (run > 0) merge(line, runs[run].segment, growth);
  }
  close_line(line, cyclic, growth);
  return growth.is_reliable();
}

template <class T>
class Rotator {
  using Wide = Widened<T>;

 public:
  explicit Rotator(const LineSystem& system) : line_(system, 0), rows_(system.rows()) {}

  /// Returns whether the steps can be used.
  bool fill(RotationStep<T>* steps) {
    // The columns of a Tableau are x(k), x(k+1), x(k+2), x(n-1), x(0) and the right-hand side.
    Tableau<Wide, 2, 1> tableau = blank<1>();
    steps[0] = {};
    steps[0].a[0] = T(-1);
    steps[0].by[1][0] = read(tableau, 0, 0, {3, 4, 0});
    steps[0].scale = read(tableau, 1, 1, {4, 0, 1});
    steps[0].by[2][2] = T(1);
    for (Index k = 1; k + 1 < rows_; ++k) {
      steps[k].scale = read(tableau, k + 1, 2, {0, 1, 2});
      rotate(tableau, 3, steps[k]);
      steps[k].c[0] = in_pivot_row(tableau, 1);
      steps[k].c[1] = in_pivot_row(tableau, 2);
      steps[k].a[0] = in_pivot_row(tableau, 4);
      steps[k].a[1] = in_pivot_row(tableau, 3);
      tableau.advance();
    }
    close(tableau, steps[rows_ - 1]);
    return is_usable_;
  }

 private:
  template <int M>
  static Tableau<Wide, 2, M> blank() {
    Wide zeros[piece_words(2)] = {};
    Tableau<Wide, 2, M> tableau(2, M, {});
    tableau.load({zeros, 1});
    return tableau;
  }

  /// Makes a row that equation of the Tableau. Returns its scale.
  T read(Tableau<Wide, 2, 1>& tableau, Index row, int equation, std::array<int, 3> columns) {
    std::uint32_t largest = 0;
    for (int k = 0; k < 3; ++k) {
      const Wide entry = tableau.at(equation, columns[k]) = line_.entry<Wide>(row, k - 1, 0, 0);
      largest = std::max(largest, size_bits(entry));
    }
    is_usable_ = is_usable_ && largest < infinite_size<double>;
    const auto scale = equilibrating_scale<double>(largest);
    for (const int column : columns) {
      Wide& size = tableau.at(tableau.sizes(), column);
      size = larger(magnitude(tableau.at(equation, column) *= scale), magnitude(size));
    }
    return rounded(scale);
  }

  /// Eliminates, and notes what becomes of each unit right-hand side.
  template <int M>
  void rotate(Tableau<Wide, 2, M>& tableau, int equations, RotationStep<T>& step) {
    // Whatever is nearly singular is left to the stable solver.
    const Tolerances tolerances{std::sqrt(std::numeric_limits<RealOf<T>>::epsilon()), 0, 0};
    const Tableau<Wide, 2, M> given = tableau;
    for (int unit = 0; unit < equations && is_usable_; ++unit) {
      tableau = given;
      for (int row = 0; row < equations; ++row) tableau.at(row, given.rhs()) = row == unit ? 1 : 0;
      is_usable_ = tableau.eliminate(equations, tolerances) == Solvability::regular;
      for (int row = 0; row < equations; ++row)
        step.by[row][unit] =
            rounded((row < M ? tableau.at(row, row) : Wide(1)) * tableau.at(row, given.rhs()));
    }
  }

  void close(Tableau<Wide, 2, 1>& tableau, RotationStep<T>& step) {
    Wide piece[piece_words(2)];
    tableau.store({piece, 1});
    Tableau<Wide, 2, 2> line(2, 2, {});
    line.load({piece, 1});
    line.wrap_round();
    step = {};
    step.c[1] = T(-1);
    rotate(line, 2, step);
    step.by[2][2] = in_pivot_row(line, 1);
  }

  template <int M>
  T in_pivot_row(Tableau<Wide, 2, M>& tableau, int column) {
    return rounded(tableau.at(0, 0) * tableau.at(0, column));
  }

  T rounded(const Wide& value) {
    const T own = without_subnormals(convert<T>(value));
    is_usable_ = is_usable_ && is_finite(own);
    return own;
  }

  SolvedLine<> line_;
  Index rows_;
  bool is_usable_ = true;
};

}  // namespace

void rotate_if_unsafe(Table& table, const LineSystem& system, const SystemType& type) {
  if (system.matrix.has_pins()) return;
  std::fenv_t callers;
  std::feholdexcept(&callers);
  with_arithmetic(type, [&]<class Coef, class Value>() {
    if (are_factors_safe<Coef>(table, !system.matrix.ends.is_open)) return;
    if (Rotator<Value>(system).fill(reinterpret_cast<RotationStep<Value>*>(table.rotations)))
      table.kind = MatrixKind::rotated;
  });
  std::fesetenv(&callers);
}

}  // namespace PascalTDMA::detail
