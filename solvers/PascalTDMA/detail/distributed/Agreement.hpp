#pragma once

// Before a distributed solve writes to x, the ranks learn whether all can go on.
//
// With a RoundQueue, a rank queues all rounds of a solve before it can know what the others bring.
// So those rounds depend only on the plan: records have the size of the largest kind, and a rank
// that refuses queues them too. The first round reduces the KindWords. If they differ, a flag on
// the device keeps the last kernel from writing x.

#include <PascalTDMA/detail/distributed/Exchanges.hpp>
#include <PascalTDMA/detail/pivoting/StableSolver.hpp>

namespace PascalTDMA::detail {

enum class Verdict { stop, go_on, neighbours_suffice };

/// All its steps are collective.
class Agreement {
 public:
  Agreement(SolveContext& context, const Exchanges& exchanges,
            const std::unique_ptr<StableSolver>& stable_solver)
      : context_(context), exchanges_(exchanges), stable_solver_(stable_solver) {}

  /// Before any sweep. A transpose has its Verdict now, since the entries from a rank without one
  /// would be stale, or never come.
  Verdict open(const SolveKind& kind);

  /// Once this rank's requests are ready. On the host it throws on all ranks if their kinds differ.
  Verdict settle(const SolveKind& kind, bool has_decayed);

  /// In place of those two, so that the others' solve leaves x unchanged. Without a `refusal` it is
  /// only called off, and nobody throws.
  void stop(const std::string& refusal = "");

  /// NCCL connects two ranks at their first message, for which it allocates and waits.
  void connect_queue() const;

  bool is_queued = false;    ///< whether it happens in the queue, and not on the host
  Index tracers = 0;         ///< those of the SolveKind, if all ranks have the same
  bool was_stopped = false;  ///< whether some rank called off the latest solve on the host

 private:
  Verdict on_host(const KindWords& own, bool has_decayed, const std::string& refusal = "");
  void queue_first_round(const KindWords& own) const;
  void queue_verdict() const;
  void queue_idle_rounds() const;

  SolveContext& context_;
  const Exchanges& exchanges_;
  const std::unique_ptr<StableSolver>& stable_solver_;
};

}  // namespace PascalTDMA::detail
