#include "pivoting/BandSolver.hpp"

#include "pivoting/BandLU.hpp"
#include "pivoting/SwappingSweep.hpp"

namespace PascalTDMA::detail {
namespace {

template <class Coef>
struct FactorBand {
  KOKKOS_FUNCTION void operator()(Index item) const {
    BandLU<Coef>(bands, first + item).factor(SolvedLine(system, to_line(first + item)));
  }

  LineSystem system;
  Bands bands;
  Index first;
  LineMap to_line;
};

struct FlagBandUser {
  KOKKOS_FUNCTION void operator()(Index line) const {
    bands.statuses[users.to_slot(users.first + line)].admits(line, users.faults);
  }

  Bands bands;
  BandUsers users;
};

template <class Coef, class Value>
struct SolveBand {
  /// A worker reuses its words for each of its lines, so on a CPU they stay in the cache.
  KOKKOS_FUNCTION void operator()(Index worker) const {
    const Share own = share_of(users.lines.count, workers, worker);
    for (Index index = users.lines.first + own.first;
         index < users.lines.first + own.first + own.count; ++index) {
      const SolvedLine line(system, index);
      const BandLU<Coef> lu(bands, factors ? worker : users.to_slot(users.first + index));
      if (factors) lu.factor(line);
      lu.solve(line, index, users.faults, y.at(worker, 0), y.row_stride);
    }
  }

  LineSystem system;
  Bands bands;
  BandUsers users;
  Lines<Value> y;
  Index workers;
  bool factors;
};

template <class Entry, class Value>
void sweep_with_swaps(const Instance& exec, const LineSystem& given, const BandUsers& users,
                      const BandShape& shape, Arena arena, const Lines<Value>& y, Index workers) {
  using Cell = InPrecisionOf<Entry, Value>;
  using System = RowSystem<AdaptedMatrix<RowMatrix<Entry, Stored<Entry>>>, Value, Stored<Cell>>;
  using Coef = typename System::Coef;
  const auto words = [&] {
    return words_of<Coef>(shape.carve(arena, workers, shape.rows, sizeof(Coef)));
  };
  const Described stored;
  const System system{given.rhs.as<Cell>(), Output<Cell>::of(given.x),
                      adapted_matrix<Entry>(given.matrix, stored, stored, stored, stored)};
  for_each_index(
      "PascalTDMA::sweep with swaps", exec, workers,
      SwappingSweep<System>{system, words(), words(), y, users.lines, workers, users.faults});
}

}  // namespace

void factor_bands(const Instance& exec, const SystemType& type, const LineSystem& system,
                  const Bands& bands, const Share& slots, const LineMap& to_line) {
  with_arithmetic(type, [&]<class Coef, class Value>() {
    for_each_index("PascalTDMA::factor bands", exec, slots.count,
                   FactorBand<Coef>{system, bands, slots.first, to_line});
  });
}

void flag_bands(const Instance& exec, const Bands& bands, const BandUsers& users) {
  for_each_index("PascalTDMA::flag factors", exec, users.lines.count, FlagBandUser{bands, users});
}

void solve_bands(const Instance& exec, const SystemType& type, const LineSystem& system,
                 const Bands* kept, const BandUsers& users, const BandWorkers& workers) {
  const Index count = std::min(workers.count, users.lines.count);
  const BandShape& shape = workers.shape;
  with_arithmetic(type, [&]<class Coef, class Value>() {
    Arena of_rhs(workers.rhs);
    Arena of_matrices(workers.matrices);
    const Lines<Value> y = words_of<Value>(shape.carve(of_rhs, count, shape.size(), sizeof(Value)));
    if (kept == nullptr && shape.width() == 1) {
      using Narrow = InPrecisionOf<float, Coef>;
      if constexpr (has_kernels<Narrow, Value>) {
        if (system.rhs.type.is_single)
          return sweep_with_swaps<Narrow>(exec, system, users, shape, of_matrices, y, count);
      }
      return sweep_with_swaps<Coef>(exec, system, users, shape, of_matrices, y, count);
    }
    const Bands bands = kept != nullptr ? *kept : Bands(shape, count, type.coef, of_matrices);
    for_each_index("PascalTDMA::solve bands", exec, count,
                   SolveBand<Coef, Value>{system, bands, users, y, count, kept == nullptr});
  });
}

}  // namespace PascalTDMA::detail
