#pragma once

// Sweeps of one Vector of lines, with their state in registers. `start` and `add` take the rows in
// order. After `turn`, `solve` gives the unknowns in reverse order.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

namespace PascalTDMA::detail {

/// The plain Thomas algorithm, for whole and open lines.
template <class V>
class OpenSweep {
 public:
  struct Kept {
    V c, d;
  };

  explicit OpenSweep(Kept* pivots) : pivots_(pivots) {}

  void start(const Row<V, V>& row) { last_ = row; }

  void add(Index index, const Row<V, V>& row) {
    const PivotRow<V, V> pivot = make_open_pivot(last_, health);
    pivots_[index - 1] = {pivot.c, pivot.d};
    last_ = eliminate_before(row, pivot);
  }

  Segment<V, V> close(Index /*rows*/) const { return as_segment(last_); }

  const V& turn(Index /*rows*/, const Ends<V>& ends) { return x_ = ends.last; }

  const V& solve(Index index) {
    return x_ = back_substitute(PivotRow<V, V>{0, pivots_[index].c, pivots_[index].d}, x_);
  }

  Growth<V> health;

 private:
  Kept* pivots_;
  Row<V, V> last_;
  V x_;
};

/// The modified Thomas algorithm, in short runs that are merged one by one.
template <class V>
class BorderedSweep {
 public:
  using Kept = PivotRow<V, V>;

  explicit BorderedSweep(Kept* pivots) : pivots_(pivots) {}

  void start(const Row<V, V>& row) { run_ = as_segment(row); }

  void add(Index index, const Row<V, V>& row) {
    if (index % serial_run == 0) {
      close(index);
      start(row);
      return;
    }
    pivots_[index - 1] = merge(run_, row, health);
    if constexpr (V::is_single) flush_couplings(run_);
  }

  /// Ends the run before row `end`.
  const Segment<V, V>& close(Index end) {
    if (end <= serial_run) return merged_ = run_;
    pivots_[row_before_run(end - 1)] = merge(merged_, run_, health);
    flush_couplings(merged_);
    return merged_;
  }

  const V& turn(Index rows, const Ends<V>& ends) {
    chunk_before_ = ends.before;
    x_ = ends.last;
    enter_run(rows - 1);
    return x_;
  }

  const V& solve(Index index) {
    if ((index + 1) % serial_run != 0) return x_ = back_substitute(pivots_[index], before_, x_);
    x_ = before_;
    enter_run(index);
    return x_;
  }

  Growth<V> health;

 private:
  static Index row_before_run(Index index) { return index / serial_run * serial_run - 1; }

  /// Couplings that decay would reach subnormal numbers, which many CPUs are slow at.
  static void flush_couplings(Segment<V, V>& segment) {
    segment.first.c = flushed(segment.first.c, 1);
    segment.last.a = flushed(segment.last.a, segment.last.b);
  }

  void enter_run(Index last) {
    before_ = last < serial_run ? chunk_before_
                                : back_substitute(pivots_[row_before_run(last)], chunk_before_, x_);
  }

  Kept* pivots_;
  Segment<V, V> run_, merged_;
  V chunk_before_, before_, x_;
};

}  // namespace PascalTDMA::detail
