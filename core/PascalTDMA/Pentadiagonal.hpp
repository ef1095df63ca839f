#pragma once

namespace PascalTDMA {

/// Row i has its entries in columns i-2 to i+2. It needs a plan with Structure::pentadiagonal.
///
/// Each member takes the forms of a Tridiagonal's. Entries outside an open line are ignored; on a
/// cyclic line they wrap, and terms that meet add up.
template <class Lower2, class Lower, class Diagonal, class Upper, class Upper2>
struct Pentadiagonal {
  Lower2 lower2;      ///< multiplies x(i-2)
  Lower lower;        ///< multiplies x(i-1)
  Diagonal diagonal;  ///< multiplies x(i)
  Upper upper;        ///< multiplies x(i+1)
  Upper2 upper2;      ///< multiplies x(i+2)
};

/// Deduces the types of the members.
template <class Lower2, class Lower, class Diagonal, class Upper, class Upper2>
Pentadiagonal(Lower2, Lower, Diagonal, Upper, Upper2)
    -> Pentadiagonal<Lower2, Lower, Diagonal, Upper, Upper2>;

}  // namespace PascalTDMA
