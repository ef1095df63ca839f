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
template <class Coef, class Value, bool Bordered>
class TileSweep {
  using Real = RealOf<Value>;

 public:
  /// Keeps the pivot rows of `rows` rows. With 0 it keeps only the latest, and can only reduce.
  TileSweep(Arena& arena, int width, Index rows)
      : pitch_(rows == 0 ? 0 : width),
        a_(arena.take<Coef>(Bordered ? width * (rows + 1) : 0)),
        c_(arena.take<Coef>(width * (rows + 1))),
        d_(arena.take<Value>(width * (rows + 1))),
        first_a_(arena.take<Coef>(width)),
        first_c_(arena.take<Coef>(width)),
        first_d_(arena.take<Value>(width)),
        before_(arena.take<Value>(width)),
        growth_(arena.take<Real>(width)) {}

  void start(int lanes) const {
    // The pivot row ahead of the first says x = x_before.
    if constexpr (Bordered) std::fill_n(a_, lanes, Coef(-1));
    std::fill_n(c_, lanes, Coef(0));
    std::fill_n(d_, lanes, Value(0));
    std::fill_n(growth_, lanes, Real(0));
    if constexpr (Bordered) {
      const Solved<Coef, Value> first = same_as_after<Coef, Value>();
      std::fill_n(first_a_, lanes, first.a);
      std::fill_n(first_c_, lanes, first.c);
      std::fill_n(first_d_, lanes, first.d);
    }
  }

  /// Turns `row`, which is not the chunk's last, into pivot rows for `count` lanes from `first` on.
  void eliminate(Index row, const TileRow<Coef, Value>& given, int first, int count) const {
    for_each_lane(count, [*this, row, given, first](int offset) {
      const int lane = first + offset;
      Row<Coef, Value> reduced = eliminate_before(given[lane], pivot(row - 1, lane));
      Health<Real> health{growth_[lane]};
      const Solved<Coef, Value> next =
          Bordered ? make_pivot(reduced, health) : make_open_pivot(reduced, health);
      growth_[lane] = health.growth;
      const Index at = (row + 1) * pitch_ + lane;
      c_[at] = next.c;
      d_[at] = next.d;
      if constexpr (Bordered) {
        a_[at] = flushed(next.a);
        const Solved<Coef, Value> head = eliminate_after(first_row(lane), next);
        first_a_[lane] = head.a;
        first_c_[lane] = flushed(head.c);
        first_d_[lane] = head.d;
      }
    });
  }

  /// Adds the chunk's last row, and takes the lane's Ends from conclude(Segment, Health&).
  template <class Conclude>
  void close(Index row, int lane, const Row<Coef, Value>& last, const Conclude& conclude) const {
    Health<Real> health{growth_[lane]};
    const Segment<Coef, Value> chunk{first_row(lane), eliminate_before(last, pivot(row - 1, lane))};
    const Ends<Value> ends = conclude(chunk, health);
    growth_[lane] = health.growth;
    before_[lane] = ends.before;
    solution(row)[lane] = ends.last;
  }

  /// Row `row` of the solution replaces that pivot row's d, unless the caller has another place.
  Value* solution(Index row) const { return d_ + (row + 1) * pitch_; }

  /// Computes row `row` of the solution, `x`, from the row after it.
  void substitute(Index row, const Value* after, Value* x, int first, int count) const {
    for_each_lane(count, [*this, row, after, x, first](int offset) {
      const int lane = first + offset;
      const Solved<Coef, Value> known = pivot(row, lane);
      x[lane] = Bordered ? back_substitute(known, before_[lane], after[lane])
                         : back_substitute(known, after[lane]);
    });
  }

  Health<Real> health(int lane) const { return {growth_[lane]}; }

 private:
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

  /// Couplings that decay along a chunk would end in subnormal numbers, which CPUs are slow at.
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
  Value* before_;
  Real* growth_;
};

}  // namespace PascalTDMA::detail
