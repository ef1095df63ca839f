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
  int sum = 0;    ///< what a row's sum adds to a value
  int block = 1;  ///< the rows of a coef: 2 for five diagonals

  template <class Coef, class Value, class Cell>
  static constexpr ScalarBytes of() {
    return {sizeof(InPrecisionOf<Cell, Coef>),
            sizeof(Cell),
            sizeof(Coef),
            sizeof(Unknown<Value>),
            sizeof(RealOf<Value>),
            sizeof(Value) - sizeof(Unknown<Value>),
            rows_of<Coef>};
  }

  /// A word more where that makes them odd, so that neighbours start in different memory banks.
  constexpr int segment() const {
    if (block > 1) return 5 * coef + 2 * value + value / block;
    return sum > 0 ? record() : static_cast<int>(round_up(Index{5} * coef, value)) + 2 * value;
  }
  constexpr int record() const { return 4 * coef + 2 * (value + sum); }
};

/// What a team that reads a RowTable keeps in scratch. The counts for a run and for a thread are
/// odd, so that neighbours start in different memory banks.
struct TableScratch {
  int row_words = 0;  ///< of each row of the table
  int inverses = 0;   ///< of each thread's pivots, where its registers would spill: 8 points

  constexpr int run_words(int run_length) const {
    return row_words > 0 ? run_length * row_words + 1 : 0;
  }
};

struct TeamBudget {
  /// The fewer words a row loads, the more rows a thread needs in flight. A callable's loads cannot
  /// be prefetched, so it needs more too. The lengths are measured on an H100.
  constexpr TeamBudget(Operation operation, const ScalarBytes& scalars, bool along_rows,
                       bool has_callable)
      : bytes(scalars), stages(along_rows) {
    if (bytes.block > 1) {
      size_for_five_diagonals(operation == Operation::substitute);
    } else if (operation == Operation::merge) {
      run_length = 4;
      resident_threads = bytes.segment() > 64 ? 256 : 512;
    } else if (operation == Operation::eliminate) {
      size_for_rows(has_callable);
    } else {
      size_for_table(operation == Operation::eliminate_shifted, has_callable);
    }
  }

  /// A tree of runs, and for linked teams a number and a tree of chunks.
  constexpr int tree_bytes(int lanes, int runs, int linked_chunks) const {
    const int link_slots = linked_chunks > 0 ? padded_slot(lanes * linked_chunks) + 1 : 0;
    return (padded_slot(lanes * runs) + link_slots) * bytes.segment();
  }

  /// The TableScratch follows the trees. The stage serves before and after them.
  constexpr int scratch_bytes(int lanes, int runs, int linked_chunks) const {
    return std::max(tree_bytes(lanes, runs, linked_chunks) +
                        runs * (table.run_words(run_length) + lanes * table.inverses) * bytes.coef,
                    stages ? lanes * runs * (run_length + 1) * staged_word() : 0);
  }

  ScalarBytes bytes;
  bool stages;               ///< whether rows pass through a RowStage
  int run_length = 0;        ///< the rows in one thread's registers
  int resident_threads = 0;  ///< whose registers fit on a multiprocessor
  TableScratch table;
  bool shortens_runs = false;  ///< whether a KernelChoice may give threads fewer rows

 private:
  constexpr int staged_word() const {
    return bytes.block > 1 ? bytes.value / bytes.block : bytes.cell;
  }

  constexpr void size_for_five_diagonals(bool has_table) {
    const int word = staged_word();
    run_length = (has_table ? 32 : 16) / (word > 8 ? 2 : 1);
    resident_threads = word <= (has_table ? 8 : 4) ? 384 : 256;
  }

  constexpr void size_for_rows(bool has_callable) {
    const bool is_long =
        bytes.value == 8 && bytes.cell == 8 && (!stages || has_callable || bytes.sum > 0);
    run_length = is_long || bytes.cell == 4 ? 16 : 8;
    resident_threads = is_long || bytes.segment() > 64 ? 384 : 512;
    if (bytes.segment() > 80) resident_threads = 256;
  }

  /// Teams along rows read the table in place, so their runs must be as long for both Operations.
  constexpr void size_for_table(bool is_shifted, bool has_callable) {
    const int row_bytes =
        bytes.value + (is_shifted ? bytes.coef : 0) + (bytes.cell < bytes.value ? bytes.cell : 0);
    const bool is_long = stages ? bytes.cell == 4 : bytes.value <= 8 && row_bytes <= 16;
    run_length = is_long ? 32 : 16;
    const int run_bytes = run_length * row_bytes;
    resident_threads = run_bytes > 128 || has_callable ? 512 : 640;
    if (run_bytes > 256) resident_threads = 384;
    if (stages) return;
    table = {is_shifted ? 3 : 5, is_shifted && run_bytes == 512 ? 7 : 0};
    shortens_runs = is_shifted;
  }
};

}  // namespace PascalTDMA::detail
