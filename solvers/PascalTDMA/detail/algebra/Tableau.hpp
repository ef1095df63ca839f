#pragma once

// The algebra of the stable solver: elimination by Givens rotations. Row swaps would let the
// couplings to a piece's first unknowns grow without bound.
//
// A *border* is the z = 2 * reach * block unknowns around a cut between rows. A *piece* of a line
// reduces to z equations in the borders at its two ends, `in` and `out`.

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/numbers/Arithmetic.hpp>
#include <PascalTDMA/detail/numbers/FloatBits.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// Words that lie `stride` apart, so that those of neighbouring threads lie together.
template <class T>
struct Words {
  T* first;
  Index stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](Index k) const { return first[k * stride]; }
  KOKKOS_FORCEINLINE_FUNCTION Words operator+(Index k) const {
    return {first + k * stride, stride};
  }
};

/// A piece's equations as [out | in | d], and a last row with the largest entry that each column
/// has had.
KOKKOS_FUNCTION constexpr int piece_words(int z) { return (z + 1) * (2 * z + 1); }

/// What m unknowns leave for the way back.
KOKKOS_FUNCTION constexpr int pivot_words(int z, int m) { return m * (m + 2 * z + 1); }

KOKKOS_FUNCTION constexpr int tableau_words(int z, int m) { return (z + m + 1) * (m + 2 * z + 1); }

/// Relative to the size of a column.
struct Tolerances {
  double pivot;     ///< below this the line is singular to rounding
  double entry;     ///< an equation of such entries is redundant
  double residual;  ///< the right-hand side that a redundant equation may have
};

/// From the best to the worst.
enum class Solvability { regular, singular, none };

/// A piece's z equations, m new ones, and the sizes of the columns. The columns are the m unknowns
/// to eliminate, the next `out`, `in`, and d. With Z and M it lies in registers, and otherwise in
/// memory.
template <class T, int Z = 0, int M = 0>
class Tableau {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Tableau(int z, int m, const Words<T>& memory)
      : z_(z), m_(m), memory_(memory) {}

  KOKKOS_FORCEINLINE_FUNCTION int z() const { return Z > 0 ? Z : z_; }
  KOKKOS_FORCEINLINE_FUNCTION int m() const { return Z > 0 ? M : m_; }
  KOKKOS_FORCEINLINE_FUNCTION int rhs() const { return m() + 2 * z(); }
  KOKKOS_FORCEINLINE_FUNCTION int sizes() const { return z() + m(); }

  KOKKOS_FORCEINLINE_FUNCTION T& at(int row, int column) {
    if constexpr (Z > 0) {
      return words_[row * (rhs() + 1) + column];
    } else {
      return memory_[row * (rhs() + 1) + column];
    }
  }

