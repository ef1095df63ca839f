#pragma once

// Hager's estimate of a condition number, as in LAPACK's gtcon.
//
// Each row of A is first divided by its |a| + |b| + |c|. Then the norm of A is 1, and the condition
// number is the largest max|z| with A z = s over all s of modulus 1. Starting from any s, the signs
// of the row of the inverse that gave the largest |z| are a better s.

#include <PascalTDMA/Condition.hpp>
#include <PascalTDMA/detail/diagnostics/LineMaxima.hpp>
#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/plan/Dispatch.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <span>
#include <utility>

namespace PascalTDMA::detail {

/// Of a line's solution.
struct LargestCell {
  double size;
  double not_finite;  ///< 0 or 1
};

/// Raises `worst` to the worst of `lines`.
void note_worst(Condition& worst, std::span<const LargestCell> lines, const Shape& shape);

template <class Matrix>
struct ScaleRows {
  using Entry = typename Matrix::Entry;
  using Wide = Widened<Entry>;
  static constexpr int run_length = 4;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    Row<Wide, Wide> rows[run_length];
    read_rows(matrix, line, run, rows);
    // As a row of zeros, which cannot be solved.
    if (matrix.has_bad_bounds(line)) rows[0] = {};
    for (int k = 0; k < run.count; ++k) {
      const auto& [a, b, c, unused] = rows[k];
      const auto power =
          equilibrating_scale<double>(Kokkos::max({size_bits(a), size_bits(b), size_bits(c)}));
      const double sum = Kokkos::abs(power * a) + Kokkos::abs(power * b) + Kokkos::abs(power * c);
      const double scale = sum > 0 ? 1 / sum : 1;
      *lower.at(line, run.first + k) = convert<Entry>(scale * (power * a));
      *diagonal.at(line, run.first + k) = convert<Entry>(scale * (power * b));
      *upper.at(line, run.first + k) = convert<Entry>(scale * (power * c));
    }
  }

  Matrix matrix;
  Lines<Entry> lower, diagonal, upper;
};

enum class ConditionStep {
  start,    ///< z = numbers from -1 to 1 without a pattern, so that no null vector is missed
  measure,  ///< raises each line's LargestCell
  pick,     ///< keeps the signs of a line's largest cells, and clears the others
  signs,    ///< keeps the signs of all cells
};

template <class Scalar>
struct UpdateCells {
  using Real = RealOf<Scalar>;
  static constexpr int run_length = 16;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    LargestCell& largest = maxima[line_number(line)];
    LargestCell own{};
    for (int k = 0; k < run.count; ++k) {
      Scalar& cell = *z.at(line, run.first + k);
      if (step == ConditionStep::start) {
        cell = scattered(first_row + run.first + k);
      } else if (!is_finite(cell)) {
        own.not_finite = 1;
      } else if (step == ConditionStep::measure) {
        own.size = larger(double{magnitude_of(cell)}, own.size);
      } else if (step == ConditionStep::signs || magnitude_of(cell) >= largest.size * (1 - 1e-6)) {
        cell = conjugate_sign(cell);
      } else {
        cell = Scalar(0);
      }
    }
    if (step != ConditionStep::measure) return;
    Kokkos::atomic_max(&largest.size, own.size);
    Kokkos::atomic_max(&largest.not_finite, own.not_finite);
  }

  KOKKOS_FUNCTION static Real magnitude_of(const Scalar& cell) { return Kokkos::abs(cell); }

  KOKKOS_FUNCTION static Scalar scattered(Index row) {
    std::uint64_t bits = static_cast<std::uint64_t>(row + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 32U) * 0xbf58476d1ce4e5b9U;
    return Scalar(static_cast<Real>(bits >> 40U) / Real(1 << 23) - 1);
  }

  KOKKOS_FUNCTION static Scalar conjugate_sign(const Scalar& cell) {
    const Real size = magnitude_of(cell);
    if (size < Kokkos::Experimental::norm_min_v<Real>) return Scalar(1);
    if constexpr (Complex<Scalar>) {
      return Kokkos::conj(cell) / size;
    } else {
      return cell / size;
    }
  }

  ConditionStep step;
  Lines<Scalar> z;
  LineMap line_number;
  Index first_row;
  LargestCell* maxima;
};

/// The scaled matrix and its transpose, and the solves with them.
template <class Scalar, class Exec, class Entry>
class ConditionEstimator {
  using Space = typename Exec::execution_space;
  using Matrix = UniformMatrix<Exec, Entry>;

