#pragma once

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/channel/Channel.hpp>
#include <PascalTDMA/detail/runtime/Phase.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace PascalTDMA::detail {

/// A rank's cells in the order in which they are sent: [owner][row][the owner's line].
struct SendOrder {
  std::byte* cells;
  LineMap line_number;
  Index lines, rows, owners;
  Index pitch;  ///< the bytes of a cell

  KOKKOS_FUNCTION std::byte* at(Index line, Index row) const {
    const Index number = line_number(line);
    const Share share = share_with(lines, owners, number);
    return cells + (share.first * rows + row * share.count + (number - share.first)) * pitch;
  }
};

/// Gives each rank all rows of a share of the lines, and takes them back. A record is one cell.
class LineGather {
 public:
  /// No record will be larger than `record_bytes`.
  LineGather(Workspace& workspace, const Communicator& comm, const std::vector<Index>& rows_by_rank,
             Index lines, Transport transport, std::size_t record_bytes)
      : rows_by_rank_(rows_by_rank),
        lines_(lines),
        own_rows_(rows_by_rank[comm.rank()]),
        owned_(share_of(lines, comm.size(), comm.rank())),
        held_(workspace.take("held cells", countable_bytes(lines * own_rows_, record_bytes))),
        whole_(workspace.take("whole lines",
                              countable_bytes(owned_.count * all_rows(), record_bytes))),
        channel_(workspace, comm, transport, std::max(held_.bytes, whole_.bytes)) {}

  const Share& owned() const { return owned_; }

  /// For `gather`, or with `common` for `broadcast`.
  SendOrder send_order(const LineMap& line_number, Index lines, Index pitch,
                       bool common = false) const {
    return {held_.data, line_number, lines, own_rows_, common ? 1 : ranks(), pitch};
  }

  /// [row][line]: what has arrived.
  std::byte* whole() const { return whole_.data; }

  void gather(std::size_t record_bytes) const { send(to_owners(), owned_.count, record_bytes); }

  /// Gives every rank the same `lines` lines, which are no more than its share.
  void broadcast(Index lines, std::size_t record_bytes) const {
    std::vector<Message> messages = to_owners();
    for (Message& message : messages) message.records = {0, lines * own_rows_};
    send(messages, lines, record_bytes);
  }

  /// Undoes `gather`, with the records at `from`.
  void scatter(std::byte* from, std::size_t record_bytes) const {
    const Kokkos::Profiling::ScopedRegion region(label_of(Phase::exchange_back));
    channel_.move(Pattern::alltoallv, {from, from_holders(owned_.count)}, {held_.data, to_owners()},
                  record_bytes);
  }

 private:
  Index ranks() const { return std::ssize(rows_by_rank_); }
  Index all_rows() const { return std::reduce(rows_by_rank_.begin(), rows_by_rank_.end()); }

  std::vector<Message> to_owners() const {
    std::vector<Message> messages;
    for (int owner = 0; owner < ranks(); ++owner) {
      const Share share = share_of(lines_, ranks(), owner);
      messages.push_back({owner, {share.first * own_rows_, share.count * own_rows_}});
    }
    return messages;
  }

  std::vector<Message> from_holders(Index lines) const {
    std::vector<Message> messages;
    Index first_row = 0;
    for (int holder = 0; holder < ranks(); first_row += rows_by_rank_[holder++]) {
      messages.push_back({holder, {first_row * lines, rows_by_rank_[holder] * lines}});
    }
    return messages;
  }

  void send(const std::vector<Message>& messages, Index lines, std::size_t record_bytes) const {
    const Kokkos::Profiling::ScopedRegion region(label_of(Phase::exchange));
    channel_.move(Pattern::alltoallv, {held_.data, messages}, {whole(), from_holders(lines)},
                  record_bytes);
  }

  std::vector<Index> rows_by_rank_;
  Index lines_, own_rows_;
  Share owned_;
  Buffer held_;
  Buffer whole_;
  Channel channel_;
};

}  // namespace PascalTDMA::detail
