#pragma once

#include <PascalTDMA/detail/Arena.hpp>
#include <PascalTDMA/detail/CompilerHints.hpp>
#include <PascalTDMA/detail/Elimination.hpp>

#include <algorithm>
#include <limits>

namespace PascalTDMA::detail {

/// One row of each lane of a tile.
template <class Coef, class Value>
struct TileRow {
  const Coef* a;
  const Coef* b;
  const Coef* c;
  const Value* d;

  Row<Coef, Value> operator[](int lane) const { return {a[lane], b[lane], c[lane], d[lane]}; }
};

/// The many-system Thomas sweep, vectorised over the lanes of a tile. With `Bordered` it is the
/// modified sweep, which carries x_before along; a whole open line has no need of that.
///
/// A run's first interface row sums one term per row, and so gathers their rounding errors. The
/// modified sweep therefore starts a new run every `run_length` rows, and merges the runs.
template <class Coef, class Value, bool Bordered>
class TileSweep {
  using Real = RealOf<Value>;
  static constexpr Index run_length = 32;

 public:
  /// Keeps the pivot rows of `rows` rows. With 0 it keeps only the latest, and can only reduce.
  TileSweep(Arena& arena, Index width, Index rows)
      : pitch_(rows == 0 ? 0 : width),
        a_(arena.take<Coef>(Bordered ? width * (rows + 1) : 0)),
        c_(arena.take<Coef>(width * (rows + 1))),
        d_(arena.take<Value>(width * (rows + 1))),
        first_a_(arena.take<Coef>(width)),
        first_c_(arena.take<Coef>(width)),
        first_d_(arena.take<Value>(width)),
        before_(arena.take<Value>(width)),
        chunk_before_(arena.take<Value>(Bordered ? width : 0)),
        merged_(arena.take<Segment<Coef, Value>>(Bordered ? width : 0)),
        growth_(arena.take<Real>(width)) {}

  void start(int lanes) const {
    std::fill_n(growth_, lanes, Real(0));
    start_run(0, 0, lanes);
  }

  /// Turns `row`, which is not the chunk's last, into pivot rows for `count` lanes from `first` on.
  void eliminate(Index row, const TileRow<Coef, Value>& given, int first, int count) const {
    if (ends_run(row)) {
      for (int lane = first; lane < first + count; ++lane) end_run(row, lane, given[lane]);
      start_run(row + 1, first, count);
      return;
    }
    for_each_lane(count, [*this, row, given, first](int offset) {
      const int lane = first + offset;
      const Row<Coef, Value> reduced = eliminate_before(given[lane], pivot(row - 1, lane));
      Health<Real> health{growth_[lane]};
      const Solved<Coef, Value> next =
          Bordered ? make_pivot(reduced, health) : make_open_pivot(reduced, health);
      growth_[lane] = health.growth;
      set_pivot(row, lane, {flushed(next.a), next.c, next.d});
      if constexpr (Bordered) {
        const Solved<Coef, Value> head = eliminate_after(first_row(lane), next);
        set_first_row(lane, {head.a, flushed(head.c), head.d});
      }
    });
  }

  /// Adds the chunk's last row, and takes the lane's Ends from conclude(Segment, Health&).
  template <class Conclude>
  void close(Index row, int lane, const Row<Coef, Value>& last, const Conclude& conclude) const {
    const Segment<Coef, Value> chunk = end_run(row, lane, last);
    Health<Real> health{growth_[lane]};
    const Ends<Value> ends = conclude(chunk, health);
    growth_[lane] = health.growth;
    if constexpr (Bordered) {
      chunk_before_[lane] = ends.before;
      enter_run(row, lane, ends.last);
    }
    solution(row)[lane] = ends.last;
  }

  /// Row `row` of the solution replaces that pivot row's d, unless the caller has another place.
  Value* solution(Index row) const { return d_ + (row + 1) * pitch_; }

