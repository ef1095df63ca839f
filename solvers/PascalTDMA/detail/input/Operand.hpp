#pragma once

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/numbers/ScalarType.hpp>
#include <PascalTDMA/detail/runtime/Instance.hpp>

namespace PascalTDMA::detail {

struct ArrayCopy;

/// A user's callable, which only the user's file can compile.
class Computation {
 public:
  virtual ~Computation() = default;

  /// Queues the storing of its entries, in the type of its Operand.
  virtual void store(const Instance& exec, const ArrayCopy& copy, void* to) const = 0;

  /// One entry, on a CPU. The lines count as in an ArrayCopy.
  virtual Kokkos::complex<double> at(Index /*line*/, Index /*row*/) const { return {}; }
};

/// A diagonal, a shift or a field, of any type: a number, an array, or a callable. A cell of it is
/// a matrix of `equations` x `unknowns` entries.
struct Operand {
  const void* data = nullptr;
  LineMap line_offset{};  ///< for a callable, this and the next only tell that its entries differ
  Index row_stride = 0, equation_stride = 0, unknown_stride = 0;
  int equations = 1, unknowns = 1;
  ScalarType type{};
  Kokkos::complex<double> number{};
  const Computation* computation = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION bool is_number() const {
    return data == nullptr && computation == nullptr;
  }

  /// Whether a kernel for entries of that type can read it where it lies.
  bool is_stored_as(ScalarType wanted) const {
    return computation == nullptr && (data == nullptr || type == wanted);
  }

  KOKKOS_FORCEINLINE_FUNCTION Index offset(Index line, Index row, int p = 0, int q = 0) const {
    return line_offset(line) + row * row_stride + p * equation_stride + q * unknown_stride;
  }

  /// Of an array of T that the library owns.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T& cell(Index line, Index row, int p = 0, int q = 0) const {
    return static_cast<T*>(const_cast<void*>(data))[offset(line, row, p, q)];
  }

  /// Not of a callable.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T at(Index line, Index row, int p = 0, int q = 0) const {
    return data == nullptr ? number_as<T>(number) : type.load<T>(data, offset(line, row, p, q));
  }

  /// One entry of every cell, for a kernel whose type is T.
  template <class T>
  Stored<T> as(int p = 0, int q = 0) const {
    const T* const first =
        data == nullptr ? nullptr : static_cast<const T*>(data) + offset(0, 0, p, q);
    return {{first, line_offset, row_stride}, number_as<T>(number)};
  }
};

/// In place of an array that the library's own kernels can read from its Operand.
struct Described {};

/// An Operand as a GPU's kernel for entries of T reads it. FormReader gives `array`.
template <class T, class Array>
auto typed(const Operand& operand, [[maybe_unused]] const Array& array) {
  if constexpr (is_computed<Array>) {
    return array;
  } else if constexpr (std::same_as<Array, Described>) {
    return operand.as<T>();
  } else {
    return operand.as<typename Array::Entry>();
  }
}

}  // namespace PascalTDMA::detail
