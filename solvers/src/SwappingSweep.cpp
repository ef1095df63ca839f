#include "EverySpace.hpp"

#include <PascalTDMA/detail/pivoting/BandLU.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <KokkosBatched_Gbtrf.hpp>
#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {
namespace {

/// A row of U with its right-hand side, divided by the pivot: x(i) = y - c x(i+1) - e x(i+2).
template <class Coef, class Value>
struct UpperRow {
  Coef c, e;
  Value y;
};

template <class Data>
using Local =
    Kokkos::View<Data, Kokkos::LayoutLeft, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>;

/// gbtrf's step on a tridiagonal matrix touches only two rows: `open`, which earlier steps have
/// left, and `next`. One of them becomes the pivot row, and the other is open afterwards.
template <class Coef, class Value>
class SlidingLU {
 public:
  /// Three columns in LAPACK's band storage. gbtrf indexes them at run time, so they cannot be
  /// registers.
  using Band = Local<Coef[4][3]>;

  KOKKOS_FUNCTION explicit SlidingLU(Coef* words) : band_(words) {}

  KOKKOS_FUNCTION void start(const Row<Coef, Value>& first) { open_ = first; }

  KOKKOS_FORCEINLINE_FUNCTION UpperRow<Coef, Value> step(const Row<Coef, Value>& next) {
    entry(0, 0) = open_.b;
    entry(0, 1) = open_.c;
    entry(1, 0) = next.a;
    entry(1, 1) = next.b;
    entry(1, 2) = next.c;
    int swaps[2] = {};
    KokkosBatched::SerialGbtrf<KokkosBatched::Algo::Gbtrf::Unblocked>::invoke(
        band_, Local<int[2]>(swaps), 1, 1, 2);

    const Coef pivot = entry(0, 0);
    const Value d = swaps[0] == 0 ? open_.d : next.d;
    const Value other_d = swaps[0] == 0 ? next.d : open_.d;
    open_ = {Coef(0), entry(1, 1), entry(1, 2), other_d - entry(1, 0) * d};
    health_.require_finite(pivot);
    singular_ |= pivot == Coef(0);
    const Coef inverse = Coef(1) / pivot;
    return {entry(0, 1) * inverse, entry(0, 2) * inverse, d * inverse};
  }

  /// Whether all pivots were finite and none was zero; flags the line if not.
  KOKKOS_FUNCTION bool admits(Index line, const FaultFlags& alarm) const {
    if (is_reliable(health_) && !singular_) return true;
    alarm.raise(line, is_reliable(health_) ? singular_fault : Fault::breakdown);
    return false;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Coef& entry(int row, int column) const {
    return band_(2 + row - column, column);
  }

  Band band_;
  Row<Coef, Value> open_{};
  Growth<RealOf<Coef>> health_;
  bool singular_ = false;
};

constexpr int team_size = 128;

template <class Exec, class System>
struct SwappingSweep {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Cell = typename System::Cell;

  /// The rows whose loads are in flight together.
  static constexpr int run_length = sizeof(Value) > sizeof(double) ? 4 : 8;

  /// Odd, so that the threads' bands start in different memory banks.
  static constexpr int band_words = 13;

  void launch(const Exec& exec) const {
    const char* const label = "PascalTDMA::sweep with swaps";
    if constexpr (runs_on_host<Exec>) {
      Kokkos::parallel_for(label, light_range(exec, system.lines), *this);
    } else {
      // A GPU writes a thread's own arrays through to the level-2 cache; scratch stays on chip.
      Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<team_size, 4>> teams(
          exec, static_cast<int>(divide_up(system.lines, team_size)), team_size);
      teams.set_scratch_size(0, Kokkos::PerTeam((team_size * band_words + 1) * sizeof(Coef)));
      Kokkos::parallel_for(label, light(teams), *this);
    }
  }

  KOKKOS_FUNCTION void operator()(Index line) const {
    Coef band[band_words] = {};
    solve(line, band);
  }