  /// These two begin and end a series of steps.
  KOKKOS_FORCEINLINE_FUNCTION void load(const Words<T>& piece) {
    for_each(sizes() + 1, rhs() + 1, [&](int row, int column) { at(row, column) = T(0); });
    for_each_of_piece([&](int word, T& own) { own = piece[word]; });
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(const Words<T>& piece) {
    for_each_of_piece([&](int word, const T& own) { piece[word] = own; });
  }

  /// Takes the next piece as the new equations. m must be z.
  KOKKOS_FORCEINLINE_FUNCTION void append(const Words<T>& piece) {
    for_each(z() + 1, 2 * z() + 1, [&](int row, int column) {
      const int own = column < 2 * z() ? (column + z()) % (2 * z()) : rhs();
      const T word = piece[row * (2 * z() + 1) + column];
      at(z() + row, own) = row < z() ? word : T(larger(magnitude(word), size(own)));
    });
  }

  /// Makes `in` the same unknowns as `out`. That closes a line: an open one has zeros in its
  /// corners.
  KOKKOS_FORCEINLINE_FUNCTION void wrap_round() {
    for_each(z(), z(), [&](int row, int k) {
      at(row, k) += at(row, 2 * z() + k);
      at(row, 2 * z() + k) = T(0);
      if (row == 0) at(sizes(), k) = T(larger(size(k), size(2 * z() + k)));
    });
  }

  /// Turns the first m of `rows` equations into pivot rows, with the reciprocals of their pivots.
  KOKKOS_FORCEINLINE_FUNCTION Solvability eliminate(int rows, const Tolerances& tolerances) {
    Solvability worst = Solvability::regular;
    PASCALTDMA_UNROLL_BY(2)
    for (int k = 0, count = m(); k < count; ++k) {
      if (is_negligible(k, k, rows, tolerances.pivot)) [[unlikely]] {
        if (!set_free(k, rows, tolerances)) fail();
        worst = has_failed() ? Solvability::none : Solvability::singular;
        continue;
      }
      gather(k, k, rows, k);
      at(k, k) = T(1) / at(k, k);
    }
    return worst;
  }

  KOKKOS_FORCEINLINE_FUNCTION void keep_pivots(const Words<T>& kept) {
    for_each(m(), rhs() + 1,
             [&](int row, int column) { kept[row * (rhs() + 1) + column] = at(row, column); });
  }

  /// Drops the pivot rows and their unknowns, and clears the place of the next.
  KOKKOS_FORCEINLINE_FUNCTION void advance() {
    for_each(sizes() + 1, rhs() + 1, [&](int row, int column) {
      const bool is_left = row < z() || row == sizes();
      const bool stays = is_left && (column < z() || column >= z() + m());
      at(row, column) =
          stays ? at(row < z() ? row + m() : row, column < z() ? column + m() : column) : T(0);
    });
  }

  /// A failure spreads as the size of d.
  KOKKOS_FORCEINLINE_FUNCTION void fail() {
    at(sizes(), rhs()) = T(Kokkos::Experimental::infinity_v<double>);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has_failed() { return !is_finite(at(sizes(), rhs())); }

  /// On the way back, the first row holds the value of each column's unknown.
  KOKKOS_FORCEINLINE_FUNCTION T& unknown(int column) { return at(0, column); }

  /// Finds the first m unknowns from the others.
  KOKKOS_FORCEINLINE_FUNCTION void back_substitute(const Words<T>& kept) {
    PASCALTDMA_UNROLL_BY(2)
    for (int k = m() - 1; k >= 0; --k) {
      const Words<T> row = kept + k * (rhs() + 1);
      T x = row[rhs()];
      PASCALTDMA_UNROLL_BY(8)
      for (int column = rhs() - 1; column > k; --column) x -= row[column] * unknown(column);
      unknown(k) = row[k] * x;
    }
  }

  /// Makes the first z unknowns the `out` of the step before.
  KOKKOS_FORCEINLINE_FUNCTION void retreat() {
    PASCALTDMA_UNROLL_BY(2)
    for (int k = z() - 1; k >= 0; --k) unknown(m() + k) = unknown(k);
  }

  /// No pivot is left for unknown k, so it is set to 0, and a redundant equation goes in place of
  /// its pivot row. Returns whether that equation holds.
  KOKKOS_FUNCTION PASCALTDMA_NOINLINE bool drop_equation(int k, int rows,
                                                         const Tolerances& tolerances) {
    const int last = rows - 1;
    bool holds = true;
    for (int column = k + 1, top = k; column < rhs(); ++column) {
      if (is_negligible(top, column, rows, tolerances.entry)) continue;
      holds = holds && top < last;
      if (top < last) gather(top++, column, rows, k + 1);
    }
    holds = holds && is_negligible(last, rhs(), rows, tolerances.residual);
    for (int column = k; column <= rhs(); ++column) {
      at(last, column) = at(k, column);
      at(k, column) = T(0);
    }
    return holds;
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(int rows, int columns, const Visit& visit) {
    PASCALTDMA_UNROLL_BY(5)
    for (int row = 0; row < rows; ++row) {
      PASCALTDMA_UNROLL_BY(7)
      for (int column = 0; column < columns; ++column) visit(row, column);
    }
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_of_piece(const Visit& visit) {
    for_each(z() + 1, 2 * z() + 1, [&](int row, int column) {
      visit(row * (2 * z() + 1) + column,
            at(row < z() ? row : sizes(), column < z() ? column : m() + column));
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION double size(int column) { return magnitude(at(sizes(), column)); }

  KOKKOS_FORCEINLINE_FUNCTION bool is_negligible(int top, int column, int rows, double tolerance) {
    double largest = 0;
    PASCALTDMA_UNROLL_BY(4)
    for (int row = top; row < rows; ++row) largest = larger(largest, magnitude(at(row, column)));
    return largest <= tolerance * size(column);
  }

  /// Clears a column below the row `top`. The columns before `from` are no longer needed.
  KOKKOS_FORCEINLINE_FUNCTION void gather(int top, int column, int rows, int from) {
    PASCALTDMA_UNROLL_BY(3)
    for (int row = top + 1; row < rows; ++row) {
      if (size_is_zero(at(row, column))) continue;
      T a = at(top, column);
      T b = at(row, column);
      const auto squares = [&] { return Kokkos::real(conjugate(a) * a + conjugate(b) * b); };
      // The equations are scaled to about 1, so their squares can only underflow.
      if (squares() < 0x1p-900) [[unlikely]] {
        const double scale = scale_for(larger(magnitude(a), magnitude(b)));
        a *= scale;
        b *= scale;
      }
      const double inverse = Kokkos::rsqrt(squares());
      const T c = inverse * a;
      const T s = inverse * b;
      PASCALTDMA_UNROLL_BY(7)
      for (int other = from, last = rhs(); other <= last; ++other) {
        const T upper = at(top, other);
        at(top, other) = conjugate(c) * upper + conjugate(s) * at(row, other);
        at(row, other) = c * at(row, other) - s * upper;
      }
    }
  }

  /// On a copy, since its run-time indices would take the words out of the registers.
  KOKKOS_FORCEINLINE_FUNCTION bool set_free(int k, int rows, const Tolerances& tolerances) {
    if constexpr (Z == 0) {
      return drop_equation(k, rows, tolerances);
    } else {
      T words[tableau_words(Z, M)];
      Tableau<T> copy(Z, M, {words, 1});
      for_each(sizes() + 1, rhs() + 1,
               [&](int row, int column) { copy.at(row, column) = at(row, column); });
      const bool holds = copy.drop_equation(k, rows, tolerances);
      for_each(sizes(), rhs() + 1,
               [&](int row, int column) { at(row, column) = copy.at(row, column); });
      return holds;
    }
  }

  int z_, m_;
  Words<T> memory_;
  T words_[tableau_words(Z, M)];
};

}  // namespace PascalTDMA::detail
