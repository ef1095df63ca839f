#pragma once

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <algorithm>
#include <cstddef>

namespace PascalTDMA::detail {

/// Moves Messages between buffers in the memory of an execution space, by any Transport.
class Channel {
 public:
  /// No buffer will be larger than `most_bytes`.
  Channel(Workspace& workspace, const Communicator& comm, Transport transport,
          std::size_t most_bytes);

  /// Kernels that are queued after this see what has arrived.
  void move(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
            std::size_t record_bytes) const;

  /// The two halves of `move`. Kernels that are queued between them run beside it, and so
  /// must leave both MessageBuffers alone.
  void collect(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
               std::size_t record_bytes) const;
  void deliver(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
               std::size_t record_bytes) const;

  bool is_queued() const { return comm_.has_queue(); }

 private:
  void keep_own(const MessageBuffer& out, const MessageBuffer& in, std::size_t record_bytes) const;

  /// Calls copy(offset, bytes) for what leaves or reaches this rank.
  void for_each_travelling(Pattern pattern, std::span<const Message> messages,
                           std::size_t record_bytes,
                           FunctionRef<void(std::size_t, std::size_t)> copy) const;

  const Instance& exec_;
  const Communicator& comm_;
  bool staged_;
  Buffer outgoing_, incoming_;
};

}  // namespace PascalTDMA::detail
