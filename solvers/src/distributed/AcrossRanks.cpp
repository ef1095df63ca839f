#include <PascalTDMA/detail/distributed/AcrossRanks.hpp>

#include "distributed/NeighbourSolve.hpp"

#include <PascalTDMA/detail/distributed/RequestLayout.hpp>

namespace PascalTDMA::detail {
namespace {

/// Word by word. Lines that share a place write the same.
struct KeepCouplings {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index record = words.into(item);
    const Index holder = lines.into(record);
    const Index line = record - holder * lines.value;
    const Index word = item - record * words.value;
    kept.couplings_at<std::uint32_t>(line, holder)[word] =
        given.couplings_at<std::uint32_t>(line, holder)[word];
  }

  Records given, kept;
  Divisor words, lines;
};

/// A Diffusion promises every cell, and a coupling that is dropped may matter to a small one.
bool may_drop_couplings(const SolveContext& context, const Levels& levels) {
  return context.distribution.tries_neighbours() && !levels.type().has_sums;
}

/// The windows cut a line at other rows, so they may have flagged one that the sweep finds safe.
/// The stable solver will take it, so nothing else may write to it.
template <class Value>
struct PoisonFlagged {
  KOKKOS_FUNCTION void operator()(Index index) const {
    if (faults.is_flagged(first + index)) make_nan(segments.rhs_at<Value>(first + index, 0)[1]);
  }

  Records segments;
  FaultFlags faults;
  Index first;
};

/// The lines go LineGroup by LineGroup, so that a GPU sweeps one while MPI moves another's
/// Segments. Groups go by line number, and kernels by the order in memory. Where those differ, and
/// on a CPU, the first group's `reduce` and the last one's `reconstruct` sweep all lines.
class FiveSteps {
 public:
  /// `tracers` is that of a SolveKind.
  FiveSteps(const SolveContext& context, const RoundExchange& exchange, const Levels& levels,
            const FactorState* factors, Index tracers, bool takes_groups)
      : context_(context),
        exchange_(exchange),
        levels_(levels),
        groups_(takes_groups && tracers == 0 ? exchange.in_groups() : exchange.together()),
        factors_(factors),
        layout_(context.distribution.shape, levels.type(), tracers,
                static_cast<Index>(exchange.request_pitch(
                    factors != nullptr ? 2 * levels.type().rhs() : levels.type().record())),
                factors == nullptr) {}

  /// A group that does not exist is no work.
  void reduce(Index group) const {
    const Share lines = lines_of(group, 0);
    if (lines.count == 0) return;
    const auto phase = context_.enter(Phase::reduce);
    const Records held = own_records();
    levels_.sweep({Step::reduce, &held}, lines);
    if (!may_drop_couplings(context_, levels_)) return;
    with_arithmetic(levels_.type(), [&]<class Coef, class Value>() {
      for_each_index("PascalTDMA::poison flagged lines", context_.exec(), lines.count,
                     PoisonFlagged<Value>{held, context_.faults.flags(levels_.call().line_number),
                                          lines.first});
    });
  }

  /// Once the first group is reduced.
  void finish() const {
    for (Index group = 0; group < std::ssize(groups_); ++group) {
      const auto meanwhile = [&] {
        reduce(group + 1);
        reconstruct(group - 1);
      };
      answer(groups_[group].rounds, 0,
             groups_.size() > 1 ? std::function<void()>(std::cref(meanwhile)) : nullptr);
    }
    reconstruct(std::ssize(groups_) - 1);
  }

  void keep_couplings(const FactorState& factors) const {
    const Rounds& rounds = exchange_.rounds();
    for (int round = 0; round < std::ssize(rounds); ++round) {
      const Round& step = rounds[round];
      send_requests(round, step, nullptr);
      if (step.owned_records() == 0) continue;
      const Records given = owned(round, step);
      Records kept = given;
      factors.couplings[round].lend_to(kept);
      const Index words = levels_.type().couplings() / Index{sizeof(std::uint32_t)};
      for_each_index("PascalTDMA::keep couplings", context_.exec(), step.owned_records() * words,
                     KeepCouplings{given, kept, words, step.owned.count});
      merge(rounds, round, round + 1 == std::ssize(rounds) ? Step::inspect : Step::reduce);
    }
  }

 private:
  Share lines_of(Index group, Index group_for_all) const {
    const Call& call = levels_.call();
    if (group < 0 || group >= std::ssize(groups_) || !call.has_cells()) return {};
    if (levels_.kernels().device.has_teams() && call.line_number.is_identity())
      return groups_[group].lines;
    return {0, group == group_for_all ? call.lines : 0};
  }

  void reconstruct(Index group) const {
    const Share lines = lines_of(group, std::ssize(groups_) - 1);
    if (lines.count == 0) return;
    const auto phase = context_.enter(Phase::reconstruct);
    const Records held = own_records();
    levels_.sweep({Step::reconstruct, &held, true}, lines);
  }

