#pragma once

#include <PascalTDMA/detail/kernels/Levels.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <functional>
#include <optional>

namespace PascalTDMA::detail {

/// Turns the Summaries that ranks hold before `round` into their Ends. Each Round's owners merge
/// their holders' Summaries, solve the Rounds after it, and split the result again.
/// `meanwhile` queues kernels for other lines, to run while the first requests travel.
template <class Exec, class Kernels, class System>
void solve_rounds(const PlanState<Exec>& plan, const Rounds& route, const Kernels& kernels,
                  const System& system, const std::function<void()>& meanwhile, int round = 0) {
  using Reduced = RecordsOf<typename System::Reduced>;
  const RoundExchange<Exec>& exchange = *plan.exchange;
  if (round == exchange.rounds()) return;
  const Round& step = route[round];
  const bool is_last = round + 1 == exchange.rounds();

  std::optional<Reduced> next;
  if (!is_last) {
    next = Reduced::in(exchange.held(round + 1), exchange.held(round + 1), step.owned.count, 1);
  }
  const LevelsFor<System, Kernels> levels{kernels, plan.distribution.options.cyclic,
                                          plan.faults.owner_alarm(step.owned.first), next};
  const auto on_owned = [&](const auto& work) {
    if (step.owned_records() == 0) return;
    const auto phase = plan.enter(Phase::reduced_solve);
    work(
        system.rank_level(Reduced::in(exchange.owned_requests(round), exchange.owned_replies(round),
                                      step.owned.count, step.holders()),
                          round));
  };

  constexpr std::size_t request_bytes = sizeof(typename Reduced::Summary);
  {
    const auto phase = plan.enter(Phase::exchange);
    exchange.collect_requests(round, step, request_bytes);
  }
  if (round == 0) meanwhile();
  {
    const auto phase = plan.enter(Phase::exchange);
    exchange.deliver_requests(round, step, request_bytes);
  }
  if (is_last) {
    on_owned([&](const auto& owned) { levels.solve(owned, plan.rank_levels()); });
  } else {
    // Two holders are one chunk, so these leave nothing in the Arena for later Rounds to overwrite.
    on_owned([&](const auto& owned) { levels.reduce(owned, plan.rank_levels()); });
    solve_rounds(plan, route, kernels, system, meanwhile, round + 1);
    on_owned([&](const auto& owned) { levels.reconstruct(owned, plan.rank_levels()); });
  }
  const auto phase = plan.enter(Phase::exchange_back);
  exchange.send_replies(round, step, sizeof(Ends<typename System::Value>));
}

}  // namespace PascalTDMA::detail
