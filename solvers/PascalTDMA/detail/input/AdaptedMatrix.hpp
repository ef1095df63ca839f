#pragma once

// What `ragged`, `transposed` and `Diffusion` make of a RowMatrix. They are chosen at run time, so
// that one compiled kernel serves all their combinations.

#include <PascalTDMA/detail/input/LineSystem.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <tuple>
#include <type_traits>

namespace PascalTDMA::detail {

/// Some of the first 32 rows of a Run.
struct RowMask {
  static constexpr int most = 32;

  std::uint32_t bits;

  KOKKOS_FORCEINLINE_FUNCTION static RowMask of(const RowRange& rows, const Run& run) {
    const auto before = [&](Index row) {
      const auto distance =
          static_cast<unsigned>(Kokkos::clamp<Index>(row - run.first, 0, Index{most} * run.step));
      return (std::uint64_t{1} << (distance + run.step - 1) / run.step) - 1;
    };
    return {static_cast<std::uint32_t>(before(rows.end) & ~before(rows.begin))};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const { return (bits >> k & 1U) != 0; }
};

template <class PlainMatrix>
struct AdaptedMatrix : PlainMatrix {
  using Entry = typename PlainMatrix::Entry;

  Bounds bounds{};
  bool is_diffusion = false;  ///< the diagonals are its below, mass and above
  bool is_transposed = false;
  /// For a transpose, the upper just before this rank's rows and the lower just after them. They
  /// are numbers where no other rank has those.
  Stored<Entry> upper_before{}, lower_after{};

  template <class Coef>
  struct RunTerms {
    static constexpr bool pins_last = false;

    Coef shift;
    RowMask has_lower, has_upper, is_free;  ///< a row that is not free reads x = 0
    RowMask solved;

    KOKKOS_FORCEINLINE_FUNCTION RowRole<> role(int k) const {
      return {{!has_lower.has(k)}, {!has_upper.has(k)}, !is_free.has(k)};
    }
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
    const RowMask solved = RowMask::of(own.line, run);
    const auto without = [&](bool applies, Index row) {
      const bool is_in_run = applies && row >= run.first && row < run.first + RowMask::most;
      return is_in_run ? ~(1U << (row - run.first)) : ~0U;
    };
    const std::uint32_t is_free = solved.bits & without(this->is_pinned(line), own.pinned_row());
    return {convert<Coef>(own.line.is_empty() ? Entry(0) : Entry(this->shift.at(line, 0))),
            {is_free & without(own.is_open, own.line.begin)},
            {is_free & without(own.is_open, own.line.end - 1)},
            {is_free},
            solved};
  }

  KOKKOS_FORCEINLINE_FUNCTION RowMask solved_in(Index line, const Run& run) const {
    return RowMask::of(ends_of(line).line, run);
  }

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

/// The arrays are those that `typed` takes.
template <class Entry, class... Arrays>
auto adapted_matrix(const MatrixDescription& matrix, const Arrays&... arrays) {
  const auto& [lower, diagonal, upper, given_shift] = std::tie(arrays...);
  auto a = typed<Entry>(matrix.diagonal(-1), lower);
  auto b = typed<Entry>(matrix.diagonal(0), diagonal);
  auto c = typed<Entry>(matrix.diagonal(1), upper);
  auto shift = typed<Entry>(matrix.shift, given_shift);
  return AdaptedMatrix<RowMatrix<Entry, decltype(a), decltype(b), decltype(c), decltype(shift)>>{
      {{shift, matrix.ends, matrix.pinned, matrix.pins_zero_shift}, a, b, c},
      matrix.bounds,
      matrix.is_diffusion,
      matrix.is_transposed,
      matrix.outside[0].as<Entry>(),
      matrix.outside[1].as<Entry>()};
}

}  // namespace PascalTDMA::detail
