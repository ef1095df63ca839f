#pragma once

#include <Kokkos_Macros.hpp>

namespace PascalTDMA {

/// The row of a singular line that `pinned` replaces.
enum class Pin { first_row, last_row };

/// In place of marks, `pinned(A, ZeroShift())` takes the lines whose shift is zero.
struct ZeroShift {};

namespace detail {

template <class Matrix, class Marks>
struct Pinned {
  Matrix matrix;
  Marks singular;
  Pin pin;
};

}  // namespace detail

/// `matrix`, with one row of each line marked in `singular` replaced by x = 0.
template <class Matrix, class Marks>
KOKKOS_FUNCTION detail::Pinned<Matrix, Marks> pinned(const Matrix& matrix, const Marks& singular,
                                                     Pin pin = Pin::first_row) {
  return {matrix, singular, pin};
}

}  // namespace PascalTDMA
