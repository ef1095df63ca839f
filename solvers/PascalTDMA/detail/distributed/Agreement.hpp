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
  requests_sent,  ///< go on, after the requests of the first Round
  neighbours_suffice,
};

/// Collective. Throws on all ranks if their kinds differ, or if one gives a `refusal`.
/// `request_bytes` is 0 unless this rank's requests are ready.
template <class Exec>
Agreement agree_on_host(PlanState<Exec>& plan, const KindWords& own, bool has_decayed = false,
                        std::size_t request_bytes = 0, const std::string& refusal = "") {
  const auto phase = plan.enter(Phase::exchange);
  Forecast& forecast = plan.forecast;
  plan.was_stopped = false;
  if (forecast.is_made()) {
    if (plan.exchange->try_requests(forecast.request_bytes(), !forecast.holds_for(own)))
      return Agreement::requests_sent;
    forecast.note_objection();
  }
  KindWords least = own;
  least.vote() = has_decayed ? 1 : 0;
  plan.comm.minimum(least.words);
  if (least.is_agreed()) {
    forecast.note(own, least, request_bytes);
    return least.vote() == 1 ? Agreement::neighbours_suffice : Agreement::go_on;
  }
  if (Kokkos::is_initialized()) plan.faults.forget_solve(plan.exec());
  const std::string reason =
      least.is_refused() ? plan.comm.first_message(refusal) : "solve: " + least.difference();
  plan.was_stopped = reason.empty();
  if (plan.was_stopped) return Agreement::stop;
  plan.faults.record_refusal(reason);
  throw Error(refusal.empty() ? reason : refusal);
}

/// Collective, once this rank's requests are ready. In a queue it follows open_in_queue.
template <class Exec>
Agreement agree_on_solve(PlanState<Exec>& plan, const SolveKind& kind, bool has_decayed,
                         std::size_t request_bytes) {
  if (plan.agrees_in_queue) {
    if (!kind.adaptors.transposed) queue_verdict(plan);
    return Agreement::go_on;
  }
  // These have agreed before they fetched their neighbours' entries.
  if (kind.adaptors.transposed && !plan.distribution.tries_neighbours()) return Agreement::go_on;
  return agree_on_host(plan, KindWords::of(kind), has_decayed, request_bytes);
}

/// Collective with the others' solve, which then leaves x unchanged. Without a `refusal` it is only
/// called off, and nobody throws.
template <class Exec>
void stop_solve(PlanState<Exec>& plan, const std::string& refusal = "") {
  if (!plan.agrees_in_queue) {
    agree_on_host(plan, KindWords::of_refusal(), false, 0, refusal);
  } else if (Kokkos::is_initialized()) {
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
