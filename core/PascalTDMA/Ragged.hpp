#pragma once

#include <Kokkos_Macros.hpp>

namespace PascalTDMA {
namespace detail {

template <class Matrix, class Begin, class End>
struct Ragged {
  Matrix matrix;
  Begin begin;
  End end;
};

}  // namespace detail

/// Rows `begin` to `end - 1` of `matrix`, as an open line. Each bound is an integer, or a View with
/// one per line, and counts the rows of all ranks. Other cells may hold anything, and keep it.
template <class Matrix, class Begin, class End>
KOKKOS_FUNCTION detail::Ragged<Matrix, Begin, End> ragged(const Matrix& matrix, const Begin& begin,
                                                          const End& end) {
  return {matrix, begin, end};
}

}  // namespace PascalTDMA