  KOKKOS_FUNCTION void operator()(
      const typename Kokkos::TeamPolicy<Exec>::member_type& member) const {
    auto* const bands = static_cast<Coef*>(member.team_scratch(0).get_shmem_aligned(
        sizeof(Coef) * team_size * band_words, alignof(Coef)));
    const Index line = Index{member.league_rank()} * team_size + member.team_rank();
    if (line < system.lines) solve(line, bands + member.team_rank() * band_words);
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(Index line, Coef* band) const {
    const bool regular = eliminate(line, band);
    const Growth<RealOf<Cell>> health = substitute(line);
    if (regular) alarm.report(line, health);
  }

  KOKKOS_FORCEINLINE_FUNCTION Run run_at(Index first) const {
    return {first, static_cast<int>(Kokkos::min(Index{run_length}, system.length - first))};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool eliminate(Index line, Coef* band) const {
    const Index last = system.length - 1;
    Coef* const own_c = c.at(line, 0);
    Coef* const own_e = e.at(line, 0);
    Value* const own_y = y.at(line, 0);
    const auto keep = [&](Index row, const UpperRow<Coef, Value>& upper) {
      own_c[row * c.row_stride] = upper.c;
      own_e[row * e.row_stride] = upper.e;
      own_y[row * y.row_stride] = upper.y;
    };
    SlidingLU<Coef, Value> lu(band);
    for (Index first = 0; first <= last; first += run_length) {
      const Run run = run_at(first);
      Row<Coef, Value> rows[run_length] = {};
      system.rhs.template read<run_length>(line, run, [&](int k, const Cell& d) { rows[k].d = d; });
      load_for_pivoting(system, line, run, rows);
      PASCALTDMA_UNROLL
      for (int k = 0; k < run_length; ++k) {
        if (!run.has(k)) break;
        if (first + k == last) rows[k].c = Coef(0);
        if (first + k == 0) {
          lu.start(rows[k]);
        } else {
          keep(first + k - 1, lu.step(rows[k]));
        }
      }
    }
    keep(last, lu.step({Coef(0), Coef(1), Coef(0), Value(0)}));
    return lu.admits(line, alarm);
  }

  KOKKOS_FUNCTION Growth<RealOf<Cell>> substitute(Index line) const {
    Growth<RealOf<Cell>> health;
    Value next(0);
    Value after_next(0);
    for (Index first = (system.length - 1) / run_length * run_length; first >= 0;
         first -= run_length) {
      const Run run = run_at(first);
      UpperRow<Coef, Value> rows[run_length] = {};
      for_each_row<run_length>(c, line, run, [&](int k, const Coef& word) { rows[k].c = word; });
      for_each_row<run_length>(e, line, run, [&](int k, const Coef& word) { rows[k].e = word; });
      for_each_row<run_length>(y, line, run, [&](int k, const Value& word) { rows[k].y = word; });
      Cell x[run_length] = {};
      PASCALTDMA_UNROLL
      for (int k = run_length - 1; k >= 0; --k) {
        const Value solution = rows[k].y - rows[k].e * after_next - rows[k].c * next;
        after_next = next;
        next = solution;
        health.require_finite(x[k] = convert<Cell>(solution));
      }
      system.output.store(line, run, x);
    }
    return health;
  }

  System system;
  Lines<Coef> c, e;
  Lines<Value> y;
  FaultFlags alarm;
};

}  // namespace

template <class Exec, class Entry, class Value>
void sweep_with_swaps(const Exec& exec, const StoredSystem<Entry, Value>& system,
                      const BandShape& shape, Arena matrices, Arena sides,
                      const FaultFlags& alarm) {
  using Coef = InPrecisionOf<Value, Entry>;
  const Interleaved words(system.lines, shape.rows, shape.lanes);
  const SwappingSweep<Exec, StoredSystem<Entry, Value>> sweep{system, words.take<Coef>(matrices),
                                                              words.take<Coef>(matrices),
                                                              words.take<Value>(sides), alarm};
  sweep.launch(exec);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define PASCALTDMA_SWEEP(Exec, Entry, Value)                                                       \
  template void sweep_with_swaps(const Exec&, const StoredSystem<Entry, Value>&, const BandShape&, \
                                 Arena, Arena, const FaultFlags&);
#define PASCALTDMA_SWEEPS(Exec) PASCALTDMA_EVERY_PAIR(PASCALTDMA_SWEEP, Exec)
// NOLINTEND(bugprone-macro-parentheses)

PASCALTDMA_IN_EVERY_SPACE(PASCALTDMA_SWEEPS)

}  // namespace PascalTDMA::detail
