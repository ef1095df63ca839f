#pragma once

// A SIMD register as a number for the algebra, with one line in each lane. Kokkos::simd would have
// the width that Kokkos was built for, which is 1 in a packaged Kokkos.
//
// All of it is inlined into code for one instruction set, so that no symbol of one can stand in for
// that of another.

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/numbers/Arithmetic.hpp>

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#if defined(__x86_64__) && !defined(__CUDACC__)
#include <immintrin.h>
#endif

namespace PascalTDMA::detail {

/// A bit per lane.
struct LaneMask {
  std::uint32_t bits = 0;
};

template <class T, int N>
struct NativeVector {
  using type [[gnu::vector_size(N * sizeof(T))]] = T;
};

template <class T, int N>
struct Simd {
  using Scalar = T;
  using Native = typename NativeVector<T, N>::type;
  using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  using Integers = typename NativeVector<Integer, N>::type;
  using Lanes = std::make_integer_sequence<int, N>;

  /// All bits of a lane are set where it holds.
  struct Comparison {
    Integers lanes;
  };

  Native lanes;

  Simd() = default;
  PASCALTDMA_INLINE explicit Simd(T number) : lanes(number - Native{}) {}
  PASCALTDMA_INLINE Simd(const Native& native, int /*as it is*/) : lanes(native) {}

  template <class From>
  PASCALTDMA_INLINE explicit Simd(const Simd<From, N>& other)
      : lanes(__builtin_convertvector(other.lanes, Native)) {}

  PASCALTDMA_INLINE static Simd load(const T* cells) {
    Native native;
    __builtin_memcpy(&native, cells, sizeof(Native));
    return {native, 0};
  }

  PASCALTDMA_INLINE void store(T* cells) const {
    const Native native = lanes;
    __builtin_memcpy(cells, &native, sizeof(Native));
  }

  PASCALTDMA_INLINE T operator[](int lane) const { return lanes[lane]; }
  PASCALTDMA_INLINE void set(int lane, T value) { lanes[lane] = value; }

  PASCALTDMA_INLINE Simd operator-() const { return {-lanes, 0}; }
  PASCALTDMA_INLINE Simd operator+(const Simd& other) const { return {lanes + other.lanes, 0}; }
  PASCALTDMA_INLINE Simd operator-(const Simd& other) const { return {lanes - other.lanes, 0}; }
  PASCALTDMA_INLINE Simd operator*(const Simd& other) const { return {lanes * other.lanes, 0}; }
  PASCALTDMA_INLINE Comparison operator>(const Simd& other) const { return {lanes > other.lanes}; }

  /// Lane i is lane Pick::at(i) of this vector followed by `other`.
  template <class Pick, int... Lane>
  PASCALTDMA_INLINE Simd shuffled(const Simd& other,
                                  std::integer_sequence<int, Lane...> /*unused*/) const {
#ifdef __clang__
    return {__builtin_shufflevector(lanes, other.lanes, Pick::at(Lane)...), 0};
#else
    constexpr Integers picks{Pick::at(Lane)...};
    return {__builtin_shuffle(lanes, other.lanes, picks), 0};
#endif
  }

  template <class Pick>
  PASCALTDMA_INLINE Simd shuffled(const Simd& other) const {
    return shuffled<Pick>(other, Lanes());
  }

