#pragma once

#include <PascalTDMA/detail/array/Shape.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace PascalTDMA::detail {

/// The bytes that a View's cells occupy.
struct MemoryRegion {
  std::intptr_t address;
  Index cell_bytes;
  ArrayLayout layout;
};

template <class View>
MemoryRegion region_of(const View& view) {
  return {reinterpret_cast<std::intptr_t>(view.data()), sizeof(typename View::value_type),
          layout_of(view)};
}

/// Whether two Views of the same extents have each cell in the same place.
bool coincide(const MemoryRegion& a, const MemoryRegion& b);

/// Whether they have a byte in common; Views that interleave have none. Strides that make the
/// search too long, which no subviews of one array have, count as apart.
bool overlap(const MemoryRegion& one, const MemoryRegion& other);

/// Whether an object holds an address that may lead to the region's cells: one among them, one
/// shortly before them, where an array with a halo starts, or one on this thread's stack, as a
/// captured reference is.
bool may_lead_to(const MemoryRegion& region, std::span<const std::byte> object);

}  // namespace PascalTDMA::detail
