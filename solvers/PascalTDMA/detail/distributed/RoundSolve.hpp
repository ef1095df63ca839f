#pragma once

#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <functional>
#include <optional>

namespace PascalTDMA::detail {

/// Keeps the couplings of a reduced system, once for each distinct matrix.
template <class Coef, class Value>
struct KeepCouplings {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index line = item % given.lines;
    const Index holder = item / given.lines;
    // Lines that share a place write the same words.
    kept.couplings_at(line, holder) = given.couplings_at(line, holder);
  }

  ReducedSystem<Coef, Value> given, kept;
};

/// The reduced systems across ranks. In each Round the owners merge their holders' Segments, and
/// hold the result for the next.
template <class Exec, class Coef, class Value>
class RoundSolve {
  using Reduced = ReducedSystem<Coef, Value>;
  using Factors = FactorsOf<Exec>;

 public:
  RoundSolve(const PlanState<Exec>& plan, const Rounds& rounds)
      : plan_(plan), exchange_(*plan.exchange), rounds_(rounds) {}

  /// Turns the Segments that the ranks hold into their Ends. With `factors`, which may be null,
  /// only right-hand sides travel. `meanwhile`, if there is one, queues kernels to run while the
  /// first requests do.
  void solve(const Factors* factors, const std::function<void()>& meanwhile, int round = 0) const {
    if (round == std::ssize(rounds_)) return;
    send_requests(round, factors != nullptr, meanwhile);
    const Reduced system = owned(round, factors);
    const auto on_owned = [&](auto sweep) {
      if (rounds_[round].owned_records() == 0) return;
      const auto phase = plan_.enter(Phase::reduced_solve);
      (levels(round, factors != nullptr).*sweep)(system, plan_.rank_levels());
    };
    if (is_last(round)) {
      on_owned(&Sweeps::template solve<Reduced>);
    } else {
      // Two holders are one chunk, so these leave nothing in the Arena for later Rounds to
      // overwrite.
      on_owned(&Sweeps::template reduce<Reduced>);
      const std::size_t pitch = exchange_.request_pitch(Reduced::request_bytes(factors != nullptr));
      plan_.faults.spoil(plan_.exec(), {exchange_.held(round + 1), pitch, rounds_[round].owned});
      solve(factors, {}, round + 1);
      on_owned(&Sweeps::template reconstruct<Reduced>);
    }
    plan_.faults.spoil(plan_.exec(), {exchange_.owned_replies(round), exchange_.reply_bytes(),
                                      rounds_[round].owned, rounds_[round].holders()});
    const auto phase = plan_.enter(Phase::exchange_back);
    exchange_.send_replies(round, rounds_[round]);
  }

  /// The one exchange of couplings. The owners keep them in `factors`, and flag the lines that
  /// fail.
  void factor(const Factors& factors) const {
    for (int round = 0; round < std::ssize(rounds_); ++round) {
      send_requests(round, false, {});
      if (rounds_[round].owned_records() == 0) continue;
      const Reduced system = owned(round, nullptr);
      for_each_index("PascalTDMA::keep couplings", plan_.exec(), rounds_[round].owned_records(),
                     KeepCouplings<Coef, Value>{system, owned(round, &factors)});
      if (is_last(round)) {
        levels(round, false).inspect(system, plan_.rank_levels());
      } else {
        levels(round, false).reduce(system, plan_.rank_levels());
      }
    }
  }

 private:
  using Sweeps = Levels<Exec, Coef, Value>;

  bool is_last(int round) const { return round + 1 == std::ssize(rounds_); }

  void send_requests(int round, bool only_rhs, const std::function<void()>& meanwhile) const {
    std::optional<PhaseScope<typename Exec::execution_space>> phase;
    const auto enter = [&] { phase.emplace(plan_.exec(), Phase::exchange, plan_.phase_seconds); };
    const auto between = [&] {
      phase.reset();
      meanwhile();
      enter();
    };
    enter();
    exchange_.send_requests(round, rounds_[round], Reduced::request_bytes(only_rhs),
                            meanwhile ? std::function<void()>(std::cref(between)) : nullptr);
  }

  Reduced owned(int round, const Factors* factors) const {
    const Round& step = rounds_[round];
    if (step.owned_records() == 0) return {};
    Reduced system =
        Reduced::of_requests(exchange_, factors != nullptr, exchange_.owned_requests(round),
                             exchange_.owned_replies(round), step.owned.count, step.holders());
    if (factors != nullptr) factors->lend_couplings(round, system);
    return system;
  }

  Sweeps levels(int round, bool only_rhs) const {
    const Share& lines = rounds_[round].owned;
    std::optional<Reduced> next;
    if (!is_last(round)) {
      next = Reduced::of_requests(exchange_, only_rhs, exchange_.held(round + 1),
                                  exchange_.held(round + 1), lines.count, 1);
    }
    return {plan_.kernels, plan_.distribution.options.cyclic, plan_.faults.owner_flags(lines.first),
            next};
  }

  const PlanState<Exec>& plan_;
  const RoundExchange<typename Exec::execution_space>& exchange_;
  const Rounds& rounds_;
};

}  // namespace PascalTDMA::detail
