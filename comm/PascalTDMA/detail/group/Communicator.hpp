#pragma once

#include <PascalTDMA/detail/group/Mpi.hpp>
#include <PascalTDMA/detail/group/RoundQueue.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/runtime/FunctionRef.hpp>
#include <PascalTDMA/detail/schedule/Message.hpp>

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace PascalTDMA::detail {

/// The word of a rank that takes no part in a `minimum`.
inline constexpr Index no_opinion = std::numeric_limits<Index>::max();

/// Whether later kernels wait for a queued round.
enum class Overlap { none, beside };

/// A private duplicate of the user's communicator, and the calls that the library uses.
/// Without one it stands for one rank, and never calls MPI.
class Communicator {
 public:
  /// Records are counted in words of this size.
  static constexpr std::size_t word_bytes(std::size_t record_bytes) {
    return record_bytes % 8 == 0 ? 8 : 4;
  }

  explicit Communicator(const Ranks& ranks);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  bool uses_mpi() const { return uses_mpi_; }
  MpiComm handle() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// " (rank 2 of 4)", to end a message; empty without MPI.
  std::string where() const;

  void minimum(std::span<Index> values) const;
  Index minimum(Index value) const;
  void maximum(std::span<double> values) const;
  void sum(std::span<double> values) const;
  void bitwise_or(std::span<std::uint32_t> words) const;
  std::vector<Index> gather_from_all(Index value) const;
  std::string broadcast(std::string text, int root) const;

  /// Waits for both MessageBuffers. Pairwise, a rank's Messages to itself are left to the caller.
  void move(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
            std::size_t record_bytes) const;

  /// For Transport::nccl.
  void set_queue(std::unique_ptr<RoundQueue> queue) { queue_ = std::move(queue); }
  bool has_queue() const { return queue_ != nullptr; }
  RoundQueue& queue() const { return *queue_; }
  void enqueue(const QueuedRound& round, Overlap overlap) const;

  /// Collective. Runs `first`, and waits for the queue. If either fails on any rank, all abort the
  /// queue and throw.
  void wait_for_queue(const std::function<void()>& first = [] {}) const;

  /// Collective. Polls until `is_done` on every rank, and meanwhile keeps in touch with the others,
  /// so that all throw if it does on any.
  void wait_together(const std::function<bool()>& is_done) const;

  /// A place that all Communicators of one user's communicator have in common. What it holds lives
  /// until that one is freed. It needs MPI.
  std::shared_ptr<void>& shared() const { return *shared_; }

  /// What `move` and `enqueue` have sent so far.
  const Traffic& traffic() const { return traffic_; }

  /// The text of the lowest rank that has any.
  std::string first_message(const std::string& text) const;

  /// Runs `work` on each rank. If it throws on any, all throw the same Error.
  void together(FunctionRef<void()> work) const;

  /// The same, and returns this rank's result.
  template <class Work>
  auto together_value(const Work& work) const {
    std::optional<decltype(work())> result;
    together([&] { result.emplace(work()); });
    return *result;  // NOLINT(bugprone-unchecked-optional-access): `together` has thrown otherwise
  }

  /// Runs the steps of a collective call. What grows with the problem is allocated `together`. A
  /// rank that cannot get the few bytes that it needs in between has no way to tell the others, so
  /// it ends the job rather than leave them waiting.
  template <class Work>
  decltype(auto) or_abort(const Work& work) const {
    try {
      return work();
    } catch (const std::bad_alloc&) {
      if (size_ > 1) abort_for_memory();
      throw;
    }
  }

  /// Throws if the program's thread level does not let this thread call MPI.
  void require_calling_thread(std::string_view prefix = "") const;

 private:
  static constexpr std::string_view other_thread_message =
      "only the thread that started MPI may call it; for other threads, ask MPI_Init_thread for "
      "MPI_THREAD_MULTIPLE";

  void abort_for_memory() const;
  void count(const MessageBuffer& out, std::size_t record_bytes) const;
  void move_collectively(const MessageBuffer& out, const MessageBuffer& in,
                         std::size_t record_bytes) const;
  void move_pairwise(const MessageBuffer& out, const MessageBuffer& in,
                     std::size_t record_bytes) const;
  bool travels(const Message& message) const {
    return message.rank != rank_ && message.records.count > 0;
  }

  bool uses_mpi_ = false;
  std::optional<std::thread::id> only_thread_;  // that may call MPI
  MpiComm comm_{};
  int rank_ = 0;
  int size_ = 1;
  mutable Traffic traffic_;
  std::shared_ptr<std::shared_ptr<void>> shared_;
  std::unique_ptr<RoundQueue> queue_;
};

}  // namespace PascalTDMA::detail
