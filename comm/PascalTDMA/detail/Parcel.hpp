#pragma once

#include <PascalTDMA/detail/Partition.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace PascalTDMA::detail {

/// The records of a buffer that go to, or come from, one rank.
struct Parcel {
  int rank;
  Share records;
};

/// The records up to the end of the furthest Parcel.
inline Index extent_of(std::span<const Parcel> parcels) {
  Index end = 0;
  for (const Parcel& parcel : parcels) {
    end = std::max(end, parcel.records.first + parcel.records.count);
  }
  return end;
}

struct Shipment {
  std::byte* buffer;
  std::span<const Parcel> parcels;

  std::byte* at(const Parcel& parcel, std::size_t record_bytes) const {
    return buffer + parcel.records.first * record_bytes;
  }
};

enum class Pattern {
  alltoallv,  ///< one collective of all ranks
  pairwise,   ///< one message per Parcel
};

/// The Parcels that a rank has sent to other ranks, empty ones apart.
struct Traffic {
  Index messages = 0;
  Index bytes = 0;
};

}  // namespace PascalTDMA::detail
