#pragma once

#include <PascalTDMA/detail/numbers/Partition.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace PascalTDMA::detail {

/// The records of a buffer that go to, or come from, one rank.
struct Message {
  int rank;
  Share records;
};

/// The records up to the end of the furthest Message.
inline Index extent_of(std::span<const Message> messages) {
  Index end = 0;
  for (const Message& message : messages) {
    end = std::max(end, message.records.first + message.records.count);
  }
  return end;
}

struct MessageBuffer {
  std::byte* buffer;
  std::span<const Message> messages;

  std::byte* at(const Message& message, std::size_t record_bytes) const {
    return buffer + message.records.first * record_bytes;
  }
};

enum class Pattern {
  alltoallv,  ///< one collective of all ranks
  pairwise,   ///< one message per Message
};

/// The Messages that a rank has sent to other ranks, empty ones apart.
struct Traffic {
  Index messages = 0;
  Index bytes = 0;
};

}  // namespace PascalTDMA::detail
