#pragma once

// Small matrices as the Coefs of Elimination.hpp, and their columns as its Values.

#include <PascalTDMA/detail/algebra/Elimination.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// T is a number, or a SIMD vector of them.
template <class T, int N, int Columns = N>
struct Block {
  T at[N][Columns];

  Block() = default;

  /// That multiple of the identity.
  KOKKOS_FORCEINLINE_FUNCTION explicit Block(int multiple) {
    PASCALTDMA_UNROLL_BY(2)
    for (int p = 0; p < N; ++p) {
      PASCALTDMA_UNROLL_BY(8)
      for (int q = 0; q < Columns; ++q) at[p][q] = T(p == q ? multiple : 0);
    }
  }

  /// With each number in every lane.
  template <class From>
  KOKKOS_FORCEINLINE_FUNCTION explicit Block(const Block<From, N, Columns>& other) {
    PASCALTDMA_UNROLL_BY(4)
    for (int k = 0; k < N * Columns; ++k)
      at[k / Columns][k % Columns] = T(other.at[k / Columns][k % Columns]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Block operator+(Block other) const {
    PASCALTDMA_UNROLL_BY(2)
    for (int p = 0; p < N; ++p) {
      PASCALTDMA_UNROLL_BY(8)
      for (int q = 0; q < Columns; ++q) other.at[p][q] = at[p][q] + other.at[p][q];
    }
    return other;
  }

  KOKKOS_FORCEINLINE_FUNCTION Block operator-(const Block& other) const {
    Block difference;
    PASCALTDMA_UNROLL_BY(2)
    for (int p = 0; p < N; ++p) {
      PASCALTDMA_UNROLL_BY(8)
      for (int q = 0; q < Columns; ++q) difference.at[p][q] = at[p][q] - other.at[p][q];
    }
    return difference;
  }
};

template <class T, int N>
inline constexpr int rows_of<Block<T, N>> = N;

template <class T, int N, int Columns>
struct RealPart<Block<T, N, Columns>> {
  using type = RealOf<T>;
};

template <class T, int N, int Columns>
KOKKOS_FORCEINLINE_FUNCTION Block<T, N, Columns> operator*(const Block<T, N>& left,
                                                           const Block<T, N, Columns>& right) {
  Block<T, N, Columns> product;
  PASCALTDMA_UNROLL_BY(2)
  for (int p = 0; p < N; ++p) {
    PASCALTDMA_UNROLL_BY(8)
    for (int q = 0; q < Columns; ++q) {
      T sum = left.at[p][0] * right.at[0][q];
      PASCALTDMA_UNROLL_BY(8)
      for (int k = 1; k < N; ++k) sum = sum + left.at[p][k] * right.at[k][q];
      product.at[p][q] = sum;
    }
  }
  return product;
}

/// The size of the trace. A norm would change with the units of the components.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> magnitude(const Block<T, N>& block) {
  T trace = block.at[0][0];
  PASCALTDMA_UNROLL_BY(8)
  for (int p = 1; p < N; ++p) trace = trace + block.at[p][p];
  return magnitude(trace);
}

template <class T, int N, int Columns>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t size_bits(const Block<T, N, Columns>& block) {
  std::uint32_t size = 0;
  PASCALTDMA_UNROLL
  for (int k = 0; k < N * Columns; ++k)
    size = Kokkos::max(size, size_bits(block.at[k / Columns][k % Columns]));
  return size;
}

/// Stands for the inverse of a Block: LU factors with row swaps. An explicit inverse would raise
/// the residual by the block's condition number.
template <class T, int N>
class BlockLU {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit BlockLU(const Block<T, N>& block) : lu_(block) {
    auto& a = lu_.at;
    PASCALTDMA_UNROLL_BY(8)
    for (int k = 0; k < N; ++k) {
      PASCALTDMA_UNROLL_BY(8)
      for (int p = k + 1; p < N; ++p) {
        swaps_[k][p] = magnitude(a[p][k]) > magnitude(a[k][k]);
        PASCALTDMA_UNROLL_BY(8)
        for (int q = k; q < N; ++q) swap_if(swaps_[k][p], a[k][q], a[p][q]);
      }
      a[k][k] = reciprocal(a[k][k]);
      PASCALTDMA_UNROLL_BY(8)
      for (int p = k + 1; p < N; ++p) {
        a[p][k] = a[p][k] * a[k][k];
        PASCALTDMA_UNROLL_BY(8)
        for (int q = k + 1; q < N; ++q) a[p][q] = a[p][q] - a[p][k] * a[k][q];
      }
    }
  }

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION Block<T, N, Columns> operator*(
      const Block<T, N, Columns>& right) const {
    Block<T, N, Columns> solution;
    PASCALTDMA_UNROLL_BY(2)
    for (int q = 0; q < Columns; ++q) {
      T x[N];
      PASCALTDMA_UNROLL_BY(8)
      for (int p = 0; p < N; ++p) x[p] = right.at[p][q];
      solve(x);
      PASCALTDMA_UNROLL_BY(8)
      for (int p = 0; p < N; ++p) solution.at[p][q] = x[p];
    }
    return solution;
  }

