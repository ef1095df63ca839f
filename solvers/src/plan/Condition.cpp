// Hager's estimate of a condition number, as in LAPACK's gtcon.
//
// Each row of A is first divided by the sum of its sizes. Then the norm of A is 1, and the
// condition number is the largest max|z| with A z = s over all s of modulus 1. Starting from any s,
// the signs of the row of the inverse that gave the largest |z| are a better s.

#include "diagnostics/LineMaxima.hpp"
#include "plan/Steps.hpp"

#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/input/SolvedLine.hpp>

#include <limits>

namespace PascalTDMA::detail {
namespace {

/// Of a line's solution.
struct LargestCell {
  double size;
  double not_finite;  ///< 0 or 1
};

template <class Entry>
struct ScaleRows {
  using Wide = Widened<Entry>;
  static constexpr int run_length = 4;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    const SolvedLine<> solved(given, line);
    for (Index row = run.first; row < run.first + run.count; ++row) {
      for (int p = 0; p < given.matrix.block; ++p) scale(solved, line, row, p);
    }
  }

  KOKKOS_FUNCTION void scale(const SolvedLine<>& solved, Index line, Index row, int p) const {
    const auto for_each_entry = [&](const auto& visit) {
      for (int k = 0; k <= 2 * given.matrix.reach; ++k) {
        // A line with bad bounds gets rows of zeros, which cannot be solved.
        for (int q = 0; q < given.matrix.block; ++q)
          visit(solved.has_bad_bounds() ? Wide(0)
                                        : solved.entry<Wide>(row, k - given.matrix.reach, p, q),
                k, q);
      }
    };
    std::uint32_t size = 0;
    for_each_entry(
        [&](const Wide& entry, int, int) { size = Kokkos::max(size, size_bits(entry)); });
    const auto power = equilibrating_scale<double>(size);
    double sum = 0;
    for_each_entry([&](const Wide& entry, int, int) { sum += Kokkos::abs(power * entry); });
    const double factor = sum > 0 ? 1 / sum : 1;
    for_each_entry([&](const Wide& entry, int k, int q) {
      scaled[k].template cell<Entry>(line, row, p, q) = convert<Entry>(factor * (power * entry));
    });
  }

  LineSystem given;
  decltype(MatrixDescription::diagonals) scaled;
};

enum class Update {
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
    for (int k = 0; k < run.count * z.equations; ++k) {
      auto& cell = z.cell<Scalar>(line, run.first + k / z.equations, k % z.equations);
      if (update == Update::start) {
        cell = scattered((first_row + run.first) * z.equations + k);
      } else if (!is_finite(cell)) {
        own.not_finite = 1;
      } else if (update == Update::measure) {
        own.size = Kokkos::max(double{Kokkos::abs(cell)}, own.size);
      } else if (update == Update::signs || Kokkos::abs(cell) >= largest.size * (1 - 1e-6)) {
        cell = conjugate_sign(cell);
      } else {
        cell = Scalar(0);
      }
    }
    if (update != Update::measure) return;
    Kokkos::atomic_max(&largest.size, own.size);
    Kokkos::atomic_max(&largest.not_finite, own.not_finite);
  }

  KOKKOS_FUNCTION static Scalar scattered(Index unknown) {
    std::uint64_t bits = static_cast<std::uint64_t>(unknown + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 32U) * 0xbf58476d1ce4e5b9U;
    return Scalar(static_cast<Real>(bits >> 40U) / Real(1 << 23) - 1);
  }

  KOKKOS_FUNCTION static Scalar conjugate_sign(const Scalar& cell) {
    const Real size = Kokkos::abs(cell);
    if (size < Kokkos::Experimental::norm_min_v<Real>) return Scalar(1);
    if constexpr (Complex<Scalar>) {
      return Kokkos::conj(cell) / size;
    } else {
      return cell / size;
    }
  }

  Update update;
  Operand z;
  LineMap line_number;
  Index first_row;
  LargestCell* maxima;
};

