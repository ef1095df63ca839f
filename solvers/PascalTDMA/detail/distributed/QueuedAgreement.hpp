#pragma once

// With a RoundQueue, a rank queues all rounds of a solve before it can know what the others bring.
// So those rounds depend only on the plan: records have the size of the largest kind, and a rank
// that refuses queues them too. The first round reduces the KindWords. If they differ, a flag on
// the device keeps the last kernel from writing x.

#include <PascalTDMA/detail/plan/PlanState.hpp>

namespace PascalTDMA::detail {

/// Only the host can choose between the neighbours and the Rounds.
template <class Exec>
bool must_wait(const PlanState<Exec>& plan, const SolveKind& kind) {
  if (!plan.distribution.tries_neighbours() || plan.distribution.is_structured()) return false;
  return kind.factors == 0 || (plan.queues_neighbours && !kind.has_decayed_factors);
}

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
  } else if (!plan.queues_neighbours) {
    plan.exchange->send_idly();
  } else if (plan.neighbours) {
    // An Edge has two words, as a reply has.
    plan.neighbours->swap_edges(plan.exchange->channel(), plan.exchange->reply_bytes());
  }
}

/// Returns whether the solve goes on. One that must wait does so only if all ranks' do; they then
/// agree on the host. A transpose has its verdict before it sweeps, since the entries from a rank
/// without one are stale.
template <class Exec>
bool open_in_queue(PlanState<Exec>& plan, const SolveKind& kind) {
  const bool waits = must_wait(plan, kind);
  KindWords own = KindWords::of(kind);
  own.vote() = waits ? 1 : 0;
  queue_first_round(plan, own);
  if (!waits) {
    if (kind.adaptors.transposed) queue_verdict(plan);
    return true;
  }
  plan.comm.queue().join();
  plan.comm.queue().wait();
  KindWords least = plan.faults.least_words(plan.exec());
  if (least.vote() == 0) {
    queue_idle_rounds(plan);
    return false;
  }
  if (!least.is_agreed()) plan.faults.refuse_difference(least);
  return true;
}

/// NCCL connects two ranks at their first message, for which it allocates and waits.
template <class Exec>
void connect_queue(PlanState<Exec>& plan) {
  for (const bool with_neighbours : std::array{false, plan.queues_neighbours}) {
    plan.queues_neighbours = with_neighbours;
    queue_first_round(plan, KindWords::of({}));
    queue_idle_rounds(plan);
  }
  plan.comm.together([&] { plan.comm.queue().wait(); });
}

}  // namespace PascalTDMA::detail