  /// Turns the Segments that the ranks hold into their Ends. In each Round the owners merge their
  /// holders' Segments, and hold the result for the next.
  void answer(const Rounds& rounds, int round, const std::function<void()>& meanwhile) const {
    if (round == std::ssize(rounds)) return;
    const Round& step = rounds[round];
    send_requests(round, step, meanwhile);
    if (round + 1 == std::ssize(rounds)) {
      merge(rounds, round, Step::whole);
    } else {
      // Two holders are one chunk, so this leaves no level for later Rounds to overwrite.
      merge(rounds, round, Step::reduce);
      answer(rounds, round + 1, nullptr);
      merge(rounds, round, Step::reconstruct);
    }
    const auto phase = context_.enter(Phase::exchange_back);
    exchange_.send_replies(round, step);
  }

  void merge(const Rounds& rounds, int round, Step step) const {
    const Round& own = rounds[round];
    if (own.owned_records() == 0) return;
    const auto phase = context_.enter(Phase::reduced_solve);
    const bool is_last = round + 1 == std::ssize(rounds);
    std::byte* const held = is_last ? nullptr : exchange_.held(round + 1);
    const Records next = is_last ? Records() : layout_.of(own.owned, 1, held, held);
    levels_.merge({step, is_last ? nullptr : &next, step == Step::reconstruct}, owned(round, own),
                  context_.faults.owner_flags(own.owned.first, layout_.line_number()));
  }

  /// `meanwhile`, if there is one, queues kernels to run while the requests travel.
  void send_requests(int round, const Round& step, const std::function<void()>& meanwhile) const {
    std::optional<PhaseScope> phase;
    const auto enter = [&] {
      phase.emplace(context_.exec(), Phase::exchange, context_.phase_seconds);
    };
    const auto between = [&] {
      phase.reset();
      meanwhile();
      enter();
    };
    enter();
    exchange_.send_requests(round, step, layout_.request_bytes(),
                            meanwhile ? std::function<void()>(std::cref(between)) : nullptr);
    if (!layout_.has_tracers()) return;
    exchange_.send_more(round, layout_.of_matrices(step), levels_.type().couplings(),
                        layout_.couplings_offset(step.held.count),
                        layout_.couplings_offset(step.owned_records()));
  }

  Records own_records() const { return layout_.own(exchange_.held(0), levels_.call().traversal); }

  Records owned(int round, const Round& step) const {
    Records records = layout_.of(step.owned, step.holders(), exchange_.owned_requests(round),
                                 exchange_.owned_replies(round));
    if (factors_ != nullptr) factors_->couplings[round].lend_to(records);
    return records;
  }

  const SolveContext& context_;
  const RoundExchange& exchange_;
  const Levels& levels_;
  std::span<const LineGroup> groups_;
  const FactorState* factors_;
  RequestLayout layout_;
};

}  // namespace

std::optional<Index> tracers_of(const SolveContext& context, const Call& call,
                                const Tuning& tuning) {
  if (!call.has_cells()) return std::nullopt;
  const MatrixForm form = form_of(call);
  const Index matrices = form.distinct_lines(context.distribution.shape).lines();
  // All threads would write the couplings of a single matrix to one place.
  const bool pays =
      matrices > 1 && call.lines - matrices >= tuning.repeated_lines_per_rank * context.comm.size();
  return pays ? static_cast<Index>((~form.varies).to_ulong()) : 0;
}

Verdict solve_across_ranks(const SolveContext& context, Exchanges& exchanges, Agreement& agreement,
                           const Levels& levels, const SolveKind& kind,
                           const FactorState* factors) {
  const auto steps_for = [&](Index tracers) {
    return FiveSteps(context, *exchanges.rounds, levels, factors, tracers, factors == nullptr);
  };
  const Index own_tracers = kind.tracers.value_or(0);
  const NeighbourSolve neighbours(context, exchanges, levels);
  const bool has_decayed =
      may_drop_couplings(context, levels) && neighbours.reduce(factors).has_value();
  if (!has_decayed) steps_for(own_tracers).reduce(0);

  const Verdict verdict = agreement.settle(kind, has_decayed);
  if (verdict == Verdict::stop) return verdict;
  if (verdict == Verdict::neighbours_suffice) {
    exchanges.last = Exchange::neighbour;
    neighbours.solve();
    return verdict;
  }
  exchanges.last = context.distribution.route;
  const FiveSteps steps = steps_for(agreement.tracers);
  if (has_decayed || agreement.tracers != own_tracers) steps.reduce(0);
  steps.finish();
  return verdict;
}

void factor_across_ranks(const SolveContext& context, const Exchanges& exchanges,
                         const Levels& levels, FactorState& factors) {
  if (may_drop_couplings(context, levels)) {
    const std::optional<Index> window = NeighbourSolve(context, exchanges, levels).reduce(nullptr);
    factors.window = context.comm.minimum(window ? 1 : 0) == 1 ? window.value_or(0) : 0;
  }
  const FiveSteps steps(context, *exchanges.rounds, levels, nullptr, 0, false);
  steps.reduce(0);
  steps.keep_couplings(factors);
}

}  // namespace PascalTDMA::detail
