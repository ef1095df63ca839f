#pragma once

// The arrays of the C interface, as an ArgumentReader takes them.

#include "Arrays.hpp"
#include "Device.hpp"

#include <PascalTDMA/detail/input/ArgumentReader.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>
#include <variant>

namespace PascalTDMA::detail {

template <class T>
constexpr int type_of() {
  if (std::is_same_v<T, bool>) return PASCAL_TDMA_BOOL;
  constexpr bool single = std::is_same_v<RealOf<T>, float>;
  if (Complex<T>) return single ? PASCAL_TDMA_COMPLEX_FLOAT : PASCAL_TDMA_COMPLEX_DOUBLE;
  return single ? PASCAL_TDMA_FLOAT : PASCAL_TDMA_DOUBLE;
}

template <class T>
ArrayArgument<const T> input_of(std::string_view what, const pascal_tdma_array& array) {
  return {static_cast<const T*>(array.data), cells_of(what, array, type_of<T>()).layout};
}

/// `x` is the reader's. Without `rhs` it is the right-hand side too.
template <class Scalar>
Fields<Scalar> read_fields(ArgumentReader& reader, const pascal_tdma_array* rhs,
                           const ArrayArgument<const Scalar>& x) {
  require_distinct_cells(x.layout);
  const bool has_rhs = rhs != nullptr && rhs->type != PASCAL_TDMA_NONE;
  return reader.fields<Scalar>(has_rhs ? input_of<Scalar>("rhs", *rhs) : x,
                               {const_cast<Scalar*>(x.data), x.layout});
}

template <class Entry>
Stored<Entry> number_of(const pascal_tdma_array& array) {
  if constexpr (Complex<Entry>) {
    const double imaginary = is_complex_type(array.type) ? array.number[1] : 0;
    return {{}, convert<Entry>(Kokkos::complex<double>(array.number[0], imaginary))};
  } else {
    return {{}, convert<Entry>(array.number[0])};
  }
}

template <class Entry>
UniformMatrix<DefaultSpace, Entry> read_entries(const ArgumentReader& reader,
                                                const pascal_tdma_matrix& given) {
  const auto diagonal = [&](std::string_view what, const pascal_tdma_array& array) {
    return is_number(array) ? number_of<Entry>(array)
                            : reader.diagonal(what, input_of<Entry>(what, array));
  };
  UniformMatrix<DefaultSpace, Entry> matrix{diagonal("lower", given.lower),
                                            diagonal("diagonal", given.diagonal),
                                            diagonal("upper", given.upper),
                                            {},
                                            {},
                                            reader.line_ends()};
  if (given.shift.type != PASCAL_TDMA_NONE) {
    matrix.shift = is_number(given.shift)
                       ? number_of<Entry>(given.shift)
                       : reader.per_line("shift", input_of<Entry>("shift", given.shift));
  }
  if (given.singular.type != PASCAL_TDMA_NONE) {
    matrix.pinned = reader.per_line("singular", input_of<bool>("singular", given.singular));
  }
  return matrix;
}

template <class Scalar>
using AnyMatrix = std::conditional_t<
    Complex<Scalar>,
    std::variant<UniformMatrix<DefaultSpace, RealOf<Scalar>>, UniformMatrix<DefaultSpace, Scalar>>,
    std::variant<UniformMatrix<DefaultSpace, Scalar>>>;

template <class Scalar>
AnyMatrix<Scalar> read_matrix(const ArgumentReader& reader, const pascal_tdma_matrix* given) {
  const pascal_tdma_matrix& matrix = require_given("matrix", given);
  if (is_complex_matrix(matrix, type_of<Scalar>())) return read_entries<Scalar>(reader, matrix);
  return read_entries<RealOf<Scalar>>(reader, matrix);
}

}  // namespace PascalTDMA::detail
