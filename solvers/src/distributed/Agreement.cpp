#include <PascalTDMA/detail/distributed/Agreement.hpp>

#include <PascalTDMA/Error.hpp>

namespace PascalTDMA::detail {

Verdict Agreement::open(const SolveKind& kind) {
  if (!is_queued)
    return kind.adaptors.transposed ? on_host(KindWords::of(kind), false) : Verdict::go_on;
  queue_first_round(KindWords::of(kind));
  if (kind.adaptors.transposed) queue_verdict();
  return Verdict::go_on;
}

Verdict Agreement::settle(const SolveKind& kind, bool has_decayed) {
  if (kind.adaptors.transposed && !context_.distribution.tries_neighbours()) return Verdict::go_on;
  if (!is_queued) return on_host(KindWords::of(kind), has_decayed);
  queue_verdict();
  return Verdict::go_on;
}

void Agreement::stop(const std::string& refusal) {
  if (is_queued) {
    queue_first_round(KindWords::of_refusal());
    queue_idle_rounds();
  } else {
    on_host(KindWords::of_refusal(), false, refusal);
  }
}

void Agreement::connect_queue() const {
  context_.comm.wait_for_queue([&] {
    queue_first_round(KindWords::of({}));
    queue_idle_rounds();
  });
}

Verdict Agreement::on_host(const KindWords& own, bool has_decayed, const std::string& refusal) {
  const auto phase = context_.enter(Phase::exchange);
  was_stopped = false;
  KindWords least = own;
  least.vote() = has_decayed ? 1 : 0;
  context_.comm.minimum(least.words);
  tracers = least.tracers();
  if (least.is_agreed()) return least.vote() == 1 ? Verdict::neighbours_suffice : Verdict::go_on;

  context_.faults.forget_solve();
  const std::string reason =
      least.is_refused() ? context_.comm.first_message(refusal) : "solve: " + least.difference();
  was_stopped = reason.empty();
  if (was_stopped) return Verdict::stop;
  context_.faults.record_refusal(reason);
  throw Error(refusal.empty() ? reason : refusal);
}

/// It also carries the entries that a transpose needs, since any rank may have one.
void Agreement::queue_first_round(const KindWords& own) const {
  const auto phase = context_.enter(Phase::exchange);
  QueuedRound round = exchanges_.outside->round();
  round.least = context_.faults.start_solve(own);
  context_.comm.enqueue(round, Overlap::beside);
}

void Agreement::queue_verdict() const {
  const auto phase = context_.enter(Phase::exchange);
  context_.comm.queue().join();
  context_.faults.stop_unless_agreed();
}

/// All that follows the first round, with whatever the buffers hold.
void Agreement::queue_idle_rounds() const {
  queue_verdict();
  if (exchanges_.rounds) exchanges_.rounds->send_idly();
  if (stable_solver_) stable_solver_->send_idly();
}

}  // namespace PascalTDMA::detail
