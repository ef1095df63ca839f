#pragma once

// The arrays of the C interface, as an ArgumentReader takes them.

#include "Arrays.hpp"
#include "Device.hpp"

#include <PascalTDMA/detail/input/ArgumentReader.hpp>
#include <cmath>

#include <Kokkos_Core.hpp>

#include <type_traits>
#include <variant>

namespace PascalTDMA::detail {

template <class T>
constexpr int type_of() {
  if (std::is_same_v<T, bool>) return PASCAL_TDMA_BOOL;
  if (std::is_integral_v<T>) return sizeof(T) == 4 ? PASCAL_TDMA_INT32 : PASCAL_TDMA_INT64;
  constexpr bool single = std::is_same_v<RealOf<T>, float>;
  if (Complex<T>) return single ? PASCAL_TDMA_COMPLEX_FLOAT : PASCAL_TDMA_COMPLEX_DOUBLE;
  return single ? PASCAL_TDMA_FLOAT : PASCAL_TDMA_DOUBLE;
}

template <class T>
ArrayArgument<const T> input_of(std::string_view what, const pascal_tdma_array& array) {
  return {static_cast<const T*>(array.data), cells_of(what, array, type_of<T>()).layout};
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

template <class Scalar>
Blend<Scalar> read_into(const pascal_tdma_into* into) {
  if (into == nullptr) return {};
  const auto factor = [](std::string_view what, const pascal_tdma_array& given, int otherwise) {
    if (given.type == PASCAL_TDMA_NONE) return Scalar(otherwise);
    if (!is_number(given) || !is_scalar_type(given.type)) fail(what, " must be a number");
    if (is_complex_type(given.type) && !Complex<Scalar>) fail(what, " is complex but x is real");
    return number_of<Scalar>(given).number;
  };
  return Blend<Scalar>::of(factor("scale", into->scale, 1), factor("keep", into->keep, 0));
}

/// Without an rhs, x is the right-hand side too.
template <class Scalar>
ArrayArgument<const Scalar> rhs_of(const GivenFields& given, const ArrayArgument<const Scalar>& x) {
  const bool has_rhs = given.rhs != nullptr && given.rhs->type != PASCAL_TDMA_NONE;
  return has_rhs ? input_of<Scalar>("rhs", *given.rhs) : x;
}

/// `x` is the reader's.
template <class Scalar>
Fields<UniformArray<DefaultSpace, Scalar>> read_fields(ArgumentReader& reader,
                                                       const GivenFields& given,
                                                       const ArrayArgument<const Scalar>& x) {
  require_distinct_cells(x.layout);
  const auto output =
      reader.output<Scalar>({const_cast<Scalar*>(x.data), x.layout}, read_into<Scalar>(given.into));
  return fields_of<UniformArray<DefaultSpace, Scalar>>(reader.traversal(),
                                                       reader.rhs(rhs_of(given, x)), output);
}

/// `offset` is added to what is given.
inline Bound read_bound(const ArgumentReader& reader, std::string_view what,
                        const pascal_tdma_array& array, Index offset, Index otherwise) {
  if (array.type == PASCAL_TDMA_NONE) return {.number = otherwise};
  if (is_number(array)) {
    const double number = array.number[0];
    if (is_complex_type(array.type) || !is_finite(number) || std::abs(number) > 0x1p53 ||
        number != std::floor(number)) {
      fail(what, " is ", number, " but must be an integer");
    }
    return {.number = static_cast<Index>(number) + offset};
  }
  if (array.type == PASCAL_TDMA_INT64)
    return Bound::of(reader.per_line(what, input_of<std::int64_t>(what, array)).cells, offset);
  if (array.type != PASCAL_TDMA_INT32)
    fail(what, " has the type ", type_name(array.type), " but must be int32 or int64");
  return Bound::of(reader.per_line(what, input_of<std::int32_t>(what, array)).cells, offset);
}

template <class Matrix>
void read_form(const ArgumentReader& reader, const pascal_tdma_matrix& arrays,
               const pascal_tdma_form& form, Matrix& matrix) {
  matrix.is_diffusion = form.diffusion != 0;
  matrix.is_transposed = form.transposed != 0;
  matrix.ends.pins_last = form.pin_last_row != 0;
  matrix.pins_zero_shift = form.pin_zero_shift != 0;
  reader.require_possible(matrix.is_diffusion, matrix.is_transposed, Pin::first_row);
  if (matrix.is_diffusion && Complex<typename Matrix::Entry>)
    fail("a diffusion's mass, below and above must be real");
  require_possible_pins(form, arrays.shift, arrays.singular);
  if (form.begin.type == PASCAL_TDMA_NONE && form.end.type == PASCAL_TDMA_NONE) return;
  const bool from_one = form.counts_from_one != 0;
  const RowRange whole = matrix.ends.line;
  const Index rows = whole.end - whole.begin;
  const Bound begin =
      read_bound(reader, from_one ? "first" : "begin", form.begin, from_one ? -1 : 0, 0);
  const Bound end = read_bound(reader, from_one ? "last" : "end", form.end, 0, rows);
  try {
    matrix.bounds = reader.bounds(begin, end);
  } catch (const Error&) {
    if (!from_one) throw;
    fail("ragged lines need 1 <= first <= last + 1 <= ", rows + 1, " but ",
         begin.bytes == 0 ? join("first is ", begin.number + 1) : "",
         begin.bytes + end.bytes == 0 ? " and " : "",
         end.bytes == 0 ? join("last is ", end.number) : "");
  }
}

template <class Entry>
UniformMatrix<DefaultSpace, Entry> read_entries(const ArgumentReader& reader,
                                                const pascal_tdma_matrix& given,
                                                const pascal_tdma_form* form) {
  const auto diagonal = [&](std::string_view what, const pascal_tdma_array& array) {
    return is_number(array) ? number_of<Entry>(array)
                            : reader.diagonal(what, input_of<Entry>(what, array));
  };
  UniformMatrix<DefaultSpace, Entry> matrix{{diagonal("lower", given.lower),
                                             diagonal("diagonal", given.diagonal),
                                             diagonal("upper", given.upper),
                                             {},
                                             reader.line_ends()}};
  if (given.shift.type != PASCAL_TDMA_NONE) {
    matrix.shift = is_number(given.shift)
                       ? number_of<Entry>(given.shift)
                       : reader.per_line("shift", input_of<Entry>("shift", given.shift));
  }
  if (given.singular.type != PASCAL_TDMA_NONE) {
    matrix.pinned = reader.marks(input_of<bool>("singular", given.singular));
  }
  if (form != nullptr) read_form(reader, given, *form, matrix);
  return matrix;
}

template <class Scalar>
using AnyMatrix = std::conditional_t<
    Complex<Scalar>,
    std::variant<UniformMatrix<DefaultSpace, RealOf<Scalar>>, UniformMatrix<DefaultSpace, Scalar>>,
    std::variant<UniformMatrix<DefaultSpace, Scalar>>>;

template <class Scalar>
AnyMatrix<Scalar> read_matrix(const ArgumentReader& reader, const GivenMatrix& given) {
  const pascal_tdma_matrix& matrix = require_given("matrix", given.arrays);
  if (is_complex_matrix(matrix, type_of<Scalar>()))
    return read_entries<Scalar>(reader, matrix, given.form);
  return read_entries<RealOf<Scalar>>(reader, matrix, given.form);
}

}  // namespace PascalTDMA::detail
