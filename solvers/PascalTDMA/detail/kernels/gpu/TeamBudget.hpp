#pragma once

// The register and scratch budget of a team kernel, from the size of what it holds.

#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// What a kernel does with a run of rows.
enum class Operation {
  eliminate,
  eliminate_shifted,  ///< the same on the rows of a RowTable, so that a GPU thread keeps less
  substitute,         ///< with the factors of a RowTable
  merge,              ///< the Segments of a ReducedSystem
};

/// The sizes of the numbers in memory (entry, cell) and in the arithmetic (coef, value).
struct ScalarBytes {
  int entry, cell, coef, value, real;
  int sum = 0;  ///< what a row's sum adds to a value

  template <class Coef, class Value, class Cell>
  static constexpr ScalarBytes of() {
    return {sizeof(InPrecisionOf<Cell, Coef>),
            sizeof(Cell),
            sizeof(Coef),
            sizeof(Unknown<Value>),
            sizeof(RealOf<Value>),
            sizeof(Value) - sizeof(Unknown<Value>)};
  }

  constexpr int segment() const {
    return sum > 0 ? record() : static_cast<int>(round_up(Index{5} * coef, value)) + 2 * value;
  }
  constexpr int record() const { return 4 * coef + 2 * (value + sum); }
};

/// The level-0 scratch that Kokkos gives a team on every GPU, less the 8 bytes a thread that it
/// keeps.
inline constexpr int team_scratch_bytes = 43 << 10;

struct TeamBudget {
  int run_length;        ///< the rows in one thread's registers
  int resident_threads;  ///< whose registers fit on a multiprocessor
  int threads;           ///< of the largest team

  static constexpr TeamBudget of(Operation operation, const ScalarBytes& bytes, bool along_rows) {
    const auto [run_length, resident] = registers_for(operation, bytes);
    const int tree_bytes = bytes.segment() * 17 / 16 + 1;
    const int stage_bytes = along_rows ? (run_length + 1) * bytes.cell : 0;
    const int fitting = team_scratch_bytes / std::max(tree_bytes, stage_bytes) / 32 * 32;
    return {run_length, resident, std::min({512, resident, fitting})};
  }

 private:
  /// A run fills about half of a thread's registers. The fewer words a row loads, the more rows a
  /// thread needs in flight.
  static constexpr std::pair<int, int> registers_for(Operation operation,
                                                     const ScalarBytes& bytes) {
    if (operation == Operation::substitute || operation == Operation::eliminate_shifted) {
      const int rows = std::min(32, 256 / bytes.value);
      const int row_bytes = bytes.value + (operation == Operation::substitute ? 0 : bytes.coef);
      return {rows, rows * row_bytes > 256 ? 384 : 512};
    }
    const int resident = bytes.segment() <= 64 ? 512 : 256;
    if (operation == Operation::merge) return {4, resident};

    return {bytes.cell == sizeof(float) ? 16 : 8, resident};
  }
};

}  // namespace PascalTDMA::detail
