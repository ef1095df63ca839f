#pragma once

#include <PascalTDMA/Pinned.hpp>

#include <Kokkos_Macros.hpp>

namespace PascalTDMA {

/// Row i reads lower(i) x(i-1) + diagonal(i) x(i) + upper(i) x(i+1) = rhs(i).
///
/// Each member is a number, a View of this rank's rows, a View of x's rank (extents of 1 are
/// broadcast), or a device callable of x's indices. None is ever written.
template <class Lower, class Diagonal, class Upper>
struct Tridiagonal {
  Lower lower;        ///< multiplies x(i-1)
  Diagonal diagonal;  ///< multiplies x(i)
  Upper upper;        ///< multiplies x(i+1)
};

/// Deduces the types of the members.
template <class Lower, class Diagonal, class Upper>
Tridiagonal(Lower, Diagonal, Upper) -> Tridiagonal<Lower, Diagonal, Upper>;

namespace detail {

template <class Diagonal, class Shift>
struct Shifted {
  Diagonal diagonal;
  Shift shift;
};

}  // namespace detail

/// The main diagonal plus `lambda`: a number, or a View with one value per line.
template <class Diagonal, class Shift>
KOKKOS_FUNCTION detail::Shifted<Diagonal, Shift> shifted(const Diagonal& diagonal,
                                                         const Shift& lambda) {
  return {diagonal, lambda};
}

}  // namespace PascalTDMA