  template <int... Lane>
  PASCALTDMA_INLINE static Simd chosen(LaneMask mask, const Simd& if_set, const Simd& if_clear,
                                       std::integer_sequence<int, Lane...> /*unused*/) {
    const Integers bits = Integers{(Integer{1} << Lane)...} & static_cast<Integer>(mask.bits);
    return {bits != 0 ? if_set.lanes : if_clear.lanes, 0};
  }
};

template <class T, int N>
PASCALTDMA_INLINE Simd<T, N> reciprocal(const Simd<T, N>& value) {
  return {T(1) / value.lanes, 0};
}

/// `b` if either is NaN.
template <class T, int N>
PASCALTDMA_INLINE Simd<T, N> larger(const Simd<T, N>& a, const Simd<T, N>& b) {
#if defined(__x86_64__) && !defined(__CUDACC__)
  // GCC would compare and blend.
  constexpr bool single = sizeof(T) == sizeof(float);
  if constexpr (N * sizeof(T) == 64 && single) {
    return {_mm512_maskz_max_ps(~0, a.lanes, b.lanes), 0};
  } else if constexpr (N * sizeof(T) == 64) {
    return {_mm512_maskz_max_pd(~0, a.lanes, b.lanes), 0};
  } else if constexpr (N * sizeof(T) == 32 && single) {
    return {_mm256_max_ps(a.lanes, b.lanes), 0};
  } else if constexpr (N * sizeof(T) == 32) {
    return {_mm256_max_pd(a.lanes, b.lanes), 0};
  }
#endif
  return {a.lanes > b.lanes ? a.lanes : b.lanes, 0};
}

template <class T, int N>
PASCALTDMA_INLINE Simd<T, N> magnitude(const Simd<T, N>& value) {
  using V = Simd<T, N>;
  constexpr auto all_but_sign = std::numeric_limits<typename V::Integer>::max();
  // NOLINTNEXTLINE(modernize-avoid-c-style-cast): nvcc takes no other cast between vectors
  return {(typename V::Native)((typename V::Integers)value.lanes & all_but_sign), 0};
}

template <class T, int N>
PASCALTDMA_INLINE Simd<T, N> without_subnormals(const Simd<T, N>& value) {
  if constexpr (sizeof(T) > sizeof(float)) return value;
  constexpr T least = std::numeric_limits<T>::min();
  return {magnitude(value).lanes < least ? Simd<T, N>(0).lanes : value.lanes, 0};
}

template <class T, int N>
PASCALTDMA_INLINE Simd<T, N> select(LaneMask mask, const Simd<T, N>& if_set,
                                    const Simd<T, N>& if_clear) {
  return Simd<T, N>::chosen(mask, if_set, if_clear, typename Simd<T, N>::Lanes());
}

template <class T, int N>
PASCALTDMA_INLINE Simd<T, N> select(const typename Simd<T, N>::Comparison& holds,
                                    const Simd<T, N>& if_true, const Simd<T, N>& if_false) {
  return {holds.lanes ? if_true.lanes : if_false.lanes, 0};
}

/// As for a number: the power of two that brings a size to between 1/4 and 1/2.
template <class T, int N>
PASCALTDMA_INLINE Simd<T, N> scale_for(const Simd<T, N>& size) {
  using V = Simd<T, N>;
  constexpr auto exponent = std::bit_cast<typename V::Integer>(std::numeric_limits<T>::infinity());
  constexpr auto unit = std::bit_cast<typename V::Integer>(std::numeric_limits<T>::min());
  // NOLINTBEGIN(modernize-avoid-c-style-cast): as above
  const auto bits = exponent - 3 * unit - ((typename V::Integers)size.lanes & exponent);
  return larger(V((typename V::Native)bits, 0), V(std::numeric_limits<T>::min()));
  // NOLINTEND(modernize-avoid-c-style-cast)
}

/// Whether no lane is above `limit`, or NaN.
template <class T, int N>
PASCALTDMA_INLINE bool all_at_most(const Simd<T, N>& value, std::type_identity_t<T> limit) {
#if defined(__x86_64__) && !defined(__CUDACC__)
  [[maybe_unused]] const auto bound = Simd<T, N>(limit).lanes;
  constexpr bool single = sizeof(T) == sizeof(float);
  if constexpr (N * sizeof(T) == 64 && single) {
    return _mm512_cmp_ps_mask(value.lanes, bound, _CMP_NLE_UQ) == 0;
  } else if constexpr (N * sizeof(T) == 64) {
    return _mm512_cmp_pd_mask(value.lanes, bound, _CMP_NLE_UQ) == 0;
  } else if constexpr (N * sizeof(T) == 32 && single) {
    return _mm256_movemask_ps(_mm256_cmp_ps(value.lanes, bound, _CMP_NLE_UQ)) == 0;
  } else if constexpr (N * sizeof(T) == 32) {
    return _mm256_movemask_pd(_mm256_cmp_pd(value.lanes, bound, _CMP_NLE_UQ)) == 0;
  }
#endif
  const auto within = value.lanes <= limit;
  auto all = within[0];
  for (int lane = 1; lane < N; ++lane) all &= within[lane];
  return all != 0;
}

/// Complex numbers, which lie in memory as Kokkos::complex does.
template <class T, int N>
struct SimdComplex {
  using Scalar = Kokkos::complex<T>;
  using Part = Simd<T, N>;

  Part re, im;

