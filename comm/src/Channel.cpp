#include <PascalTDMA/detail/channel/Channel.hpp>

namespace PascalTDMA::detail {

Channel::Channel(Workspace& workspace, const Communicator& comm, Transport transport,
                 std::size_t most_bytes)
    : exec_(workspace.exec()),
      comm_(comm),
      staged_(transport == Transport::host),
      outgoing_(workspace.take("outgoing stage", staged_ ? most_bytes : 0, Memory::pinned)),
      incoming_(workspace.take("incoming stage", staged_ ? most_bytes : 0, Memory::pinned)) {}

void Channel::move(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
                   std::size_t record_bytes) const {
  if (is_queued()) return comm_.enqueue({out, in, record_bytes}, Overlap::none);
  collect(pattern, out, in, record_bytes);
  deliver(pattern, out, in, record_bytes);
}

void Channel::collect(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
                      std::size_t record_bytes) const {
  if (is_queued()) return comm_.enqueue({out, in, record_bytes}, Overlap::beside);
  if (pattern == Pattern::pairwise) keep_own(out, in, record_bytes);
  if (staged_) {
    for_each_travelling(pattern, out.messages, record_bytes,
                        [&](std::size_t offset, std::size_t bytes) {
                          exec_.copy_to_host(outgoing_.data + offset, out.buffer + offset, bytes);
                        });
  }
  // Also ends all earlier reads of the buffer that MPI is about to fill.
  exec_.fence("PascalTDMA::records ready to send");
}

void Channel::deliver(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
                      std::size_t record_bytes) const {
  if (is_queued()) return comm_.queue().join();
  if (!staged_) return comm_.move(pattern, out, in, record_bytes);
  comm_.move(pattern, {outgoing_.data, out.messages}, {incoming_.data, in.messages}, record_bytes);
  for_each_travelling(pattern, in.messages, record_bytes,
                      [&](std::size_t offset, std::size_t bytes) {
                        exec_.copy_from_host(in.buffer + offset, incoming_.data + offset, bytes);
                      });
}

/// A rank's messages to itself arrive in order, as messages would.
void Channel::keep_own(const MessageBuffer& out, const MessageBuffer& in,
                       std::size_t record_bytes) const {
  auto to = in.messages.begin();
  for (const Message& from : out.messages) {
    if (from.rank != comm_.rank()) continue;
    while (to->rank != comm_.rank()) ++to;
    exec_.copy(in.at(*to++, record_bytes), out.at(from, record_bytes),
               from.records.count * record_bytes);
  }
}

void Channel::for_each_travelling(Pattern pattern, std::span<const Message> messages,
                                  std::size_t record_bytes,
                                  FunctionRef<void(std::size_t, std::size_t)> copy) const {
  if (pattern == Pattern::alltoallv) return copy(0, extent_of(messages) * record_bytes);
  for (const auto& [rank, records] : messages) {
    if (rank != comm_.rank()) copy(records.first * record_bytes, records.count * record_bytes);
  }
}

}  // namespace PascalTDMA::detail
