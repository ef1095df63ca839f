#pragma once

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/channel/Channel.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace PascalTDMA::detail {

/// The Rounds of a Rounds, and their buffers. Holders send a *request* per line to its owner, and
/// get a *reply*. Kernels work in the buffers directly, so nothing is packed or unpacked.
///
/// The lines go together, or LineGroup by LineGroup in rising order. LineGroups take turns in all
/// buffers but held(0). A reply is no larger than a request, so it lands only on requests that have
/// been sent.
template <class Space>
class RoundExchange {
 public:
  /// The record sizes are the largest that will be sent.
  RoundExchange(Workspace<Space>& workspace, const Communicator& comm, LineGroup all,
                std::vector<LineGroup> groups, Transport transport, std::size_t request_bytes,
                std::size_t reply_bytes)
      : all_(std::move(all)),
        groups_(std::move(groups)),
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
  const Channel<Space>& channel() const { return channel_; }

  /// [line]: this rank's requests before a Round, and the replies to them afterwards.
  std::byte* held(int round) const { return buffers_[round].held.data(); }
  /// [holder][owned line]
  std::byte* owned_requests(int round) const { return buffers_[round].requests.data(); }
  std::byte* owned_replies(int round) const { return buffers_[round].replies.data(); }

  /// The halves of sending the requests; see Channel.
  void collect_requests(int round, const Round& step, std::size_t record_bytes) const {
    channel_.collect(step.pattern, to_owners(round, step, record_bytes),
                     {owned_requests(round), step.from_holders}, record_bytes);
  }

  void deliver_requests(int round, const Round& step, std::size_t record_bytes) const {
    channel_.deliver(step.pattern, to_owners(round, step, record_bytes),
                     {owned_requests(round), step.from_holders}, record_bytes);
  }

  void send_replies(int round, const Round& step, std::size_t record_bytes) const {
    channel_.move(step.pattern, {owned_replies(round), step.from_holders},
                  to_owners(round, step, record_bytes), record_bytes);
  }

 private:
  using Memory = typename Space::memory_space;

  struct Buffers {
    Bytes<Memory> held, requests, replies;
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
  Channel<Space> channel_;
  std::vector<Buffers> buffers_;
};

}  // namespace PascalTDMA::detail
