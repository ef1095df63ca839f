#pragma once

#include <PascalTDMA/detail/array/Diagonals.hpp>

namespace PascalTDMA {

/// A band of 3, 5, 7 or 9 diagonals. It needs a plan with Structure::banded and that many
/// `diagonals`.
///
/// Each diagonal takes the forms of a Tridiagonal's. Entries outside an open line are ignored; on a
/// cyclic line they wrap, and terms that meet add up.
template <class... Diagonal>
struct Banded {
  static_assert(sizeof...(Diagonal) % 2 == 1 && sizeof...(Diagonal) >= 3 &&
                    sizeof...(Diagonal) <= 9,
                "PascalTDMA::Banded: there must be 3, 5, 7 or 9 diagonals");

  /// The lowest diagonal comes first.
  explicit Banded(const Diagonal&... each) : diagonals(each...) {}

  detail::Diagonals<Diagonal...> diagonals;  ///< `get<k>()` gives one, counting from the lowest
};

}  // namespace PascalTDMA
