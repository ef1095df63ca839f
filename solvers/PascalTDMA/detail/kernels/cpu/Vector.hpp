#pragma once

// A SIMD register as a number for Elimination.hpp. Compilers vectorise loops over adjacent lanes
// themselves, but not a transpose. Without GNU vector types, kernels transpose through memory.

#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <concepts>
#include <limits>
#include <utility>

namespace PascalTDMA::detail {

template <class T>
struct Vector;

#ifndef PASCALTDMA_HAS_VECTORS

template <class T>
inline constexpr bool has_vector = false;

#else

template <class T>
inline constexpr bool has_vector = std::floating_point<T>;

template <class T>
struct Vector {
  static constexpr int lanes = 32 / sizeof(T);
  static constexpr int rows = 4;  ///< that move at once
  static constexpr bool is_single = sizeof(T) == sizeof(float);

  using Whole [[gnu::vector_size(32), gnu::aligned(32)]] = T;
  using Half [[gnu::vector_size(16), gnu::aligned(sizeof(T)), gnu::may_alias]] = T;

  Whole values;

  Vector() = default;
  Vector(int number) : values(Whole{} + static_cast<T>(number)) {}
  explicit Vector(const Whole& whole) : values(whole) {}

  /// From value(lane).
  template <class Value>
  static Vector of(const Value& value) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return Vector(Whole{value(Lane)...});
    }(std::make_integer_sequence<int, lanes>());
  }

  T operator[](int lane) const { return values[lane]; }
  void set(int lane, T value) { values[lane] = value; }

  /// block[k] gets row k of the lines, which line(lane) points into.
  template <class Line>
  static void gather(const Line& line, Vector (&block)[rows]) {
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int k = 0; k < rows; ++k) {
      join(*reinterpret_cast<const Half*>(line(k % half) + k / half * half),
           *reinterpret_cast<const Half*>(line(k % half + half) + k / half * half), block[k].values,
           std::make_integer_sequence<int, lanes>());
    }
    transpose_halves(block);
  }

  /// The reverse, which spoils `block`.
  template <class Line>
  static void scatter(Vector (&block)[rows], const Line& line) {
    transpose_halves(block);
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int k = 0; k < rows; ++k) {
      split(block[k].values, *reinterpret_cast<Half*>(line(k % half) + k / half * half),
            *reinterpret_cast<Half*>(line(k % half + half) + k / half * half),
            std::make_integer_sequence<int, half>());
    }
  }

  friend Vector operator-(const Vector& a) { return Vector(-a.values); }
  friend Vector operator+(const Vector& a, const Vector& b) { return Vector(a.values + b.values); }
  friend Vector operator-(const Vector& a, const Vector& b) { return Vector(a.values - b.values); }
  friend Vector operator*(const Vector& a, const Vector& b) { return Vector(a.values * b.values); }
  friend Vector operator*(const Vector& a, T b) { return Vector(a.values * b); }
  friend Vector operator*(T a, const Vector& b) { return Vector(a * b.values); }
  void operator+=(const Vector& other) { values += other.values; }
  void operator-=(const Vector& other) { values -= other.values; }

  friend Vector reciprocal(const Vector& a) { return Vector(T(1) / a.values); }

  friend Vector larger(const Vector& a, const Vector& b) {
    return Vector(a.values > b.values ? a.values : b.values);
  }

  friend Vector magnitude(const Vector& a) {
    using Bits = decltype(a.values < a.values);
    const Bits sign = reinterpret_cast<Bits>(-Whole{});
    return Vector(reinterpret_cast<Whole>(reinterpret_cast<Bits>(a.values) & ~sign));
  }

  /// Zero where `a`, or its ratio to `scale`, is about to turn subnormal.
  friend Vector flushed(const Vector& a, const Vector& scale) {
    constexpr T tiny = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
    return Vector(magnitude(a).values * (1 / tiny) < magnitude(scale).values ? Whole{} : a.values);
  }

 private:
  /// Half a register comes from each line, so that no shuffle crosses between the halves.
  static constexpr int half = lanes / 2;

  template <int... Lane>
  static void join(const Half& low, const Half& high, Whole& whole,
                   std::integer_sequence<int, Lane...> /*unused*/) {
    whole = __builtin_shufflevector(low, high, Lane...);
  }

  template <int... Lane>
  static void split(const Whole& whole, Half& low, Half& high,
                    std::integer_sequence<int, Lane...> /*unused*/) {
    low = __builtin_shufflevector(whole, whole, Lane...);
    high = __builtin_shufflevector(whole, whole, (Lane + half)...);
  }

  /// Within each half: the first values of a and b in turn, and then their last.
  template <int... Lane>
  static void interleave(Vector& a, Vector& b, std::integer_sequence<int, Lane...> /*unused*/) {
    const Whole first = __builtin_shufflevector(a.values, b.values, source_of(Lane)...);
    b.values = __builtin_shufflevector(a.values, b.values, (source_of(Lane) + half / 2)...);
    a.values = first;
  }

  static constexpr int source_of(int lane) {
    return lane / half * half + lane % half / 2 + lane % 2 * lanes;
  }

  static void transpose_halves(Vector (&block)[rows]) {
    PASCALTDMA_UNROLL_EVERYWHERE
    for (int gap = half / 2; gap > 0; gap /= 2) {
      PASCALTDMA_UNROLL_EVERYWHERE
      for (int k = 0; k < rows; ++k) {
        if ((k & gap) == 0)
          interleave(block[k], block[k + gap], std::make_integer_sequence<int, lanes>());
      }
    }
  }
};

#endif

}  // namespace PascalTDMA::detail
