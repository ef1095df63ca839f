#pragma once

// With a RoundQueue, a rank queues all rounds of a solve before it can know what the others bring.
// So those rounds depend only on the plan: records have the size of the largest kind, and a rank
// that refuses queues them too. The first round reduces the KindWords. If they differ, a flag on
// the device keeps the last kernel from writing x.

#include <PascalTDMA/detail/plan/PlanState.hpp>

namespace PascalTDMA::detail {

/// It also carries the entries that a transpose needs, since any rank may have one.
template <class Exec>
void queue_first_round(const PlanState<Exec>& plan, const KindWords& own) {
  const auto phase = plan.enter(Phase::exchange);
  QueuedRound round = plan.row_swap ? plan.row_swap->round() : QueuedRound();
  round.least = plan.faults.start_solve(plan.exec(), own);
  plan.comm.enqueue(round, Overlap::beside);
}

template <class Exec>
void queue_verdict(const PlanState<Exec>& plan) {
  const auto phase = plan.enter(Phase::exchange);
  plan.comm.queue().join();
  plan.faults.stop_unless_agreed(plan.exec());
}

/// All that follows the first round, with whatever the buffers hold.
template <class Exec>
void queue_idle_rounds(const PlanState<Exec>& plan) {
  queue_verdict(plan);
  if (plan.structured && plan.structured->gather) {
    plan.structured->gather->gather(plan.structured->gathered_row);
    plan.structured->gather->scatter(plan.structured->gathered_cell);
  } else {
    plan.exchange->send_idly();
  }
}

/// A transpose has its verdict before it sweeps, since the entries from a rank without one are
/// stale.
template <class Exec>
void open_in_queue(const PlanState<Exec>& plan, const SolveKind& kind) {
  queue_first_round(plan, KindWords::of(kind));
  if (kind.adaptors.transposed) queue_verdict(plan);
}

/// NCCL connects two ranks at their first message, for which it allocates and waits.
template <class Exec>
void connect_queue(const PlanState<Exec>& plan) {
  plan.comm.wait_for_queue([&] {
    queue_first_round(plan, KindWords::of({}));
    queue_idle_rounds(plan);
  });
}

}  // namespace PascalTDMA::detail