  SimdComplex() = default;
  PASCALTDMA_INLINE SimdComplex(const Part& real, const Part& imaginary)
      : re(real), im(imaginary) {}
  PASCALTDMA_INLINE explicit SimdComplex(T number) : re(number), im(0) {}
  PASCALTDMA_INLINE explicit SimdComplex(const Scalar& number)
      : re(number.real()), im(number.imag()) {}

  template <class From>
  PASCALTDMA_INLINE explicit SimdComplex(const SimdComplex<From, N>& other)
      : re(other.re), im(other.im) {}

  PASCALTDMA_INLINE static SimdComplex load(const Scalar* cells) {
    const Part low = Part::load(reinterpret_cast<const T*>(cells));
    const Part high = Part::load(reinterpret_cast<const T*>(cells) + N);
    return {low.template shuffled<EverySecond<0>>(high),
            low.template shuffled<EverySecond<1>>(high)};
  }

  PASCALTDMA_INLINE void store(Scalar* cells) const {
    re.template shuffled<InTurn<0>>(im).store(reinterpret_cast<T*>(cells));
    re.template shuffled<InTurn<N / 2>>(im).store(reinterpret_cast<T*>(cells) + N);
  }

  PASCALTDMA_INLINE Scalar operator[](int lane) const { return {re[lane], im[lane]}; }
  PASCALTDMA_INLINE void set(int lane, const Scalar& value) {
    re.set(lane, value.real());
    im.set(lane, value.imag());
  }

  PASCALTDMA_INLINE const Part& real() const { return re; }
  PASCALTDMA_INLINE const Part& imag() const { return im; }

  PASCALTDMA_INLINE SimdComplex operator-() const { return {-re, -im}; }
  PASCALTDMA_INLINE SimdComplex operator+(const SimdComplex& other) const {
    return {re + other.re, im + other.im};
  }
  PASCALTDMA_INLINE SimdComplex operator-(const SimdComplex& other) const {
    return {re - other.re, im - other.im};
  }
  PASCALTDMA_INLINE SimdComplex operator*(const SimdComplex& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }

 private:
  template <int First>
  struct EverySecond {
    static constexpr int at(int lane) { return First + 2 * lane; }
  };

  template <int First>
  struct InTurn {
    static constexpr int at(int lane) { return First + lane / 2 + lane % 2 * N; }
  };
};

template <class T, int N>
struct RealPart<SimdComplex<T, N>> {
  using type = Simd<T, N>;
};

template <class T, int N>
PASCALTDMA_INLINE SimdComplex<T, N> operator*(const Simd<T, N>& a, const SimdComplex<T, N>& b) {
  return {a * b.re, a * b.im};
}

template <class Mask, class T, int N>
  requires(!std::is_same_v<Mask, bool>)
PASCALTDMA_INLINE SimdComplex<T, N> select(const Mask& mask, const SimdComplex<T, N>& if_set,
                                           const SimdComplex<T, N>& if_clear) {
  return {select(mask, if_set.re, if_clear.re), select(mask, if_set.im, if_clear.im)};
}

/// N of a real or a complex T.
template <class T, int N>
using Vector = std::conditional_t<Complex<T>, SimdComplex<RealOf<T>, N>, Simd<T, N>>;

template <class To, class From>
  requires(!Number<From>)
PASCALTDMA_INLINE To convert(const From& vector) {
  return To(vector);
}

/// Swaps the off-diagonal groups of Gap words in every square of two vectors of N words.
template <int N, int Gap, bool Upper>
struct GroupSwap {
  static constexpr int at(int lane) {
    const bool from_second = (lane & Gap) != 0;
    return (from_second ? N + lane - Gap : lane) + (Upper ? Gap : 0);
  }
};

/// Transposes a square of Count x Count cells, of which each vector holds a row.
template <int Count, int Gap = 1, class Word, int N>
PASCALTDMA_INLINE void transpose(Simd<Word, N> (&square)[Count]) {
  if constexpr (Gap < Count) {
    constexpr int words = Gap * N / Count;
#pragma GCC unroll 16
    for (int row = 0; row < Count; ++row) {
      if ((row & Gap) != 0) continue;
      const Simd<Word, N> first = square[row];
      square[row] = first.template shuffled<GroupSwap<N, words, false>>(square[row + Gap]);
      square[row + Gap] = first.template shuffled<GroupSwap<N, words, true>>(square[row + Gap]);
    }
    transpose<Count, 2 * Gap>(square);
  }
}

}  // namespace PascalTDMA::detail
