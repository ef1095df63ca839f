#pragma once

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/Communicator.hpp>
#include <PascalTDMA/detail/Routes.hpp>
#include <PascalTDMA/detail/Spaces.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace PascalTDMA::detail {

/// The two Alltoallv phases and their buffers. Holders send a *request* per line to its owner, and
/// get a *reply*. Kernels work in the buffers directly, so nothing is packed or unpacked.
template <class Exec>
class AlltoallvExchange {
 public:
  /// The record sizes are the largest that will be sent; a reply is no larger than a request.
  AlltoallvExchange(const Exec& exec, const Communicator& comm, Routes routes, Transport transport,
                    std::size_t request_bytes, std::size_t reply_bytes)
      : exec_(exec),
        comm_(&comm),
        routes_(std::move(routes)),
        staged_(transport == Transport::host) {
    const std::size_t held = routes_.held_records();
    const std::size_t owned = routes_.owned_records();
    held_ = allocate_bytes<Memory>(exec, "PascalTDMA::held records", held * request_bytes);
    requests_ = allocate_bytes<Memory>(exec, "PascalTDMA::owned requests", owned * request_bytes);
    replies_ = allocate_bytes<Memory>(exec, "PascalTDMA::owned replies", owned * reply_bytes);
    if (staged_) {
      held_stage_ = allocate_bytes<Pinned>(exec, "PascalTDMA::held stage", held_.size());
      owned_stage_ = allocate_bytes<Pinned>(exec, "PascalTDMA::owned stage", requests_.size());
    }
  }

  const Routes& routes() const { return routes_; }

  std::size_t bytes() const {
    return held_.size() + requests_.size() + replies_.size() + held_stage_.size() +
           owned_stage_.size();
  }

  /// [line]: this rank's requests before the exchanges, and the replies to them afterwards.
  std::byte* held() const { return held_.data(); }
  /// [holder][owned line]
  std::byte* owned_requests() const { return requests_.data(); }
  std::byte* owned_replies() const { return replies_.data(); }

  void send_requests(std::size_t record_bytes) {
    const Kokkos::Profiling::ScopedRegion region("PascalTDMA::exchange");
    transfer(holder_side(record_bytes),
             owner_side(requests_, routes_.owned_lines().count, record_bytes));
  }

  /// Sends the same `count` requests to every rank, which must own as many lines at least.
  void share_requests(Index count, std::size_t record_bytes) {
    const Kokkos::Profiling::ScopedRegion region("PascalTDMA::exchange");
    const Index held = std::min(count, routes_.held_records());
    transfer({&held_,
              &held_stage_,
              &routes_.shared_blocks(count, record_bytes),
              {0, held * record_bytes}},
             owner_side(requests_, count, record_bytes));
  }

  void send_replies(std::size_t record_bytes) {
    const Kokkos::Profiling::ScopedRegion region("PascalTDMA::exchange back");
    transfer(owner_side(replies_, routes_.owned_lines().count, record_bytes),
             holder_side(record_bytes));
  }

 private:
  using Memory = typename Exec::memory_space;
  using Pinned = Kokkos::SharedHostPinnedSpace;

  struct Side {
    const Bytes<Memory>* buffer;
    const Bytes<Pinned>* stage;
    const Blocks* blocks;
    std::pair<std::size_t, std::size_t> used;
  };

  Side holder_side(std::size_t record_bytes) {
    return {&held_,
            &held_stage_,
            &routes_.held_blocks(record_bytes),
            {0, routes_.held_records() * record_bytes}};
  }

  Side owner_side(const Bytes<Memory>& buffer, Index per_holder, std::size_t record_bytes) {
    return {&buffer,
            &owned_stage_,
            &routes_.owned_blocks(per_holder, record_bytes),
            {0, routes_.holders() * per_holder * record_bytes}};
  }

  void transfer(const Side& from, const Side& to) const {
    if (staged_) copy(*from.stage, *from.buffer, from.used);
    // Also ends all earlier reads of the buffer that MPI is about to fill.
    exec_.fence("PascalTDMA::records ready to send");
    if (staged_) {
      comm_->all_to_all(from.stage->data(), *from.blocks, to.stage->data(), *to.blocks);
      copy(*to.buffer, *to.stage, to.used);
    } else {
      comm_->all_to_all(from.buffer->data(), *from.blocks, to.buffer->data(), *to.blocks);
    }
  }

  template <class To, class From>
  void copy(const To& to, const From& from, std::pair<std::size_t, std::size_t> used) const {
    if (used.second == 0) return;
    Kokkos::deep_copy(exec_, Kokkos::subview(to, used), Kokkos::subview(from, used));
  }

  Exec exec_;
  const Communicator* comm_;
  Routes routes_;
  bool staged_;
  Bytes<Memory> held_;
  Bytes<Memory> requests_;
  Bytes<Memory> replies_;
  Bytes<Pinned> held_stage_;
  Bytes<Pinned> owned_stage_;
};

}  // namespace PascalTDMA::detail
