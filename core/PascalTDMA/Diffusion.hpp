#pragma once

namespace PascalTDMA {

/// Row i reads mass x(i) + below (x(i) - x(i-1)) + above (x(i) - x(i+1)) = rhs(i).
///
/// Each member is real, and takes the forms of a Tridiagonal's diagonal. No flux passes the ends of
/// an open line. The diagonal is never formed, so with data that are not negative every cell is
/// accurate, however small the mass is.
template <class Mass, class Below, class Above>
struct Diffusion {
  Mass mass;    ///< of the cell, such as a layer's thickness
  Below below;  ///< the conductance to row i - 1
  Above above;  ///< the conductance to row i + 1
};

/// Deduces the types of the members.
template <class Mass, class Below, class Above>
Diffusion(Mass, Below, Above) -> Diffusion<Mass, Below, Above>;

}  // namespace PascalTDMA