/// The scaled matrix and its transpose, and the solves with them. Every step is collective.
class ConditionEstimator {
 public:
  ConditionEstimator(PlanState& plan, const Call& given)
      : plan_(plan),
        workspace_(plan.exec()),
        scaled_(plan.distribution, given.traversal),
        maxima_(plan, workspace_),
        users_faults_(workspace_, plan.distribution),
        users_exchange_(plan.exchanges.last) {
    const Slabs slabs(given, Reading::any_type, {});
    const Buffer computed = workspace_.take("computed entries", slabs.bytes());
    scaled_.matrix.type = given.matrix.type;
    storage_ = workspace_.take("scaled matrix", Arena::count([&](Arena& arena) { carve(arena); }));
    plan.comm.together([&] { workspace_.require_all_taken(); });
    Arena arena(storage_);
    carve(arena);
    slabs.for_each(plan.exec(), Arena(computed), {0, given.lines}, [&](const Slab& slab) {
      with_scalar(given.matrix.type, [&]<class Entry>() {
        for_each_run("PascalTDMA::scale rows", plan.exec(), slab.lines, given,
                     ScaleRows<Entry>{slab.system, scaled_.matrix.diagonals});
      });
    });
    // These solves are not the user's, so `check` must not hear of them.
    std::swap(plan_.faults, users_faults_);
  }

  ConditionEstimator(const ConditionEstimator&) = delete;
  ConditionEstimator& operator=(const ConditionEstimator&) = delete;

  ~ConditionEstimator() {
    std::swap(plan_.faults, users_faults_);
    plan_.exchanges.last = users_exchange_;
  }

  Condition estimate() {
    Condition worst;
    if (scaled_.lines == 0 || plan_.distribution.all_rows == 0) return worst;
    update(Update::start);
    for (int improvements = 2;; --improvements) {
      solve(false);
      maxima_.clear();
      update(Update::measure);
      note_worst(worst, maxima_.combine());
      if (improvements == 0) return worst;
      maxima_.publish();
      update(Update::pick);
      solve(true);
      update(Update::signs);
    }
  }

 private:
  void carve(Arena& arena) {
    MatrixDescription& matrix = scaled_.matrix;
    const auto room = [&](ScalarType type, int unknowns) {
      const ArrayCopy copy{{0, scaled_.lines}, {0, scaled_.rows()},     scaled_.lines, matrix.block,
                           unknowns,           scaled_.rows_are_fastest};
      return copy.operand(arena.take(copy.cells() * type.bytes()), type);
    };
    for (int k = -matrix.reach; k <= matrix.reach; ++k)
      matrix.diagonal(k) = room(matrix.type, matrix.block);
    scaled_.x.cells = scaled_.rhs = room(plan_.distribution.scalar, 1);
  }

  void update(Update what) const {
    with_scalar(plan_.distribution.scalar, [&]<class Scalar>() {
      for_each_run("PascalTDMA::estimate condition", plan_.exec(), {0, scaled_.lines}, scaled_,
                   UpdateCells<Scalar>{what, scaled_.rhs, scaled_.line_number,
                                       plan_.distribution.first_row, maxima_.on_device()});
    });
  }

  void solve(bool is_transposed) const {
    Call call = scaled_;
    call.matrix.is_transposed = is_transposed;
    plan_.comm.together([&] { plan_.make_room_for(call); });
    solve_call(plan_, call, nullptr);
  }

  void note_worst(Condition& worst, std::span<const LargestCell> lines) const {
    for (Index line = 0; line < std::ssize(lines); ++line) {
      const double estimate = lines[line].not_finite != 0 ? std::numeric_limits<double>::infinity()
                                                          : std::max(lines[line].size, 1.0);
      if (worst.line >= 0 && estimate <= worst.estimate) continue;
      worst.estimate = estimate;
      worst.line = line;
    }
    worst.where = plan_.distribution.shape.describe_line(worst.line);
  }

  PlanState& plan_;
  Workspace workspace_;
  Call scaled_;
  Buffer storage_;
  LineMaxima<LargestCell> maxima_;
  FaultLog users_faults_;
  Exchange users_exchange_;
};

}  // namespace

Condition run_condition(PlanState& plan, ReadArguments read) {
  return plan.comm.or_abort([&] {
    Call call = read_together(plan, read);
    agree_to_measure(plan, call, true);
    return ConditionEstimator(plan, call).estimate();
  });
}

}  // namespace PascalTDMA::detail
