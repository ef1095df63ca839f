#pragma once

// Small matrices as the Coefs of Elimination.hpp, and their columns as its Values.

#include <PascalTDMA/detail/algebra/Growth.hpp>
#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/numbers/Arithmetic.hpp>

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

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> row_sum(const Block<T, N>& block, int p) {
  RealOf<T> sum = magnitude(block.at[p][0]);
  PASCALTDMA_UNROLL_BY(8)
  for (int q = 1; q < N; ++q) sum = sum + magnitude(block.at[p][q]);
  return sum;
}

/// The largest row sum.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> magnitude(const Block<T, N>& block) {
  RealOf<T> largest = row_sum(block, 0);
  PASCALTDMA_UNROLL_BY(8)
  for (int p = 1; p < N; ++p) largest = larger(row_sum(block, p), largest);
  return largest;
}

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION Block<T, N> without_subnormals(Block<T, N> block) {
  PASCALTDMA_UNROLL_BY(32)
  for (int k = 0; k < N * N; ++k)
    block.at[k / N][k % N] = without_subnormals(block.at[k / N][k % N]);
  return block;
}

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION void make_nan(Block<T, N, 1>& column) {
  PASCALTDMA_UNROLL
  for (int p = 0; p < N; ++p) column.at[p][0] = not_a_number<T>();
}

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const Block<T, N, 1>& column) {
  return size_bits(column) < infinite_size<RealOf<T>>;
}

template <class T, int N, int Columns>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t size_bits(const Block<T, N, Columns>& block) {
  std::uint32_t size = 0;
  PASCALTDMA_UNROLL
  for (int k = 0; k < N * Columns; ++k)
    size = Kokkos::max(size, size_bits(block.at[k / Columns][k % Columns]));
  return size;
}

}  // namespace PascalTDMA::detail
