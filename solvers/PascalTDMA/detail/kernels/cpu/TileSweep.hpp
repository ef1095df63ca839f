#pragma once

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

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

/// Pivot rows with one array for each member, as vector loops need them.
template <class Coef, class Value>
struct SolvedArray {
  SolvedArray(Arena& arena, Index count, bool has_a = true)
      : a(arena.take<Coef>(has_a ? count : 0)),
        c(arena.take<Coef>(count)),
        d(arena.take<Value>(count)) {}

  PivotRow<Coef, Value> operator[](Index at) const { return {a[at], c[at], d[at]}; }
  PivotRow<Coef, Value> open(Index at) const { return {Coef(0), c[at], d[at]}; }

  void set(Index at, const PivotRow<Coef, Value>& value) const {
    a[at] = value.a;
    set_open(at, value);
  }

  void set_open(Index at, const PivotRow<Coef, Value>& value) const {
    c[at] = value.c;
    d[at] = value.d;
  }

  Coef* a;
  Coef* c;
  Value* d;
};

template <class Coef, class Value>
struct OpenRows {
  Coef* c;
  Value* d;
  Index pitch;
  RealOf<Value>* growth;
};

/// The many-system Thomas sweep, vectorised over the lanes of a tile.
///
/// Unless the lines are whole and open, it starts *bordered*: as the modified sweep, which carries
/// x_before along, in runs of `serial_run` rows. Once the coupling
/// between a chunk's first row and its latest has decayed below rounding, it goes on *open*, as the
/// plain sweep. Fixed groups of lanes switch together, so a tile's width does not change a bit.
template <class Coef, class Value>
class TileSweep {
  using Real = RealOf<Value>;
  static constexpr int group = narrowest_tile;
  static constexpr Index never = std::numeric_limits<Index>::max();

 public:
  /// Keeps the pivot rows of `rows` rows. With 0 it keeps only the latest, and can only reduce.
  TileSweep(Arena& arena, Index width, Index rows, bool bordered)
      : pitch_(rows == 0 ? 0 : width),
        bordered_(bordered),
        pivots_(arena, width * (rows + 1), bordered),
        run_first_(arena, width),
        merged_first_(arena, width),
        merged_last_(arena, width),
        merged_last_b_(arena.take<Coef>(width)),
        before_(arena.take<Value>(width)),
        chunk_before_(arena.take<Value>(width)),
        growth_(arena.take<Real>(width)),
        open_from_(arena.take<Index>(divide_up(width, group))) {}

  void start(int lanes) {
    std::fill_n(growth_, lanes, Real(0));
    groups_ = static_cast<int>(divide_up(lanes, group));
    all_open_from_ = bordered_ ? never : -1;
    std::fill_n(open_from_, groups_, all_open_from_);
    if (bordered_) {
      start_run(0, 0, lanes);
    } else {
      for_lanes(0, lanes, [*this](int lane) { pivots_.set_open(at(-1, lane), {}); });
    }
  }

  /// Turns `row`, which is not the chunk's last, into pivot rows. strips(work) must call
  /// work(first lane, count) on parts of the tile that start with a group.
  template <class Strips>
  void eliminate(Index row, const TileRow<Coef, Value>& given, const Strips& strips) {
    if (is_open(row)) {
      strips([sweep = *this, row, given](int first, int count) {
        sweep.eliminate_open(row, given, first, count);
      });
      return;
    }
    for_each_stretch(strips, [&](int lane, int lanes, Index open_from) {
      if (row > open_from) {
        eliminate_open(row, given, lane, lanes);
      } else if (ends_run(row)) {
        end_run(row, given, lane, lanes);
      } else {
        eliminate_bordered(row, given, lane, lanes);
      }
    });
  }

  /// Whether every lane is in the plain sweep from `row` on.
  bool is_open(Index row) const { return row > all_open_from_; }

  /// The arrays of the plain sweep, for kernels that take several rows at a time. [k * pitch +
  /// lane] is k rows after `row`.
  OpenRows<Coef, Value> open_rows(Index row) const {
    return {pivots_.c + at(row, 0), pivots_.d + at(row, 0), pitch_, growth_};
  }

