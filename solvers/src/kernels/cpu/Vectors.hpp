#pragma once

// SIMD vectors as the numbers of the algebra, with one line in each lane.

#include <PascalTDMA/detail/algebra/Block.hpp>
#include <PascalTDMA/detail/algebra/RowSums.hpp>
#include <PascalTDMA/detail/backend/Simd.hpp>

namespace PascalTDMA::detail {

/// For a matrix of EntryType and arithmetic on ValueType, in registers of Bytes.
template <int Bytes, class EntryType, class ValueType>
struct VectorsOf {
  static constexpr int bytes = Bytes;
  static constexpr int lanes = Bytes / sizeof(RealOf<ValueType>);

  using ScalarEntry = EntryType;
  using ScalarCell = InPrecisionOf<EntryType, ValueType>;
  using Entry = Vector<ScalarEntry, lanes>;
  using Cell = Vector<ScalarCell, lanes>;
  using Coef = Vector<InPrecisionOf<ValueType, EntryType>, lanes>;
  using Solution = Vector<Unknown<ValueType>, lanes>;
  using Value = std::conditional_t<has_sum<ValueType>, WithSum<Solution>, Solution>;

  static constexpr bool is_extended = !std::is_same_v<Cell, Solution>;
};

/// In floating point, which is faster here and safe: these files are compiled without -ffast-math.
/// It turns NaN for good once something is not finite.
template <class T, int N>
class Growth<Simd<T, N>> {
  using Real = Simd<T, N>;

 public:
  PASCALTDMA_INLINE Growth() : growth_(0) {}

  PASCALTDMA_INLINE void observe(const Real& amplification) {
    growth_ = larger(amplification, growth_);
  }

  /// What all lanes have met.
  PASCALTDMA_INLINE void observe(const Growth<T>& shared) {
    if (shared.is_reliable()) return;
    observe(Real(shared.is_reliable(tolerable_growth) ? doubtful_growth : 2 * tolerable_growth));
    if (!shared.is_finite()) growth_ = Real(std::numeric_limits<T>::quiet_NaN());
  }

  PASCALTDMA_INLINE void require_finite(const Real& value) { growth_ = growth_ + Real(0) * value; }

  PASCALTDMA_INLINE void require_finite(const SimdComplex<T, N>& value) {
    require_finite(value.re);
    require_finite(value.im);
  }

  template <class Number, int Rows, int Columns>
  PASCALTDMA_INLINE void require_finite(const Block<Number, Rows, Columns>& block) {
    for (int p = 0; p < Rows; ++p) {
      Growth of_row;
#pragma GCC unroll 8
      for (int q = 0; q < Columns; ++q) of_row.require_finite(block.at[p][q]);
      require_finite(of_row.growth_);
    }
  }

  PASCALTDMA_INLINE bool is_reliable() const { return all_at_most(growth_, T(reliable_growth)); }

  PASCALTDMA_INLINE Growth<T> operator[](int lane) const {
    Growth<T> growth;
    growth.observe(growth_[lane]);
    return growth;
  }

 private:
  Real growth_;
};

/// Takes one lane of what is made of vectors, or sets it.
struct Lane {
  template <class Number>
  PASCALTDMA_INLINE auto operator()(const Number& vector) const {
    return vector[index];
  }

  template <class Number>
  PASCALTDMA_INLINE WithSum<typename Number::Scalar> operator()(
      const WithSum<Number>& value) const {
    return {value.d[index], value.sum[index]};
  }

  template <class Number, int Rows, int Columns>
  PASCALTDMA_INLINE auto operator()(const Block<Number, Rows, Columns>& block) const {
    Block<typename Number::Scalar, Rows, Columns> own;
    for (int k = 0; k < Rows * Columns; ++k)
      own.at[k / Columns][k % Columns] = block.at[k / Columns][k % Columns][index];
    return own;
  }

  template <class Number>
  PASCALTDMA_INLINE void set(Number& vector, const typename Number::Scalar& value) const {
    vector.set(index, value);
  }

  template <class Number, int Rows>
  PASCALTDMA_INLINE void set(Block<Number, Rows, 1>& column,
                             const Block<typename Number::Scalar, Rows, 1>& value) const {
    for (int p = 0; p < Rows; ++p) column.at[p][0].set(index, value.at[p][0]);
  }

  int index;
};

/// Of the unknowns of a row. Those of a band's row are the first of its Column.
template <class Number>
PASCALTDMA_INLINE Number component(const Number& x, int /*p*/) {
  return x;
}

template <class Number, int Rows>
PASCALTDMA_INLINE Number component(const Block<Number, Rows, 1>& x, int p) {
  return x.at[p][0];
}

}  // namespace PascalTDMA::detail
