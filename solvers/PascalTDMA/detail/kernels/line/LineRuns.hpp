#pragma once

// What team_solve and thread_solve do with the runs of a UserLine. Its length is not known when the
// kernel compiles, so what the way back needs goes to memory that the user provides.

#include <Kokkos_Core.hpp>
#include <PascalTDMA/detail/algebra/Substitution.hpp>

namespace PascalTDMA::detail {

/// For each run of a line, some words of the user's memory. A word holds a Cell, or a real number.
template <class Cell>
struct RunMemory {
  Cell* words;
  Index run_stride, word_stride;

  template <class T = Cell>
  KOKKOS_FORCEINLINE_FUNCTION T& at(int run, int word) const {
    return *reinterpret_cast<T*>(words + run * run_stride + word * word_stride);
  }

  template <class Coef, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void set_pivot(int run, int word,
                                             const PivotRow<Coef, Value>& pivot) const {
    at<Coef>(run, word) = pivot.a;
    at<Coef>(run, word + 1) = pivot.c;
    at(run, word + 2) = without_sum(pivot.d);
  }

  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION PivotRow<Coef, Cell> pivot(int run, int word) const {
    return {at<Coef>(run, word), at<Coef>(run, word + 1), at(run, word + 2)};
  }
};

inline constexpr int words_per_pivot = 3;
/// Those of a RowFactors, and of the Segment of a matrix.
inline constexpr int words_per_factors = 5;
inline constexpr int words_per_matrix = 6;

/// A line cut into runs of Length rows.
template <class Line, int Length>
struct LineRuns {
  const Line& line;
  RunMemory<typename Line::Cell> memory;

  KOKKOS_FUNCTION int count() const { return static_cast<int>(divide_up(line.rows(), Length)); }
  KOKKOS_FUNCTION int rows(int run) const {
    return Kokkos::min(line.rows() - run * Length, Length);
  }

  /// Substitutes back through pivot_of(k), and stores the solution.
  template <class Pivots>
  KOKKOS_FUNCTION void store(int run, int tracer, const Ends<typename Line::Value>& ends,
                             const Pivots& pivot_of, Growth<typename Line::Real>& growth) const {
    auto x = ends.last;
    line.store(run * Length + rows(run) - 1, tracer, x);
    for (int k = rows(run) - 2; k >= 0; --k) {
      x = back_substitute(pivot_of(k), ends.before, x);
      line.store(run * Length + k, tracer, x);
    }
    growth.require_finite(x);
  }
};

/// For one right-hand side. A run keeps the pivot rows of all its rows but the last.
template <class Line, int Length>
struct EliminatedRuns : LineRuns<Line, Length> {
  using Coef = typename Line::Coef;
  using Value = typename Line::Value;

  /// Of a whole run: room for the pivot row of its last unknown.
  static constexpr int spare_word = words_per_pivot * (Length - 1);

  KOKKOS_FUNCTION Segment<Coef, Value> reduce(int run, int /*tracer*/,
                                              Growth<RealOf<Value>>& growth) const {
    const auto row = [&](int k) {
      return this->line.row(run * Length + k, this->line.rhs(run * Length + k, 0));
    };
    Segment<Coef, Value> segment = as_segment(row(0));
    for (int k = 1; k < this->rows(run); ++k) {
      this->memory.set_pivot(run, words_per_pivot * (k - 1), merge(segment, row(k), growth));
    }
    return segment;
  }

  KOKKOS_FUNCTION void finish(int run, int /*tracer*/, const Ends<Value>& ends,
                              Growth<RealOf<Value>>& growth) const {
    this->store(
        run, 0, ends,
        [&](int k) { return this->memory.template pivot<Coef>(run, words_per_pivot * k); }, growth);
  }
};

/// For tracers, of which `lanes` are solved at a time. A run keeps the Segment of its matrix, a
/// spare pivot row, and for each row its factors and one word per lane.
template <class Line, int Length>
struct FactoredRuns : LineRuns<Line, Length> {
  using Coef = typename Line::Coef;
  using Cell = typename Line::Cell;
  using Value = typename Line::Value;
  using MatrixSegment = Segment<Coef, typename Line::template InAlgebra<Coef>>;

  static constexpr int spare_word = words_per_matrix;

  int lanes;

  KOKKOS_FUNCTION void factor(int run, Growth<RealOf<Value>>& growth) const {
    MatrixSegment matrix = as_segment(this->line.row(run * Length, Coef(0)));
    Coef a(0);
    for (int k = 1; k < this->rows(run); ++k) {
      const auto next = this->line.row(run * Length + k, Coef(0));
      set_factors(run, k - 1, factor_row(matrix, a, next, growth));
      a = next.a;
    }
    set_factors(run, this->rows(run) - 1, factor_last_row(a));
    for_each_word(run, matrix, [](Coef& word, const Coef& entry) { word = entry; });
  }

  KOKKOS_FUNCTION Segment<Coef, Value> reduce(int run, int tracer,
                                              Growth<RealOf<Value>>& /*growth*/) const {
    SegmentRhs<Cell> rhs{};
    for (int k = 0; k < this->rows(run); ++k) {
      const ForwardFactors<Coef> factors{coef(run, k, 0), coef(run, k, 1), coef(run, k, 2)};
      substitute_forward(rhs, factors, this->line.rhs(run * Length + k, tracer));
      y(run, k, tracer) = rhs.last;
    }
    MatrixSegment matrix{};
    for_each_word(run, matrix, [](const Coef& word, Coef& entry) { entry = word; });
    return with_rhs(matrix, rhs);
  }

  KOKKOS_FUNCTION void finish(int run, int tracer, const Ends<Value>& ends,
                              Growth<RealOf<Value>>& growth) const {
    const auto pivot_of = [&](int k) {
      return PivotRow<Coef, Cell>{coef(run, k, 3), coef(run, k, 4), y(run, k, tracer)};
    };
    this->store(run, tracer, ends, pivot_of, growth);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int first_word(int k) const {
    return words_per_matrix + words_per_pivot + k * (words_per_factors + lanes);
  }

  KOKKOS_FORCEINLINE_FUNCTION Coef& coef(int run, int k, int word) const {
    return this->memory.template at<Coef>(run, first_word(k) + word);
  }

  KOKKOS_FORCEINLINE_FUNCTION Cell& y(int run, int k, int tracer) const {
    return this->memory.at(run, first_word(k) + words_per_factors + tracer % lanes);
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_factors(int run, int k, const RowFactors<Coef>& row) const {
    const Coef factors[] = {row.forward.inverse, row.forward.a, row.forward.first_c, row.backward.a,
                            row.backward.c};
    int word = 0;
    for (const Coef& factor : factors) coef(run, k, word++) = factor;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_word(int run, MatrixSegment& matrix,
                                                 const Visit& visit) const {
    int word = 0;
    const auto each = [&](auto&... entry) {
      (visit(this->memory.template at<Coef>(run, word++), entry), ...);
    };
    each(matrix.first.a, matrix.first.c, matrix.last.a, matrix.last.c);
    if constexpr (has_sum<Value>) {
      each(matrix.first.d.sum, matrix.last.d.sum);
    } else {
      each(matrix.last.b);
    }
  }
};

/// The words that runs of so many rows keep. Without `lanes` they are EliminatedRuns.
KOKKOS_FUNCTION constexpr Index words_for(Index runs, Index rows, int lanes) {
  if (lanes == 0) return words_per_pivot * rows;
  return (words_per_matrix + words_per_pivot) * runs + (words_per_factors + lanes) * rows;
}

}  // namespace PascalTDMA::detail