  /// Adds the chunk's last row, and takes the lane's Ends from conclude(Segment, Growth&).
  template <class Conclude>
  void close(Index row, int lane, const Row<Coef, Value>& last, const Conclude& conclude) const {
    const bool ends_open = open_from_[lane / group] < row;
    const bool merges = !ends_open && row >= serial_run;
    Segment<Coef, Value> chunk{};
    if (ends_open) {
      if (bordered_) chunk.first = {merged_first_.a[lane], Coef(0), merged_first_.d[lane]};
      chunk.last = eliminate_before(last, pivots_.open(at(row - 1, lane)));
    } else {
      chunk = merges ? merge_run(row, lane, last) : own_run(row, lane, last);
    }
    Growth<Real> health{growth_[lane]};
    const Ends<Value> ends = conclude(chunk, health);
    growth_[lane] = health.growth;
    chunk_before_[lane] = ends.before;
    before_[lane] = merges ? before_run(row, lane, ends.last) : ends.before;
    solution(row)[lane] = ends.last;
  }

  /// Row `row` of the solution replaces that pivot row's d, unless the caller has another place.
  Value* solution(Index row) const { return pivots_.d + at(row, 0); }

  /// Computes row `row` of the solution, `x`, from the row after it.
  template <class Strips>
  void substitute(Index row, const Value* after, Value* x, const Strips& strips) const {
    if (is_open(row)) {
      strips([sweep = *this, row, after, x](int first, int count) {
        sweep.substitute_open(row, after, x, first, count);
      });
      return;
    }
    for_each_stretch(strips, [&](int lane, int lanes, Index open_from) {
      if (row >= open_from) {
        substitute_open(row, after, x, lane, lanes);
      } else if (ends_run(row)) {
        std::copy_n(before_ + lane, lanes, x + lane);
      } else {
        for_lanes(lane, lanes, [*this, row, after, x](int own) {
          x[own] = back_substitute(pivots_[at(row, own)], before_[own], after[own]);
        });
      }
      if (row <= open_from && ends_run(row)) enter_run(row, x, lane, lanes);
    });
  }

  Growth<Real> health(int lane) const { return {growth_[lane]}; }

 private:
  template <class Body>
  static void for_lanes(int first, int count, const Body& body) {
    for_each_lane(count, [first, body](int offset) { body(first + offset); });
  }

  /// Calls work(first lane, count, their open_from_) on lanes that switch to open at the same row.
  template <class Strips, class Work>
  void for_each_stretch(const Strips& strips, const Work& work) const {
    strips([&](int first, int count) {
      for (int lane = first, end = first; lane < first + count; lane = end) {
        const Index open_from = open_from_[lane / group];
        while (end < first + count && open_from_[end / group] == open_from) end += group;
        work(lane, std::min(end, first + count) - lane, open_from);
      }
    });
  }

  Index at(Index row, int lane) const { return (row + 1) * pitch_ + lane; }

  static bool ends_run(Index row) { return (row + 1) % serial_run == 0; }

  /// The last row of the run before that of `row`.
  static Index row_before_run(Index row) { return row / serial_run * serial_run - 1; }

  void eliminate_open(Index row, const TileRow<Coef, Value>& given, int first, int count) const {
    for_lanes(first, count, [*this, row, given](int lane) {
      keep_open_pivot(row, lane, eliminate_before(given[lane], pivots_.open(at(row - 1, lane))));
    });
  }

  void keep_open_pivot(Index row, int lane, const Row<Coef, Value>& reduced) const {
    Growth<Real> health{growth_[lane]};
    pivots_.set_open(at(row, lane), make_open_pivot(reduced, health));
    growth_[lane] = health.growth;
  }

  void substitute_open(Index row, const Value* after, Value* x, int first, int count) const {
    for_lanes(first, count, [*this, row, after, x](int lane) {
      x[lane] = back_substitute(pivots_.open(at(row, lane)), after[lane]);
    });
  }

  void eliminate_bordered(Index row, const TileRow<Coef, Value>& given, int first,
                          int count) const {
    for_lanes(first, count, [*this, row, given](int lane) {
      Growth<Real> health{growth_[lane]};
      const auto next = make_pivot(eliminate_before(given[lane], pivots_[at(row - 1, lane)]),
                                   run_first_.c[lane], health);
      growth_[lane] = health.growth;
      pivots_.set(at(row, lane), {flushed(next.a), next.c, next.d});
    });
    // A loop of its own, which does not wait for a division.
    for_lanes(first, count, [*this, row](int lane) {
      const auto head = eliminate_after(run_first_[lane], pivots_[at(row, lane)]);
      run_first_.set(lane, {head.a, flushed(head.c), head.d});
    });
  }

  void start_run(Index row, int first, int count) const {
    for_lanes(first, count, [*this, row](int lane) {
      // The pivot row ahead of a run says x = x_before.
      pivots_.set(at(row - 1, lane), {Coef(-1), Coef(0), Value(0)});
      run_first_.set(lane, same_as_after<Coef, Value>());
    });
  }

