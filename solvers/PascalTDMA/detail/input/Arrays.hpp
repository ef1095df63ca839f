#pragma once

// The arrays that kernels read: stored, or computed by a user's callable. Each offers
// at(line, row), and read<Most>(line, run, take), which calls take(k, entry) for every k below
// Most.

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/backend/DeviceHints.hpp>
#include <PascalTDMA/detail/input/LineEnds.hpp>
#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace PascalTDMA::detail {

/// `count` rows, `step` apart. The count may be negative.
struct Run {
  Index first;
  int count;
  int step = 1;

  KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const { return k < count; }
  KOKKOS_FORCEINLINE_FUNCTION Index row(int k) const { return first + Index{k} * step; }
};

/// Calls visit(k, cell) for the first `count` of Most cells. k is a constant once this is unrolled,
/// so arrays that it indexes stay in registers.
template <int Most, class T, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_cell(T* cell, Index stride, int count,
                                               const Visit& visit) {
  if (count < Most) {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k, cell += stride) {
      if (k < count) visit(k, *cell);
    }
  } else if (std::is_const_v<T> && Most <= 16 && stride == 1) {
    visit_contiguous<Most>(cell, visit);
  } else {
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k, cell += stride) visit(k, *cell);
  }
}

template <int Most, class T, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Lines<T>& cells, Index line, const Run& run,
                                              const Visit& visit) {
  for_each_cell<Most>(cells.at(line, run.first), run.step * cells.row_stride, run.count, visit);
}

/// Starts to bring the run into a GPU's level-2 cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_rows(const Lines<T>& cells, Index line, const Run& run) {
  const T* cell = cells.at(line, run.first);
  PASCALTDMA_DO_NOT_UNROLL
  for (int k = 0; k < run.count; ++k, cell += run.step * cells.row_stride) prefetch_to_l2(cell);
}

/// A View of any rank and layout, or a number. They share one type, and so one compiled kernel.
template <class T>
struct Stored {
  using Entry = T;

  Lines<const T> cells;  ///< without data for a number
  T number{};

  KOKKOS_FORCEINLINE_FUNCTION bool is_number() const { return cells.data == nullptr; }

  KOKKOS_FORCEINLINE_FUNCTION T at(Index line, Index row) const {
    return is_number() ? number : *cells.at(line, row);
  }

  /// Past the run's end the entries mean nothing.
  template <int Most, class Take>
  PASCALTDMA_DEVICE_INLINE void read(Index line, const Run& run, const Take& take) const {
    if (!is_number() && run.has(Most - 1)) return for_each_row<Most>(cells, line, run, take);
    // Every path must set every entry, or a GPU reserves its register through the whole kernel.
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k) take(k, number);
    if (!is_number() && !run.has(Most - 1)) for_each_row<Most>(cells, line, run, take);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Index line, const Run& run) const {
    if (!is_number()) prefetch_rows(cells, line, run);
  }
};

/// The byte of a truth value. Some Fortran compilers store true as 0xFF, which no bool may hold.
using Mark = std::uint8_t;

/// A user's callable of the field's own `Rank` indices. `Allowed` is SameRows or RaggedRows.
template <class T, class Function, int Rank, class Allowed>
struct Computed {
  using Entry = T;
  using Indices = Kokkos::Array<Index, Rank>;

  Function function;
  Kokkos::Array<int, Rank> order;        ///< of the dimensions, as the Traversal has it
  Kokkos::Array<Divisor, Rank> extents;  ///< in that order
  int axis;
  Allowed allowed;

  /// The index along the axis is left to the caller.
  KOKKOS_FORCEINLINE_FUNCTION Indices indices_of(Index line) const {
    Indices indices{};
    PASCALTDMA_UNROLL
    for (int place = 0; place + 1 < Rank; ++place) {
      const Index slower = place + 2 < Rank ? extents[place].into(line) : 0;
      PASCALTDMA_UNROLL
      for (int dimension = 0; dimension < Rank; ++dimension) {
        indices[dimension] =
            dimension == order[place] ? line - slower * extents[place].value : indices[dimension];
      }
      line = slower;
    }
    return indices;
  }

  /// At `indices`, but with `index` in the dimension `varied`.
  KOKKOS_FORCEINLINE_FUNCTION T call(const Indices& indices, int varied, Index index) const {
    return call(indices, varied, index, std::make_integer_sequence<int, Rank>());
  }

  /// Other rows repeat the nearest allowed one. A branch per row would keep the callable's loads
  /// from being in flight together.
  template <int Most, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(Index line, const Run& run, const Take& take) const {
    const RowRange rows = run.has(0) ? allowed.of(line) : RowRange();
    if (rows.is_empty()) {
      PASCALTDMA_UNROLL
      for (int k = 0; k < Most; ++k) take(k, T(0));
      return;
    }
    const Indices indices = indices_of(line);
    if (rows.has(run.row(1)) && rows.has(run.row(Most - 2)))
      return read_whole<Most>(indices, run, rows, take);
    // Counted from `first`, the rows fit an int.
    const Index first = nearest(rows, run.first);
    const auto span = static_cast<int>(nearest(rows, run.row(Most - 1)) - first);
    const auto start =
        static_cast<int>(Kokkos::clamp<Index>(run.first - first, -Index{Most} * run.step, 0));
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k)
      take(k, call(indices, axis, first + Kokkos::clamp(start + k * run.step, 0, span)));
  }

  KOKKOS_FORCEINLINE_FUNCTION T at(Index line, Index row) const {
    const RowRange rows = allowed.of(line);
    return rows.is_empty() ? T(0) : call(indices_of(line), axis, nearest(rows, row));
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Index /*line*/, const Run& /*run*/) const {}

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Index nearest(const RowRange& rows, Index row) {
    return Kokkos::clamp(row, rows.begin, rows.end - 1);
  }

  /// With a constant axis and plain indices, neighbouring rows share their addresses and loads.
  template <int Most, int Axis = 0, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read_whole(const Indices& indices, const Run& run,
                                              const RowRange& rows, const Take& take) const {
    if constexpr (Axis + 1 < Rank) {
      if (axis != Axis) return read_whole<Most, Axis + 1>(indices, run, rows, take);
    }
    PASCALTDMA_UNROLL
    for (int k = 0; k < Most; ++k) {
      const bool is_inner = k > 0 && k + 1 < Most;
      take(k, call(indices, Axis, is_inner ? run.row(k) : nearest(rows, run.row(k))));
    }
  }

  template <int... Dimension>
  KOKKOS_FORCEINLINE_FUNCTION T call(const Indices& indices, int varied, Index index,
                                     std::integer_sequence<int, Dimension...> /*unused*/) const {
    return convert<T>(function((Dimension == varied ? index : indices[Dimension])...));
  }
};

template <class Array>
inline constexpr bool is_computed = false;
template <class T, class Function, int Rank, class Allowed>
inline constexpr bool is_computed<Computed<T, Function, Rank, Allowed>> = true;

}  // namespace PascalTDMA::detail
