#pragma once

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/Communicator.hpp>
#include <PascalTDMA/detail/Courier.hpp>
#include <PascalTDMA/detail/Route.hpp>
#include <PascalTDMA/detail/Workspace.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace PascalTDMA::detail {

/// The Rounds of a Route, and their buffers. Holders send a *request* per line to its owner, and
/// get a *reply*. Kernels work in the buffers directly, so nothing is packed or unpacked.
template <class Exec>
class RoutedExchange {
 public:
  /// The record sizes are the largest that will be sent; a reply is no larger than a request.
  RoutedExchange(Workspace<Exec>& workspace, const Communicator& comm, Route route,
                 Transport transport, std::size_t request_bytes, std::size_t reply_bytes)
      : route_(std::move(route)),
        courier_(workspace, comm, transport, most_records(route_) * request_bytes) {
    for (const Round& round : route_) {
      const std::size_t held = round.held.count;
      const std::size_t owned = round.owned_records();
      buffers_.push_back({workspace.take("held records", held * request_bytes),
                          workspace.take("owned requests", owned * request_bytes),
                          workspace.take("owned replies", owned * reply_bytes)});
    }
  }

  const Route& route() const { return route_; }
  int rounds() const { return static_cast<int>(route_.size()); }

  /// It can stage one request for each line that this rank holds.
  const Courier<Exec>& courier() const { return courier_; }

  /// [line]: this rank's requests before a Round, and the replies to them afterwards.
  std::byte* held(int round) const { return buffers_[round].held.data(); }
  /// [holder][owned line]
  std::byte* owned_requests(int round) const { return buffers_[round].requests.data(); }
  std::byte* owned_replies(int round) const { return buffers_[round].replies.data(); }

  void send_requests(int round, std::size_t record_bytes) const {
    send(round, route_[round], record_bytes);
  }

  /// Sends the same `count` requests to each owner that has lines, and it must have as many.
  void share_requests(int round, Index count, std::size_t record_bytes) const {
    Round shared = route_[round];
    for (Parcel& parcel : shared.to_owners) {
      parcel.records = {0, std::min(count, parcel.records.count)};
    }
    const Index each = std::min(count, shared.owned.count);
    for (Index holder = 0; holder < shared.holders(); ++holder) {
      shared.from_holders[holder].records = {holder * each, each};
    }
    send(round, shared, record_bytes);
  }

  void send_replies(int round, std::size_t record_bytes) const {
    const Kokkos::Profiling::ScopedRegion region("PascalTDMA::exchange back");
    const Round& parcels = route_[round];
    courier_.move(parcels.pattern, {owned_replies(round), parcels.from_holders},
                  {held(round), parcels.to_owners}, record_bytes);
  }

 private:
  using Memory = typename Exec::memory_space;

  struct Buffers {
    Bytes<Memory> held, requests, replies;
  };

  static std::size_t most_records(const Route& route) {
    Index most = 0;
    for (const Round& round : route)
      most = std::max({most, round.held.count, round.owned_records()});
    return most;
  }

  void send(int round, const Round& parcels, std::size_t record_bytes) const {
    const Kokkos::Profiling::ScopedRegion region("PascalTDMA::exchange");
    courier_.move(parcels.pattern, {held(round), parcels.to_owners},
                  {owned_requests(round), parcels.from_holders}, record_bytes);
  }

  Route route_;
  Courier<Exec> courier_;
  std::vector<Buffers> buffers_;
};

}  // namespace PascalTDMA::detail
