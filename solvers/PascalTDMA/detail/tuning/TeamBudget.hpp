#pragma once

// The register and scratch budget of a team kernel, from the size of what it holds.

#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// The teams of a line note each other in the bits of one word.
inline constexpr int most_linked_chunks = 64;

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
  constexpr TeamBudget(Operation operation, const SystemType& system, bool along_rows,
                       bool has_callable)
      : type(system), stages(along_rows) {
    if (type.reach > 1) {
      size_for_band(operation == Operation::substitute);
    } else if (operation == Operation::merge) {
      run_length = 4;
      resident_threads = segment_bytes() > 64 ? 256 : 512;
      may_link = false;
    } else if (operation == Operation::eliminate_once) {
      run_length = type.value.is_single ? 16 : 8;
      resident_threads = 512;
      may_link = false;
      has_factored_tree = true;
      stages = false;
      matrix_slot_bytes = (type.has_sums || type.value.is_single ? 8 : 7) * type.value.bytes();
    } else if (operation == Operation::eliminate) {
      size_for_rows(has_callable);
    } else {
      size_for_table(operation == Operation::eliminate_shifted, has_callable);
    }
  }

  /// A word more where that makes them odd, so that neighbours start in different memory banks.
  constexpr int segment_bytes() const {
    if (has_factored_tree) return 2 * type.unknown() + type.value.bytes();
    if (type.reach > 1) return type.record() + type.value.bytes();
    if (type.has_sums) return type.record();
    return static_cast<int>(round_up(Index{5} * type.coefficient(), type.unknown())) +
           2 * type.unknown();
  }

  constexpr int slots(int segments) const { return pads_slots ? padded_slot(segments) : segments; }

  /// A tree of runs, and for linked teams a number and a tree of chunks.
  constexpr int tree_bytes(int lanes, int runs, int linked_chunks) const {
    const int link_slots = linked_chunks > 0 ? slots(lanes * linked_chunks) + 1 : 0;
    return (slots(lanes * runs) + link_slots) * segment_bytes();
  }

  /// The TableScratch follows the trees. The stage serves before and after them. The matrix of
  /// tracers comes last.
  constexpr int scratch_bytes(int lanes, int runs, int linked_chunks) const {
    return slots(lanes * runs) * matrix_slot_bytes +
           std::max(tree_bytes(lanes, runs, linked_chunks) +
                        runs * (table.run_words(run_length) + lanes * table.inverses) *
                            type.coef.bytes(),
                    stages ? lanes * runs * (run_length + 1) *
                                 (type.reach > 1 ? type.value : type.cell).bytes()
                           : 0);
  }

  SystemType type;
  bool stages;               ///< whether rows pass through a RowStage
  int run_length = 0;        ///< the rows in one thread's registers
  int resident_threads = 0;  ///< whose registers fit on a multiprocessor
  TableScratch table;
  bool shortens_runs = false;  ///< whether a KernelChoice may give threads fewer rows
  bool has_factored_tree = false;
  bool may_link = true;
  bool pads_slots = true;
  int matrix_slot_bytes = 0;  ///< of a TracerTree

 private:
  constexpr void size_for_band(bool has_table) {
    const int word = type.value.bytes();
    run_length = (has_table ? 32 : 16) / (word > 8 ? 2 : 1);
    resident_threads = word <= (has_table ? 8 : 4) ? 384 : 256;
    if (has_table && type.reach == 2) resident_threads = word <= 8 ? 512 : 384;
    has_factored_tree = has_table;
    may_link = !has_table;
    // Scratch limits such a team, and its lanes spread over the banks anyway.
    pads_slots = has_table || stages;
  }

  constexpr void size_for_rows(bool has_callable) {
    const bool is_long = type.value.bytes() == 8 && type.cell.bytes() == 8 &&
                         (!stages || has_callable || type.has_sums);
    run_length = is_long || type.cell.bytes() == 4 ? 16 : 8;
    resident_threads = is_long || segment_bytes() > 64 ? 384 : 512;
    if (segment_bytes() > 80) resident_threads = 256;
  }

  /// Teams along rows read the table in place, so their runs must be as long for both Operations.
  constexpr void size_for_table(bool is_shifted, bool has_callable) {
    const int row_bytes = type.value.bytes() + (is_shifted ? type.coef.bytes() : 0) +
                          (type.cell.bytes() < type.value.bytes() ? type.cell.bytes() : 0);
    const bool is_long =
        stages ? type.cell.bytes() == 4 : type.value.bytes() <= 8 && row_bytes <= 16;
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