  /// Computes row `row` of the solution, `x`, from the row after it.
  void substitute(Index row, const Value* after, Value* x, int first, int count) const {
    if (ends_run(row)) {
      for (int lane = first; lane < first + count; ++lane) {
        x[lane] = before_[lane];
        enter_run(row, lane, x[lane]);
      }
      return;
    }
    for_each_lane(count, [*this, row, after, x, first](int offset) {
      const int lane = first + offset;
      const Solved<Coef, Value> known = pivot(row, lane);
      x[lane] = Bordered ? back_substitute(known, before_[lane], after[lane])
                         : back_substitute(known, after[lane]);
    });
  }

  Health<Real> health(int lane) const { return {growth_[lane]}; }

 private:
  static bool ends_run(Index row) { return Bordered && (row + 1) % run_length == 0; }

  /// The last row of the run before that of `row`; -1 in the first run.
  static Index row_before_run(Index row) { return row / run_length * run_length - 1; }

  void start_run(Index row, int first, int count) const {
    for_each_lane(count, [*this, row, first](int offset) {
      const int lane = first + offset;
      // The pivot row ahead of a run says x = x_before.
      set_pivot(row - 1, lane, {Coef(-1), Coef(0), Value(0)});
      if constexpr (Bordered) set_first_row(lane, same_as_after<Coef, Value>());
    });
  }

  /// Returns the Segment of the chunk up to `row`.
  Segment<Coef, Value> end_run(Index row, int lane, const Row<Coef, Value>& last) const {
    const Segment<Coef, Value> run{first_row(lane), eliminate_before(last, pivot(row - 1, lane))};
    if (!Bordered) return run;
    if (row < run_length) return merged_[lane] = run;
    Health<Real> health{growth_[lane]};
    set_pivot(row_before_run(row), lane, merge(merged_[lane], run, health));
    growth_[lane] = health.growth;
    return merged_[lane];
  }

  /// Finds the unknown before the run that ends in `row`, from its last.
  void enter_run(Index row, int lane, const Value& last) const {
    const Value& chunk_before = chunk_before_[lane];
    before_[lane] = row < run_length
                        ? chunk_before
                        : back_substitute(pivot(row_before_run(row), lane), chunk_before, last);
  }

  void set_pivot(Index row, int lane, const Solved<Coef, Value>& value) const {
    const Index at = (row + 1) * pitch_ + lane;
    if constexpr (Bordered) a_[at] = value.a;
    c_[at] = value.c;
    d_[at] = value.d;
  }

  void set_first_row(int lane, const Solved<Coef, Value>& value) const {
    first_a_[lane] = value.a;
    first_c_[lane] = value.c;
    first_d_[lane] = value.d;
  }

  Solved<Coef, Value> pivot(Index row, int lane) const {
    const Index at = (row + 1) * pitch_ + lane;
    return {Bordered ? a_[at] : Coef(0), c_[at], d_[at]};
  }

  Solved<Coef, Value> first_row(int lane) const {
    if constexpr (Bordered) {
      return {first_a_[lane], first_c_[lane], first_d_[lane]};
    } else {
      return {};
    }
  }

  /// Couplings that decay along a run would end in subnormal numbers, which many CPUs are slow at.
  static Coef flushed(const Coef& coupling) {
    constexpr Real tiny = std::numeric_limits<Real>::min() / std::numeric_limits<Real>::epsilon();
    const auto flush = [](Real part) { return Kokkos::abs(part) < tiny ? Real(0) : part; };
    if constexpr (Complex<Coef>) {
      return {flush(coupling.real()), flush(coupling.imag())};
    } else {
      return flush(coupling);
    }
  }

  Index pitch_;
  Coef* a_;
  Coef* c_;
  Value* d_;
  Coef* first_a_;
  Coef* first_c_;
  Value* first_d_;
  Value* before_;  // of the current run
  Value* chunk_before_;
  Segment<Coef, Value>* merged_;  // the runs that have ended
  Real* growth_;
};

}  // namespace PascalTDMA::detail
