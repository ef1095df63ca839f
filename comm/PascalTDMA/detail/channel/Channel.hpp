#pragma once

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>

namespace PascalTDMA::detail {

/// Moves Messages between buffers in the memory of an execution space, by any Transport.
template <class Space>
class Channel {
 public:
  /// No buffer will be larger than `most_bytes`.
  Channel(Workspace<Space>& workspace, const Communicator& comm, Transport transport,
          std::size_t most_bytes)
      : exec_(workspace.exec()), comm_(&comm), staged_(transport == Transport::host) {
    if (!staged_) return;
    outgoing_ = workspace.template take<Pinned>("outgoing stage", most_bytes);
    incoming_ = workspace.template take<Pinned>("incoming stage", most_bytes);
  }

  /// Kernels that are queued after this see what has arrived.
  void move(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
            std::size_t record_bytes) const {
    if (is_queued()) {
      comm_->enqueue({out, in, record_bytes}, Overlap::none);
      return;
    }
    collect(pattern, out, in, record_bytes);
    deliver(pattern, out, in, record_bytes);
  }

  /// The two halves of `move`. Kernels that are queued between them run beside it, and so
  /// must leave both MessageBuffers alone.
  void collect(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
               std::size_t record_bytes) const {
    if (is_queued()) {
      comm_->enqueue({out, in, record_bytes}, Overlap::beside);
      return;
    }
    if (pattern == Pattern::pairwise) keep_own(out, in, record_bytes);
    if (staged_) {
      copy_travelling<Pinned, Memory>(pattern, {outgoing_.data(), out.messages}, out, record_bytes);
    }
    // Also ends all earlier reads of the buffer that MPI is about to fill.
    exec_.fence("PascalTDMA::records ready to send");
  }

  void deliver(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
               std::size_t record_bytes) const {
    if (is_queued()) {
      comm_->queue().join();
      return;
    }
    comm_->move(pattern, for_mpi(outgoing_, out), for_mpi(incoming_, in), record_bytes);
    if (staged_) copy_travelling<Memory, Pinned>(pattern, in, for_mpi(incoming_, in), record_bytes);
  }

  bool is_queued() const { return comm_->has_queue(); }

 private:
  using Memory = typename Space::memory_space;
  using Pinned = Kokkos::SharedHostPinnedSpace;

  MessageBuffer for_mpi(const Bytes<Pinned>& stage, const MessageBuffer& own) const {
    return {staged_ ? stage.data() : own.buffer, own.messages};
  }

  bool is_own(const Message& message) const { return message.rank == comm_->rank(); }

  /// A rank's messages to itself arrive in order, as messages would.
  void keep_own(const MessageBuffer& out, const MessageBuffer& in, std::size_t record_bytes) const {
    auto to = in.messages.begin();
    for (const Message& from : out.messages) {
      if (!is_own(from)) continue;
      while (!is_own(*to)) ++to;
      copy<Memory, Memory>(in.at(*to++, record_bytes), out.at(from, record_bytes),
                           from.records.count * record_bytes);
    }
  }

  template <class To, class From>
  void copy_travelling(Pattern pattern, const MessageBuffer& to, const MessageBuffer& from,
                       std::size_t record_bytes) const {
    if (pattern == Pattern::alltoallv) {
      copy<To, From>(to.buffer, from.buffer, extent_of(to.messages) * record_bytes);
      return;
    }
    for (const Message& message : to.messages) {
      if (is_own(message)) continue;
      copy<To, From>(to.at(message, record_bytes), from.at(message, record_bytes),
                     message.records.count * record_bytes);
    }
  }

  template <class To, class From>
  void copy(std::byte* to, std::byte* from, std::size_t count) const {
    if (count > 0) Kokkos::deep_copy(exec_, Bytes<To>(to, count), Bytes<From>(from, count));
  }

  Space exec_;
  const Communicator* comm_;
  bool staged_;
  Bytes<Pinned> outgoing_;
  Bytes<Pinned> incoming_;
};

}  // namespace PascalTDMA::detail
