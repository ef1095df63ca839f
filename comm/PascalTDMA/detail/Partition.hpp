#pragma once

#include <PascalTDMA/detail/Index.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

struct Share {
  Index first = 0;
  Index count = 0;
};

/// Cuts `total` items into consecutive shares whose sizes differ by at most one.
constexpr Share share_of(Index total, Index parts, Index part) {
  const Index size = total / parts;
  const Index larger = total % parts;
  return {part * size + std::min(part, larger), size + (part < larger ? 1 : 0)};
}

}  // namespace PascalTDMA::detail
