#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <string_view>

namespace PascalTDMA::detail {

/// A FieldScalar as a value, so that the host's code and the rarely used kernels are compiled once.
struct ScalarType {
  bool is_single = false, is_complex = false;

  template <class T>
  static constexpr ScalarType of() {
    return {sizeof(RealOf<T>) == sizeof(float), Complex<T>};
  }

  bool operator==(const ScalarType&) const = default;

  KOKKOS_FUNCTION constexpr int real_bytes() const { return is_single ? 4 : 8; }
  KOKKOS_FUNCTION constexpr int bytes() const { return (is_complex ? 2 : 1) * real_bytes(); }

  constexpr std::string_view name() const {
    if (is_complex) return is_single ? "complex<float>" : "complex<double>";
    return is_single ? "float" : "double";
  }

  /// T must be complex if this type is.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T load(const void* data, Index offset) const {
    if constexpr (Complex<T>) {
      if (is_complex) {
        return is_single ? load_as<T, Kokkos::complex<float>>(data, offset)
                         : load_as<T, Kokkos::complex<double>>(data, offset);
      }
    }
    return is_single ? load_as<T, float>(data, offset) : load_as<T, double>(data, offset);
  }

 private:
  template <class T, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static T load_as(const void* data, Index offset) {
    return convert<T>(static_cast<const Cell*>(data)[offset]);
  }
};

/// A real T takes the real part.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T number_as(const Kokkos::complex<double>& number) {
  if constexpr (Complex<T>) {
    return convert<T>(number);
  } else {
    return convert<T>(number.real());
  }
}

/// Calls work<T>() with the type that `type` stands for.
template <class Work>
decltype(auto) with_scalar(ScalarType type, const Work& work) {
  if (!type.is_complex)
    return type.is_single ? work.template operator()<float>() : work.template operator()<double>();
  return type.is_single ? work.template operator()<Kokkos::complex<float>>()
                        : work.template operator()<Kokkos::complex<double>>();
}

}  // namespace PascalTDMA::detail