 public:
  /// Collective.
  explicit ConditionEstimator(PlanState<Exec>& plan)
      : plan_(plan),
        shape_(plan.distribution.shape),
        traversal_(shape_, plan.distribution.strides),
        line_number_(traversal_.map(shape_.line_number_strides())),
        workspace_(plan.exec()),
        entries_(workspace_.take("scaled matrix", 3 * cells() * sizeof(Entry))),
        solution_(workspace_.take("estimator's solution", cells() * sizeof(Scalar))),

        maxima_(plan, workspace_),
        users_faults_(workspace_, plan.distribution),
        users_exchange_(plan.last_exchange) {
    plan.comm.together([&] { workspace_.require_all_taken(); });
    // These solves are not the user's, so `check` must not hear of them.
    std::swap(plan_.faults, users_faults_);
  }

  ConditionEstimator(const ConditionEstimator&) = delete;
  ConditionEstimator& operator=(const ConditionEstimator&) = delete;

  ~ConditionEstimator() {
    std::swap(plan_.faults, users_faults_);
    plan_.last_exchange = users_exchange_;
  }

  /// Collective.
  template <class Given>
  Condition estimate(const Given& given) {
    Condition worst;
    if (shape_.lines() == 0 || plan_.distribution.all_rows == 0) return worst;
    on_cells("PascalTDMA::scale rows",
             ScaleRows<Given>{given, lines_in<Entry>(entries_, 0), lines_in<Entry>(entries_, 1),
                              lines_in<Entry>(entries_, 2)});
    const Matrix matrix{{stored(0), stored(1), stored(2), {}, given.ends}};
    Matrix transposed = matrix;
    transposed.is_transposed = true;
    update(ConditionStep::start);
    for (int improvements = 2;; --improvements) {
      solve(matrix);
      maxima_.clear();
      update(ConditionStep::measure);
      note_worst(worst, maxima_.combine(), shape_);
      if (improvements == 0) return worst;
      maxima_.publish();
      update(ConditionStep::pick);
      solve(transposed);
      update(ConditionStep::signs);
    }
  }

 private:
  Index cells() const { return shape_.lines() * shape_.rows(); }

  template <class T>
  Lines<T> lines_in(const Bytes<typename Space::memory_space>& storage, int which) const {
    const bool along_rows = traversal_.rows_are_fastest();
    return {reinterpret_cast<T*>(storage.data()) + which * cells(),
            {.inner_stride = along_rows ? shape_.rows() : 1},
            along_rows ? 1 : shape_.lines()};
  }

  Stored<Entry> stored(int diagonal) const { return {lines_in<const Entry>(entries_, diagonal)}; }

  template <class Work>
  void on_cells(const char* label, const Work& work) const {
    for_each_run(label, plan_.exec(), shape_.lines(), shape_.rows(), traversal_.rows_are_fastest(),
                 work);
  }

  void update(ConditionStep step) const {
    on_cells("PascalTDMA::estimate condition",
             UpdateCells<Scalar>{step, lines_in<Scalar>(solution_, 0), line_number_,
                                 plan_.distribution.first_row, maxima_.on_device()});
  }

  void solve(const Matrix& matrix) {
    const UniformArray<Exec, Scalar> rhs = Stored<Scalar>{lines_in<const Scalar>(solution_, 0)};
    solve_with_matrix(plan_, matrix, traversal_,
                      fields_of(traversal_, rhs, {lines_in<Scalar>(solution_, 0)}));
  }

  PlanState<Exec>& plan_;
  const Shape& shape_;
  Traversal traversal_;
  LineMap line_number_;
  Workspace<Space> workspace_;
  Bytes<typename Space::memory_space> entries_, solution_;

  LineMaxima<Exec, LargestCell> maxima_;
  FaultLog<Space> users_faults_;
  Exchange users_exchange_;
};

/// Collective. `matrix` is in the plan's own Traversal.
template <class Scalar, class Exec, class Matrix>
Condition worst_condition(PlanState<Exec>& plan, Matrix matrix) {
  const Shape& shape = plan.distribution.shape;
  const LineMap line_number =
      Traversal(shape, plan.distribution.strides).map(shape.line_number_strides());
  plan.faults.require_no_stop(plan.exec(), plan.comm);
  // The ranks' messages have the size of an Entry.
  agree_on(MatrixForm{{}, Complex<typename Matrix::Entry>, plan.adaptors_of(matrix, line_number)},
           shape, plan.comm);
  plan.fetch_neighbours_entries(matrix, line_number);
  return ConditionEstimator<Scalar, Exec, typename Matrix::Entry>(plan).estimate(matrix);
}

}  // namespace PascalTDMA::detail
