#pragma once

#include <Kokkos_Macros.hpp>

namespace PascalTDMA {
namespace detail {

template <class Matrix>
struct Transposed {
  Matrix matrix;
};

}  // namespace detail

/// The transpose of each whole line's matrix, not conjugated.
template <class Matrix>
KOKKOS_FUNCTION detail::Transposed<Matrix> transposed(const Matrix& matrix) {
  return {matrix};
}

}  // namespace PascalTDMA
