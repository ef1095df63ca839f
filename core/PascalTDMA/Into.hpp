#pragma once

#include <PascalTDMA/detail/numbers/Scalars.hpp>

namespace PascalTDMA {
namespace detail {

template <class View, class Scale, class Keep>
struct Into {
  View field;
  Scale scale;
  Keep keep;
};

}  // namespace detail

/// As the output of `solve`: u = scale * solution + keep * u. With `keep` 0, u is not read.
template <class View, class Scale, class Keep = int>
KOKKOS_FUNCTION detail::Into<View, Scale, Keep> into(const View& u, const Scale& scale,
                                                     const Keep& keep = 0) {
  static_assert(detail::Number<Scale> && detail::Number<Keep>,
                "PascalTDMA::into: the factors must be numbers");
  return {u, scale, keep};
}

}  // namespace PascalTDMA
