#pragma once

namespace PascalTDMA {

/// A Tridiagonal whose entries are m x m blocks. It needs a plan with Structure::block, and the
/// last index of x counts the m components.
///
/// Each member is a View with x's indices and one more, or a device callable of those:
/// lower(i, j, p, q) multiplies component q in equation p. Extents of 1 are broadcast over lines.
/// With Options::components_first, x is x(p, i, j), and that entry is lower(p, q, i, j).
template <class Lower, class Diagonal, class Upper>
struct BlockTridiagonal {
  Lower lower;        ///< multiplies the components of row i - 1
  Diagonal diagonal;  ///< those of row i
  Upper upper;        ///< those of row i + 1
};

/// Deduces the types of the members.
template <class Lower, class Diagonal, class Upper>
BlockTridiagonal(Lower, Diagonal, Upper) -> BlockTridiagonal<Lower, Diagonal, Upper>;

}  // namespace PascalTDMA
