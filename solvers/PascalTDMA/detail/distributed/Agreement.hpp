#pragma once

// Before a distributed solve writes to x, the ranks learn whether all can go on.

#include <PascalTDMA/detail/distributed/QueuedAgreement.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <string>

namespace PascalTDMA::detail {

enum class Agreement {
  stop,
  go_on,

  neighbours_suffice,
};

/// Collective. Throws on all ranks if their kinds differ, or if one gives a `refusal`.
template <class Exec>
Agreement agree_on_host(PlanState<Exec>& plan, const KindWords& own, bool has_decayed = false,
                        const std::string& refusal = "") {
  const auto phase = plan.enter(Phase::exchange);
  plan.was_stopped = false;
  KindWords least = own;
  least.vote() = has_decayed ? 1 : 0;
  plan.comm.minimum(least.words);
  if (least.is_agreed())
    return least.vote() == 1 ? Agreement::neighbours_suffice : Agreement::go_on;
  plan.faults.forget_solve(plan.exec());
  const std::string reason =
      least.is_refused() ? plan.comm.first_message(refusal) : "solve: " + least.difference();
  plan.was_stopped = reason.empty();
  if (plan.was_stopped) return Agreement::stop;
  plan.faults.record_refusal(reason);
  throw Error(refusal.empty() ? reason : refusal);
}

/// Collective, once this rank's requests are ready. In a queue it follows open_in_queue.
template <class Exec>
Agreement agree_on_solve(PlanState<Exec>& plan, const SolveKind& kind, bool has_decayed) {
  if (plan.agrees_in_queue) {
    if (!kind.adaptors.transposed) queue_verdict(plan);
    return Agreement::go_on;
  }
  // These have agreed before they fetched their neighbours' entries.
  if (kind.adaptors.transposed && !plan.distribution.tries_neighbours()) return Agreement::go_on;
  return agree_on_host(plan, KindWords::of(kind), has_decayed);
}

/// Collective with the others' solve, which then leaves x unchanged. Without a `refusal` it is only
/// called off, and nobody throws.
template <class Exec>
void stop_solve(PlanState<Exec>& plan, const std::string& refusal = "") {
  if (!plan.agrees_in_queue) {
    agree_on_host(plan, KindWords::of_refusal(), false, refusal);
  } else {
    queue_first_round(plan, KindWords::of_refusal());
    queue_idle_rounds(plan);
  }
}

/// Returns read(). If that throws, this rank first tells the others, so that none waits for it.
template <class Exec, class Read>
auto or_refuse(PlanState<Exec>& plan, const Read& read) {
  if (plan.distribution.exchanges) plan.comm.require_calling_thread("solve: ");
  try {
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): a solve's arguments are copies
    return read();
  } catch (const std::exception& error) {
    const std::string message = join("solve: ", error.what(), plan.comm.where());
    plan.faults.record_refusal(message);
    if (plan.distribution.exchanges) stop_solve(plan, message);
    throw Error(message);
  }
}

}  // namespace PascalTDMA::detail
