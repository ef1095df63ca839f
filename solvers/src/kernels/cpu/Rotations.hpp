#pragma once

// The factors of a shared, tridiagonal matrix that needs pivoting. They are the steps of a Tableau
// along the whole line, as what they do to a right-hand side.

#include <PascalTDMA/detail/kernels/Table.hpp>

namespace PascalTDMA::detail {

/// Step k takes the two equations that are left so far, and the row k + 1. It gives the pivot row
/// x(k) = y - c[0] x(k+1) - c[1] x(k+2) - a[0] x(0) - a[1] x(n-1), and the next two equations.
/// In the last step, `by` gives x(0) from its second row, and x(n-1) from its first less by[2][2]
/// x(0).
template <class T>
struct RotationStep {
  T scale{};     ///< of the new row
  T by[3][3]{};  ///< from the three right-hand sides to y and the next two
  T a[2]{}, c[2]{};
};

/// On a CPU, after the Table is filled. If the factors are unsafe, and the matrix is clearly not
/// singular, it fills the rotations and makes them the Table's kind.
void rotate_if_unsafe(Table& table, const LineSystem& system, const SystemType& type);

}  // namespace PascalTDMA::detail
