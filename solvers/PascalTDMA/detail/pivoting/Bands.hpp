#pragma once

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/pivoting/SlidingLU.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <limits>

namespace PascalTDMA::detail {

/// A row of a tridiagonal matrix.
template <class Coef>
struct Coefficients {
  Coef a, b, c;
};

/// The diagonal of a pinned row. It stays the largest entry when rows are equilibrated, and so is
/// the first pivot.
template <class Coef>
KOKKOS_FUNCTION Coef pinned_diagonal() {
  return Coef(Kokkos::Experimental::finite_max_v<RealOf<Coef>>);
}

/// A whole line as a band matrix. A cyclic one takes rows from both ends in turn, which brings the
/// corners next to the diagonal.
struct BandShape {
  Index rows = 0;
  bool cyclic = false;
  Index lanes = 1;  ///< the lines whose words lie side by side
  int reach = 1;    ///< of a row on either side: 2 for five diagonals

  /// The diagonals on either side of the main one.
  KOKKOS_FUNCTION int width() const { return (cyclic ? 2 : 1) * reach; }
  /// The words per column, with those that row swaps fill in.
  KOKKOS_FUNCTION int height() const { return 3 * width() + 1; }

  /// On an open line, the rows beyond its ends lie outside.
  KOKKOS_FUNCTION Index place(Index row) const {
    if (!cyclic) return row;
    if (row < 0 || row >= rows) row = (row + 2 * rows) % rows;
    return Kokkos::min(2 * row, 2 * (rows - row) - 1);
  }

  KOKKOS_FUNCTION Index row_at(Index place) const {
    if (!cyclic) return place;
    return place % 2 == 0 ? place / 2 : rows - 1 - place / 2;
  }
};

/// Kokkos Kernels' offsets are ints.
constexpr bool is_addressable(Index words, Index stride) {
  return words * stride <= std::numeric_limits<int>::max();
}

/// Storage for `count` lines of `words` words, in blocks of `lanes` lines.
class Interleaved {
 public:
  Interleaved(Index count, Index words, Index lanes)
      : count_(count),
        words_(words),
        // With room for a complex line as two real ones.
        block_(count >= lanes && is_addressable(words, 2 * lanes) ? lanes : 1) {}

  Index size() const { return round_up(count_, block_) * words_; }

  template <class T>
  Lines<T> take(Arena& arena) const {
    return {arena.take<T>(size()),
            {.inner_stride = 1, .inner_lines = block_, .middle_jump = block_ * (words_ - 1)},
            block_};
  }

 private:
  Index count_, words_, block_;
};

/// Matrices in LAPACK's band storage, and then their LU factors.
template <class Coef>
struct Bands : BandShape {
  Bands(const BandShape& shape, Index count, Arena arena)
      : BandShape(shape),
        matrices(count),
        entries(Interleaved(count, rows * height(), lanes).take<Coef>(arena)),
        swaps(Interleaved(count, rows, lanes).take<int>(arena)),
        scales(Interleaved(count, rows, lanes).take<RealOf<Coef>>(arena)),
        statuses(arena.take<FactorStatus>(count)) {}

  static Index bytes(const BandShape& shape, Index count) {
    return Arena::bytes_for<Coef>(
               Interleaved(count, shape.rows * shape.height(), shape.lanes).size()) +
           Arena::bytes_for<int>(Interleaved(count, shape.rows, shape.lanes).size()) +
           Arena::bytes_for<RealOf<Coef>>(Interleaved(count, shape.rows, shape.lanes).size()) +
           Arena::bytes_for<FactorStatus>(count);
  }

  KOKKOS_FUNCTION void set_row(Index matrix, Index row, const Coefficients<Coef>& given) const {
    set_row(matrix, row, Kokkos::Array<Coef, 3>{given.a, given.b, given.c});
  }

  /// Equilibrates the row. `given` has an entry for each of the line's diagonals.
  template <std::size_t Count>
  KOKKOS_FUNCTION void set_row(Index matrix, Index row,
                               const Kokkos::Array<Coef, Count>& given) const {
    using Real = RealOf<Coef>;
    constexpr int count = Count;
    std::uint32_t size = 0;
    bool is_zero = true;
    Index columns[count];
    for (int k = 0; k < count; ++k) {
      size = Kokkos::max(size, size_bits(given[k]));
      is_zero = is_zero && size_is_zero(given[k]);
      columns[k] = place(row + k - count / 2);
    }
    const Index own = columns[count / 2];
    const Real scale = equilibrating_scale<Real>(size);
    const Real mark = is_zero ? 0 : -1;
    *scales.at(matrix, own) = is_zero || size >= infinite_size<Real> ? mark : scale;
    Coef* const band = entries.at(matrix, 0);
    // gbtrf clears the fill-in, but misses an entry of it from width 2 on.
    for (int offset = -width(); offset <= (width() > 1 ? 2 : 1) * width(); ++offset) {
      const Index column = own + offset;
      if (column < 0 || column >= rows) continue;
      Coef sum(0);
      for (int k = 0; k < count; ++k) {
        if (column == columns[k]) sum += scale * given[k];
      }
      band[(column * height() + (2 * width() - offset)) * entries.row_stride] = sum;
    }
  }

  Index matrices;
  Lines<Coef> entries;
  Lines<int> swaps;
  Lines<RealOf<Coef>>
      scales;  ///< of the equilibrated rows; 0 for a row of zeros, and -1 if not finite
  FactorStatus* statuses;
};

/// Lines that are solved with Bands.
struct BandUsers {
  Index count;
  LineMap to_matrix;
  Index first;  ///< added to a line before `to_matrix`
  FaultFlags faults;

  KOKKOS_FUNCTION Index matrix_of(Index line) const { return to_matrix(first + line); }
};

}  // namespace PascalTDMA::detail