  void end_run(Index row, const TileRow<Coef, Value>& given, int first, int count) {
    if (row < serial_run) {
      for_lanes(first, count, [*this, row, given](int lane) {
        set_merged(lane, own_run(row, lane, given[lane]));
      });
    } else {
      for_lanes(first, count, [*this, row, given](int lane) { merge_run(row, lane, given[lane]); });
    }
    for (int lane = first; lane < first + count; lane += group) {
      const int lanes = std::min(group, first + count - lane);
      if (!has_decayed(lane, lanes)) {
        start_run(row + 1, lane, lanes);
        continue;
      }
      for_lanes(lane, lanes,
                [*this, row](int own) { keep_open_pivot(row, own, merged(own).last); });
      open_from_[lane / group] = row;
      all_open_from_ = *std::max_element(open_from_, open_from_ + groups_);
    }
  }

  bool has_decayed(int first, int count) const {
    constexpr Real negligible = std::numeric_limits<Real>::epsilon() / 16;
    for (int lane = first; lane < first + count; ++lane) {
      const Segment<Coef, Value> run = merged(lane);
      const bool decayed = magnitude(run.first.c) <= negligible &&
                           magnitude(run.last.a) <= negligible * magnitude(run.last.b);
      if (!decayed) return false;
    }
    return true;
  }

  /// Finds the unknown before the run that ends in `row`, from its last.
  void enter_run(Index row, const Value* last, int first, int count) const {
    if (row < serial_run) {
      std::copy_n(chunk_before_ + first, count, before_ + first);
    } else {
      for_lanes(first, count, [*this, row, last](int lane) {
        before_[lane] = before_run(row, lane, last[lane]);
      });
    }
  }

  /// The Segment of the run that ends in `row`.
  Segment<Coef, Value> own_run(Index row, int lane, const Row<Coef, Value>& last) const {
    return {run_first_[lane], eliminate_before(last, pivots_[at(row - 1, lane)])};
  }

  /// Adds that run to those before it, and returns the Segment of them all.
  Segment<Coef, Value> merge_run(Index row, int lane, const Row<Coef, Value>& last) const {
    Segment<Coef, Value> all = merged(lane);
    Growth<Real> health{growth_[lane]};
    pivots_.set(at(row_before_run(row), lane), merge(all, own_run(row, lane, last), health));
    growth_[lane] = health.growth;
    set_merged(lane, all);
    return all;
  }

  Segment<Coef, Value> merged(int lane) const {
    const PivotRow<Coef, Value> last = merged_last_[lane];
    return {merged_first_[lane], {last.a, merged_last_b_[lane], last.c, last.d}};
  }

  void set_merged(int lane, const Segment<Coef, Value>& all) const {
    merged_first_.set(lane, all.first);
    merged_last_.set(lane, {all.last.a, all.last.c, all.last.d});
    merged_last_b_[lane] = all.last.b;
  }

  /// The unknown before the run that ends in `row`, which is not the first, from its last.
  Value before_run(Index row, int lane, const Value& last) const {
    return back_substitute(pivots_[at(row_before_run(row), lane)], chunk_before_[lane], last);
  }

  /// In float, couplings that decay along a run would reach subnormal numbers, which many CPUs are
  /// slow at.
  static Coef flushed(const Coef& coupling) {
    constexpr Real tiny = std::numeric_limits<Real>::min() / std::numeric_limits<Real>::epsilon();
    const auto flush = [](Real part) { return Kokkos::abs(part) < tiny ? Real(0) : part; };
    if constexpr (sizeof(Real) > sizeof(float)) {
      return coupling;
    } else if constexpr (Complex<Coef>) {
      return {flush(coupling.real()), flush(coupling.imag())};
    } else {
      return flush(coupling);
    }
  }

  Index pitch_;
  bool bordered_;
  SolvedArray<Coef, Value> pivots_;
  SolvedArray<Coef, Value> run_first_;
  SolvedArray<Coef, Value> merged_first_;  // the Segment of the runs that have ended
  SolvedArray<Coef, Value> merged_last_;
  Coef* merged_last_b_;
  Value* before_;  // of the current run
  Value* chunk_before_;
  Real* growth_;
  Index* open_from_;  // per group: the first row with an open pivot row
  Index all_open_from_ = never;
  int groups_ = 0;
};

}  // namespace PascalTDMA::detail
