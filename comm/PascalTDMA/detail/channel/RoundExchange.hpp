#pragma once

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/channel/Channel.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace PascalTDMA::detail {

/// The Rounds of an exchange, and their buffers. Holders send a *request* per line to its owner,
/// and get a *reply*. Kernels work in the buffers directly, so nothing is packed or unpacked.
///
/// The lines go together, or LineGroup by LineGroup in rising order. LineGroups take turns in all
/// buffers but held(0). A reply is no larger than a request, so it lands only on requests that have
/// been sent.
class RoundExchange {
 public:
  /// `request_bytes` is the most that a request will have.
  RoundExchange(Workspace& workspace, const Communicator& comm, LineGroup all,
                std::vector<LineGroup> groups, Transport transport, std::size_t request_bytes,
                std::size_t reply_bytes)
      : all_(std::move(all)),
        groups_(std::move(groups)),
        request_bytes_(request_bytes),
        reply_bytes_(reply_bytes),
        channel_(workspace, comm, transport, most_records(rounds()) * request_bytes) {
    for (const Round& round : rounds()) {
      const std::size_t held = round.held.count;
      const std::size_t owned = round.owned_records();
      buffers_.push_back({workspace.take("held records", held * request_bytes),
                          workspace.take("owned requests", owned * request_bytes),
                          workspace.take("owned replies", owned * reply_bytes)});
    }
  }

  /// Of all lines together.
  const Rounds& rounds() const { return all_.rounds; }

  std::span<const LineGroup> together() const { return {&all_, 1}; }
  std::span<const LineGroup> in_groups() const { return groups_; }

  /// It can stage one request for each line that this rank holds.
  const Channel& channel() const { return channel_; }

  /// [line]: this rank's requests before a Round, and the replies to them afterwards.
  std::byte* held(int round) const { return buffers_[round].held.data; }
  /// [holder][owned line]
  std::byte* owned_requests(int round) const { return buffers_[round].requests.data; }
  std::byte* owned_replies(int round) const { return buffers_[round].replies.data; }

  /// The bytes from one request to the next, if each has `bytes`. In a queue all kinds of solve
  /// must send alike.
  std::size_t request_pitch(std::size_t bytes) const {
    return channel_.is_queued() ? request_bytes_ : bytes;
  }
  std::size_t reply_bytes() const { return reply_bytes_; }

  /// `meanwhile`, if there is one, queues kernels that run while the requests travel.
  void send_requests(int round, const Round& step, std::size_t bytes,
                     const std::function<void()>& meanwhile = {}) const {
    const std::size_t pitch = request_pitch(bytes);
    const MessageBuffer out = to_owners(round, step, pitch);
    const MessageBuffer in{owned_requests(round), step.from_holders};
    if (!meanwhile) return channel_.move(step.pattern, out, in, pitch);
    channel_.collect(step.pattern, out, in, pitch);
    meanwhile();
    channel_.deliver(step.pattern, out, in, pitch);
  }

  /// Further records, which start at these places of the buffers for the requests.
  void send_more(int round, const Round& step, std::size_t bytes, Index held_offset,
                 Index owned_offset) const {
    channel_.move(step.pattern, {held(round) + held_offset, step.to_owners},
                  {owned_requests(round) + owned_offset, step.from_holders}, bytes);
  }

  void send_replies(int round, const Round& step) const {
    channel_.move(step.pattern, {owned_replies(round), step.from_holders},
                  to_owners(round, step, reply_bytes_), reply_bytes_);
  }

  /// All messages of a solve, with whatever the buffers hold.
  void send_idly() const {
    const auto count = static_cast<int>(rounds().size());
    for (int round = 0; round < count; ++round)
      send_requests(round, rounds()[round], request_bytes_);
    for (int round = count - 1; round >= 0; --round) send_replies(round, rounds()[round]);
  }

 private:
  struct Buffers {
    Buffer held, requests, replies;
  };

  static std::size_t most_records(const Rounds& rounds) {
    Index most = 0;
    for (const Round& round : rounds)
      most = std::max({most, round.held.count, round.owned_records()});
    return most;
  }

  MessageBuffer to_owners(int round, const Round& step, std::size_t record_bytes) const {
    return {held(round) + (round == 0 ? step.held.first * record_bytes : 0), step.to_owners};
  }

  LineGroup all_;
  std::vector<LineGroup> groups_;
  std::size_t request_bytes_, reply_bytes_;
  Channel channel_;
  std::vector<Buffers> buffers_;
};

}  // namespace PascalTDMA::detail
