#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/input/Diagonals.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A line's largest |rhs - A x|, |a| + |b| + |c| and |x|. A pinned row has no scale of its own, so
/// its |x| is kept apart.
struct Maxima {
  double defect, matrix, solution, pinned;
};

/// This rank's rows of a problem and of its solution.
template <class Matrix, class Value>
class SolvedRows {
 public:
  SolvedRows(const Matrix& matrix, const Stored<Value>& rhs, const Stored<Value>& x,
             const Traversal& traversal)
      : matrix_(matrix),
        rhs_(rhs),
        x_(x),
        line_number_(traversal.map(traversal.shape().line_number_strides())),
        lines_(traversal.shape().lines()),
        length_(traversal.shape().rows()),
        rows_are_fastest_(traversal.rows_are_fastest()) {}

  /// Writes each line's first and last unknown to [side][line number].
  template <class Exec>
  void copy_edges(const Exec& exec, Value* edges) const {
    Kokkos::parallel_for("PascalTDMA::copy edges", light_range(exec, lines_),
                         CopyEdges{*this, edges});
  }

  /// Raises `maxima`, [line number], to those of these rows. `facing` holds the neighbours' edges.
  template <class Exec>
  void measure(const Exec& exec, const Neighbours& neighbours, const Value* facing,
               Maxima* maxima) const {
    Kokkos::parallel_for("PascalTDMA::residual",
                         light_range(exec, lines_ * divide_up(length_, piece_rows)),
                         Measure{*this, neighbours.before ? facing : nullptr,
                                 neighbours.after ? facing + lines_ : nullptr, maxima});
  }

  // Public, as nvcc requires of kernels.
  struct CopyEdges;
  struct Measure;

 private:
  /// So that rounding here adds nothing to the residual of a float.
  using Wide = Widened<Value>;
  static constexpr int run_rows = 4;
  static constexpr int piece_rows = 32;

  KOKKOS_FUNCTION void measure_piece(Index item, const Value* before, const Value* after,
                                     Maxima* maxima) const {
    const Index pieces = divide_up(length_, piece_rows);
    const Index line = rows_are_fastest_ ? item / pieces : item % lines_;
    const Index first = (rows_are_fastest_ ? item % pieces : item / lines_) * piece_rows;
    Maxima own{};
    for (Index row = first; row < first + piece_rows && row < length_; row += run_rows) {
      measure_run(line, row, before, after, own);
    }
    Maxima& all = maxima[line_number_(line)];
    Kokkos::atomic_max(&all.defect, own.defect);
    Kokkos::atomic_max(&all.matrix, own.matrix);
    Kokkos::atomic_max(&all.solution, own.solution);
    if (first == 0) all.pinned = own.pinned;
  }

  KOKKOS_FUNCTION void measure_run(Index line, Index first, const Value* before, const Value* after,
                                   Maxima& maxima) const {
    const Run run{first, static_cast<int>(Kokkos::min(Index{run_rows}, length_ - first))};
    Row<Wide, Wide> rows[run_rows] = {};
    matrix_.load_matrix(line, run, rows);
    rhs_.template read<run_rows>(line, run, [&](int k, const Value& d) { rows[k].d = d; });
    matrix_.adjust(line, first, rows);
    const auto unknown = [&](Index row) {
      if (row >= 0 && row < length_) return convert<Wide>(x_.at(line, row));
      const Value* const outside = row < 0 ? before : after;
      return outside == nullptr ? Wide(0) : convert<Wide>(outside[line_number_(line)]);
    };
    for (int k = 0; k < run.count; ++k) {
      const Index row = first + k;
      const Wide a = rows[k].a;
      const Wide b = rows[k].b;
      const Wide c = row + 1 < length_ || after != nullptr ? rows[k].c : Wide(0);
      const double defect =
          Kokkos::abs(rows[k].d - a * unknown(row - 1) - b * unknown(row) - c * unknown(row + 1));
      constexpr double infinity = Kokkos::Experimental::infinity_v<double>;
      maxima.solution = larger(Kokkos::abs(unknown(row)), maxima.solution);
      if (!Kokkos::isfinite(defect)) {
        maxima.defect = infinity;
      } else if (matrix_.is_pinned_row(line, row)) {
        maxima.pinned = defect;
      } else {
        maxima.defect = larger(defect, maxima.defect);
        maxima.matrix = larger(Kokkos::abs(a) + Kokkos::abs(b) + Kokkos::abs(c), maxima.matrix);
      }
    }
  }

  Matrix matrix_;
  Stored<Value> rhs_;
  Stored<Value> x_;
  LineMap line_number_;
  Index lines_, length_;
  bool rows_are_fastest_;
};

template <class Matrix, class Value>
struct SolvedRows<Matrix, Value>::CopyEdges {
  KOKKOS_FUNCTION void operator()(Index line) const {
    const Index number = rows.line_number_(line);
    edges[number] = rows.x_.at(line, 0);
    edges[rows.lines_ + number] = rows.x_.at(line, rows.length_ - 1);
  }

  SolvedRows rows;
  Value* edges;
};

template <class Matrix, class Value>
struct SolvedRows<Matrix, Value>::Measure {
  KOKKOS_FUNCTION void operator()(Index item) const {
    rows.measure_piece(item, before, after, maxima);
  }

  SolvedRows rows;
  const Value* before;
  const Value* after;
  Maxima* maxima;
};

}  // namespace PascalTDMA::detail