 private:
  using Comparison = decltype(RealOf<T>() > RealOf<T>());

  KOKKOS_FORCEINLINE_FUNCTION static void swap_if(const Comparison& swaps, T& one, T& other) {
    const T first = one;
    one = select(swaps, other, first);
    other = select(swaps, first, other);
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(T (&x)[N]) const {
    PASCALTDMA_UNROLL_BY(8)
    for (int k = 0; k < N; ++k) {
      PASCALTDMA_UNROLL_BY(8)
      for (int p = k + 1; p < N; ++p) swap_if(swaps_[k][p], x[k], x[p]);
      PASCALTDMA_UNROLL_BY(8)
      for (int p = k + 1; p < N; ++p) x[p] = x[p] - lu_.at[p][k] * x[k];
    }
    PASCALTDMA_UNROLL_BY(8)
    for (int k = N - 1; k >= 0; --k) {
      PASCALTDMA_UNROLL_BY(8)
      for (int q = k + 1; q < N; ++q) x[k] = x[k] - lu_.at[k][q] * x[q];
      x[k] = lu_.at[k][k] * x[k];
    }
  }

  Block<T, N> lu_;  // with the reciprocals of the pivots
  Comparison swaps_[N][N];
};

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION BlockLU<T, N> reciprocal(const Block<T, N>& block) {
  return BlockLU<T, N>(block);
}

template <class T, int N>
using BlockRow = Row<Block<T, N>, Block<T, N, 1>>;
template <class T, int N>
using BlockPivot = PivotRow<Block<T, N>, Block<T, N, 1>>;
template <class T, int N>
using BlockSegment = Segment<Block<T, N>, Block<T, N, 1>>;
template <class T, int N>
using BlockEnds = Ends<Block<T, N, 1>>;

/// x = d - c x_after
template <class T, int N>
struct OpenBlockPivot {
  Block<T, N> c;
  Block<T, N, 1> d;
};

/// A step of the plain Thomas algorithm. It leaves `last.a` alone.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION OpenBlockPivot<T, N> extend_open(BlockRow<T, N>& last,
                                                             const BlockRow<T, N>& next,
                                                             Growth<RealOf<T>>& growth) {
  const BlockLU<T, N> inverse(last.b);
  const OpenBlockPivot<T, N> pivot{inverse * last.c, inverse * last.d};
  growth.observe(magnitude(pivot.c));
  growth.require_finite(last.b);
  growth.require_finite(pivot.d);
  last.b = next.b - next.a * pivot.c;
  last.c = next.c;
  last.d = next.d - next.a * pivot.d;
  return pivot;
}

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION Block<T, N, 1> back_substitute(const OpenBlockPivot<T, N>& pivot,
                                                           const Block<T, N, 1>& after) {
  return pivot.d - pivot.c * after;
}

}  // namespace PascalTDMA::detail
