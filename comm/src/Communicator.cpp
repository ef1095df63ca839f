#include <PascalTDMA/detail/group/Communicator.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <chrono>
#include <exception>

namespace PascalTDMA::detail {

std::string Communicator::where() const {
  return uses_mpi() ? join(" (rank ", rank_, " of ", size_, ")") : "";
}

void Communicator::require_calling_thread(std::string_view prefix) const {
  if (!only_thread_ || *only_thread_ == std::this_thread::get_id()) return;
  fail(prefix, other_thread_message);
}

Index Communicator::minimum(Index value) const {
  minimum(std::span(&value, 1));
  return value;
}

void Communicator::count(const MessageBuffer& out, std::size_t record_bytes) const {
  for (const Message& message : out.messages) {
    if (!travels(message)) continue;
    ++traffic_.messages;
    traffic_.bytes += message.records.count * static_cast<Index>(record_bytes);
  }
}

void Communicator::enqueue(const QueuedRound& round, Overlap overlap) const {
  count(round.out, round.record_bytes);
  overlap == Overlap::beside ? queue_->enqueue_beside(round) : queue_->enqueue(round);
}

void Communicator::wait_together(const std::function<bool()>& is_done) const {
  using Clock = std::chrono::steady_clock;
  bool done = false;
  do {
    together([&] {
      const auto until = Clock::now() + std::chrono::milliseconds(20);
      for (done = is_done(); !done && Clock::now() < until; done = is_done())
        std::this_thread::yield();
    });
  } while (minimum(done ? 1 : 0) == 0);
}

void Communicator::wait_for_queue(const std::function<void()>& first) const {
  try {
    together(first);
    wait_together([&] { return queue_->is_idle(); });
  } catch (const Error&) {
    queue_->abort();
    throw;
  }
}

void Communicator::move(Pattern pattern, const MessageBuffer& out, const MessageBuffer& in,
                        std::size_t record_bytes) const {
  count(out, record_bytes);
  if (pattern == Pattern::alltoallv) {
    move_collectively(out, in, record_bytes);
  } else {
    move_pairwise(out, in, record_bytes);
  }
}

std::string Communicator::first_message(const std::string& text) const {
  const auto first = static_cast<int>(minimum(text.empty() ? size_ : rank_));
  return first == size_ ? "" : broadcast(text, first);
}

void Communicator::together(FunctionRef<void()> work) const {
  or_abort([&] {
    std::string failure;
    try {
      work();
    } catch (const std::exception& error) {
      failure = error.what() + where();
    }
    failure = first_message(failure);
    if (!failure.empty()) throw Error(failure);
  });
}

}  // namespace PascalTDMA::detail
