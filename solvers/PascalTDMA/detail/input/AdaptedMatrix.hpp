#pragma once

// What `ragged`, `transposed` and `Diffusion` make of a RowMatrix. They are chosen at run time, so
// that one compiled kernel serves all their combinations.

#include <PascalTDMA/detail/input/HostArray.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>
#include <PascalTDMA/detail/kernels/gpu/Teams.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace PascalTDMA::detail {

template <class PlainMatrix>
struct AdaptedMatrix : PlainMatrix {
  using Entry = typename PlainMatrix::Entry;

  Bounds bounds{};
  bool is_diffusion = false;  ///< the diagonals are its below, mass and above
  bool is_transposed = false;
  /// For a transpose, the upper just before this rank's rows and the lower just after them. They
  /// are numbers where no other rank has those.
  Stored<Entry> upper_before{}, lower_after{};

  /// Rows count from the run's first.
  template <class Coef>
  struct RunTerms {
    static constexpr bool pins_last = false;

    Coef shift;
    int begin, end, pinned;

    KOKKOS_FORCEINLINE_FUNCTION RowRole<> role(int k) const {
      return {k == begin, k == end - 1, k < begin || k >= end || k == pinned};
    }
    KOKKOS_FORCEINLINE_FUNCTION RowRole<> early_role(int k) const { return role(k); }
  };

  template <int Most, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void load(Index line, const Run& run,
                                        Row<Entry, Cell> (&rows)[Most]) const {
    is_transposed ? load_transposed(line, run, rows) : PlainMatrix::load(line, run, rows);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_terms(Index line) const {
    PlainMatrix::prefetch_terms(line);
    if (!bounds.begin.is_number()) prefetch_to_l2(bounds.begin.cells.at(line, 0));
    if (!bounds.end.is_number()) prefetch_to_l2(bounds.end.cells.at(line, 0));
  }

  PASCALTDMA_DEVICE_INLINE LineEnds ends_of(Index line) const {
    return bounds.narrow(this->ends, line);
  }

  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION RunTerms<Coef> terms(Index line, const Run& run) const {
    const LineEnds own = ends_of(line);
    const auto in_run = [&](Index row) {
      return static_cast<int>(Kokkos::clamp<Index>(row - run.first, -1, run.count + 1));
    };
    const Index wrapped = own.is_open ? 0 : 1;
    return {convert<Coef>(own.line.is_empty() ? Entry(0) : Entry(this->shift.at(line, 0))),
            in_run(own.line.begin - wrapped), in_run(own.line.end + wrapped),
            this->is_pinned(line) ? in_run(own.pinned_row()) : -1};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_bad_bounds(Index line) const {
    return bounds.exist && !Bounds::fit(bounds.at(line), this->ends);
  }

  KOKKOS_FORCEINLINE_FUNCTION RowRange solved_rows(Index line) const { return ends_of(line).line; }

  KOKKOS_FORCEINLINE_FUNCTION bool is_adapted() const {
    return bounds.exist || is_diffusion || is_transposed;
  }

 private:
  /// A row's a is the upper of the row before it, and its c the lower of the row after it.
  template <int Most, class Cell>
  PASCALTDMA_DEVICE_INLINE void load_transposed(Index line, const Run& run,
                                                Row<Entry, Cell> (&rows)[Most]) const {
    const bool reaches_end = run.has(0) && run.row(run.count - 1) + 1 == this->ends.rows;
    const int inside = run.count - (reaches_end ? 1 : 0);
    rows[0].a =
        run.has(0) ? entry_beside(this->upper, upper_before, line, run.first - 1) : Entry(0);
    this->upper.template read<Most - 1>(line, {run.row(1) - 1, run.count - 1, run.step},
                                        [&](int k, const auto& a) { rows[k + 1].a = a; });
    this->diagonal.template read<Most>(line, run, [&](int k, const auto& b) { rows[k].b = b; });
    this->lower.template read<Most>(line, {run.first + 1, inside, run.step},
                                    [&](int k, const auto& c) { rows[k].c = c; });
    if (!reaches_end) return;
    const Entry last = entry_beside(this->lower, lower_after, line, this->ends.rows);
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k) rows[k].c = select(k == inside, last, rows[k].c);
  }

  /// The row may lie just outside this rank's. If no other rank has it, the line wraps around.
  template <class Array>
  KOKKOS_FORCEINLINE_FUNCTION Entry entry_beside(const Array& array, const Stored<Entry>& outside,
                                                 Index line, Index row) const {
    const Index rows = this->ends.rows;
    if (row >= 0 && row < rows) return Entry(array.at(line, row));
    return outside.is_number() ? Entry(array.at(line, row < 0 ? rows - 1 : 0))
                               : outside.at(line, 0);
  }
};

/// The arrays for which the library holds compiled kernels: numbers and Views, and on a CPU
/// callables too.
template <class Exec, class T>
using UniformArray = std::conditional_t<Teams<Exec>::exist, Stored<T>, HostArray<T>>;

template <class Exec, class Entry>
using UniformMatrix = AdaptedMatrix<RowMatrix<Entry, UniformArray<Exec, Entry>>>;

}  // namespace PascalTDMA::detail
