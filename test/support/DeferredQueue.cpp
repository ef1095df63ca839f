#include "DeferredQueue.hpp"

#include <mpi.h>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <vector>

namespace test {
namespace {

using PascalTDMA::detail::Index;
using PascalTDMA::detail::MessageBuffer;
using PascalTDMA::detail::QueuedRound;

struct Transfer {
  int rank;
  std::span<std::byte> bytes;
};

std::vector<Transfer> transfers_of(const MessageBuffer& buffer, std::size_t record_bytes) {
  std::vector<Transfer> transfers;
  for (const auto& message : buffer.messages) {
    const std::size_t bytes = message.records.count * record_bytes;
    if (bytes > 0) transfers.push_back({message.rank, {buffer.at(message, record_bytes), bytes}});
  }
  return transfers;
}

struct Deferred {
  explicit Deferred(const QueuedRound& round)
      : out(transfers_of(round.out, round.record_bytes)),
        in(transfers_of(round.in, round.record_bytes)),
        least(round.least),
        queued_bytes(outgoing()) {
    for (const Transfer& transfer : in) std::ranges::fill(transfer.bytes, std::byte{0xff});
  }

  std::vector<std::byte> outgoing() const {
    std::vector<std::byte> all;
    for (const Transfer& transfer : out)
      all.insert(all.end(), transfer.bytes.begin(), transfer.bytes.end());
    return all;
  }

  std::vector<Transfer> out, in;
  std::span<Index> least;
  std::vector<std::byte> queued_bytes;
};

/// Its MPI calls go past WatchedMpi, so that tests count only the library's.
class DeferredQueue final : public PascalTDMA::detail::RoundQueue {
 public:
  explicit DeferredQueue(MPI_Comm comm) : comm_(comm) {}

  void enqueue(const QueuedRound& round) override {
    enqueue_beside(round);
    join();
  }

  void enqueue_beside(const QueuedRound& round) override { deferred_.emplace_back(round); }

  void join() override {
    for (const Deferred& round : std::exchange(deferred_, {})) run(round);
  }

  bool is_idle() override {
    CHECK(deferred_.empty());
    return true;
  }

  void abort() override { deferred_.clear(); }

 private:
  void run(const Deferred& round) const {
    constexpr int tag = 1;
    const bool outgoing_is_unchanged = round.outgoing() == round.queued_bytes;
    CHECK(outgoing_is_unchanged);
    std::vector<MPI_Request> requests;
    for (const auto& [rank, bytes] : round.in)
      PMPI_Irecv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, tag, comm_,
                 &requests.emplace_back());
    for (const auto& [rank, bytes] : round.out)
      PMPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, tag, comm_,
                 &requests.emplace_back());
    if (!round.least.empty()) {
      PMPI_Iallreduce(MPI_IN_PLACE, round.least.data(), static_cast<int>(round.least.size()),
                      MPI_INT64_T, MPI_MIN, comm_, &requests.emplace_back());
    }
    std::vector<MPI_Status> statuses(requests.size());
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data());
    for (std::size_t k = 0; k < round.in.size(); ++k) {
      int bytes = 0;
      MPI_Get_count(&statuses[k], MPI_BYTE, &bytes);
      CHECK(bytes == std::ssize(round.in[k].bytes));
    }
  }

  MPI_Comm comm_;
  std::vector<Deferred> deferred_;
};

}  // namespace

std::unique_ptr<PascalTDMA::detail::RoundQueue> make_deferred_queue(
    const PascalTDMA::detail::Communicator& comm) {
  return std::make_unique<DeferredQueue>(comm.handle());
}

}  // namespace test
