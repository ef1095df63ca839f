#include "kernels/Tracers.hpp"
#include "plan/Steps.hpp"

#include <PascalTDMA/detail/diagnostics/Residual.hpp>
#include <PascalTDMA/detail/distributed/AcrossRanks.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace PascalTDMA::detail {
namespace {

/// A rank that refuses first tells the others, so that none waits for it.
void read_or_refuse(PlanState& plan, const FactorState* factors, ReadArguments read,
                    ArgumentReader& reader) {
  if (plan.distribution.exchanges) plan.comm.require_calling_thread("solve: ");
  try {
    read(reader);
    if (factors != nullptr) factors->order->before_read(plan.instance);
    put_tracers_last(reader.call, plan.distribution.arithmetic(), plan.kernels);
    plan.make_room_for(reader.call);
  } catch (const std::exception& error) {
    const std::string message = join(plan.solve_name, ": ", error.what(), plan.comm.where());
    plan.faults.record_refusal(message);
    if (plan.distribution.exchanges) plan.agreement.stop(message);
    throw Error(message);
  }
}

/// Solves the lines that are safe, and flags the others.
Verdict sweep_call(PlanState& plan, const Call& call, const SolveKind& kind,
                   const FactorState* factors) {
  const bool exchanges = plan.distribution.exchanges;
  if (!plan.distribution.sweeps())
    return exchanges ? plan.agreement.settle(kind, false) : Verdict::go_on;
  Levels levels(plan, plan.kernels, call);
  {
    const auto phase = plan.enter(exchanges ? Phase::reduce : Phase::local_solve);
    levels.prepare_table(factors != nullptr ? factors->table : Table());
    if (!exchanges) levels.sweep({Step::whole}, {0, call.lines});
  }
  return exchanges ? solve_across_ranks(plan, plan.exchanges, plan.agreement, levels, kind, factors)
                   : Verdict::go_on;
}

/// Lays out all parts of the factors.
void carve_factors(Arena& arena, const PlanState& plan, const Call& call, const MatrixForm& form,
                   FactorState& factors) {
  factors.snapshot = Snapshot(call, arena);
  factors.table = {};
  factors.couplings.clear();
  if (!plan.distribution.sweeps()) return;
  const Levels levels(plan, plan.kernels, call);
  const bool on_teams = plan.kernels.device.has_teams();
  // A GPU's table takes whole blocks of runs, which would outweigh a small field.
  const bool table_pays =
      on_teams && call.matrix.block == 1 ? plan.kernels.table.bytes > 0 : call.lines > 1;
  if (table_pays && call.has_cells() &&
      kind_of(call.matrix, levels.type(), on_teams) == MatrixKind::shared)
    factors.table = Table::carve(arena, MatrixKind::shared, levels.table_layout(), levels.type());
  if (!plan.distribution.exchanges) return;
  for (const Round& round : plan.exchanges.rounds->rounds())
    factors.couplings.emplace_back(arena, round, form, plan.distribution.shape, levels.type());
}

/// With a right-hand side of zeros. That flags the lines that fail, even if they share their
/// matrix.
void sweep_factors(const PlanState& plan, const Call& kept, FactorState& factors) {
  Levels levels(plan, plan.kernels, kept);
  if (factors.table.kind == MatrixKind::shared)
    factors.table.fill(plan.exec(), kept, levels.type());
  levels.prepare_table(factors.table);
  if (plan.distribution.exchanges)
    return factor_across_ranks(plan, plan.exchanges, levels, factors);
  levels.sweep({Step::inspect}, {0, kept.lines});
}

FactorState factor_call(PlanState& plan, Call& call, FactorState factors) {
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::factor");
  MatrixForm form = form_of(call);
  form.adaptors = plan.faults.adaptors_of(call, false);
  form = agree_on(form, plan.distribution.shape, plan.comm);
  // The kernels must flag lines even after a queued solve that was stopped.
  if (plan.agreement.is_queued) plan.faults.start_solve({});
  plan.fetch_for_transpose(call);
  plan.faults.check_bounds(call);

  factors.distribution = plan.distribution;
  factors.identity = new_factor_identity(plan.comm);
  Call kept(plan.distribution, call.traversal);
  kept.is_kept_across_ranks = plan.distribution.exchanges;
  plan.comm.together([&] {
    factors.make_room(plan.instance, Arena::count([&](Arena& arena) {
                        carve_factors(arena, plan, call, form, factors);
                      }));
    Arena arena(factors.storage);
    carve_factors(arena, plan, call, form, factors);
    kept.matrix = factors.snapshot.matrix(call.traversal);
    plan.make_room_for(kept);
  });
  factors.snapshot.fill(plan.exec(), call);
  if (plan.distribution.sweeps()) sweep_factors(plan, kept, factors);
  // Only the stable solver can tell which of the flagged lines are bad.
  if (plan.stable_solver && plan.distribution.exchanges) {
    plan.exec().fence("PascalTDMA::unsafe lines found");
    plan.stable_solver->solve_across_ranks(kept, false);
  } else if (plan.stable_solver) {
    plan.stable_solver->solve_whole(kept);
  }
  plan.faults.forget_solve();
  return factors;
}

}  // namespace

void solve_call(PlanState& plan, Call& call, const FactorState* factors) {
  Agreement& agreement = plan.agreement;
  const bool exchanges = plan.distribution.exchanges;
  SolveKind kind{call.matrix.type.is_complex, factors != nullptr ? factors->identity : 0};
  if (factors == nullptr) kind.adaptors = plan.faults.adaptors_of(call, agreement.is_queued);
  if (factors == nullptr && exchanges && !agreement.is_queued)
    kind.tracers = tracers_of(plan, call, plan.kernels.tuning);
  if (kind.adaptors.transposed && agreement.is_queued)
    plan.exchanges.outside->offer_for_transpose(call);
  if (exchanges && agreement.open(kind) == Verdict::stop) return;
  if (kind.adaptors.transposed && !agreement.is_queued) plan.fetch_for_transpose(call);
  plan.faults.check_bounds(call);

  const Verdict verdict = sweep_call(plan, call, kind, factors);
  if (verdict == Verdict::stop) return;
  const bool is_local = verdict == Verdict::neighbours_suffice;
  if (const StableSolver* const stable = plan.stable_solver.get()) {
    if (!exchanges && call.has_cells()) return stable->solve_whole(call);
    if (is_local)
      stable->solve_between(call, call.has_cells() ? plan.exchanges.rounds->held(0) : nullptr);
    if (exchanges && !is_local) stable->solve_across_ranks(call, plan.distribution.is_queued());
  }
  if (is_local) plan.faults.share_failures(plan.comm);
  plan.faults.end_solve(call, is_local);
}

Call read_together(const PlanState& plan, ReadArguments read) {
  ArgumentReader reader(plan.distribution);
  plan.comm.together([&] { read(reader); });
  return std::move(reader.call);
}

void agree_to_measure(PlanState& plan, Call& call, bool sends_entries) {
  plan.faults.require_no_stop(plan.comm);
  agree_on({{}, sends_entries && call.matrix.type.is_complex, plan.faults.adaptors_of(call, false)},
           plan.distribution.shape, plan.comm);
  plan.fetch_for_transpose(call);
}

void run_solve(PlanState& plan, const FactorState* factors, ReadArguments read) {
  plan.comm.or_abort([&] {
    ArgumentReader reader(plan.distribution);
    read_or_refuse(plan, factors, read, reader);
    solve_call(plan, reader.call, factors);
  });
}

FactorState run_factor(PlanState& plan, const FactorState* old, ReadArguments read) {
  return plan.comm.or_abort([&] {
    Call call = read_together(plan, [&](ArgumentReader& reader) {
      if (old != nullptr) require_factors_for(old, plan.distribution);
      read(reader);
    });
    return factor_call(plan, call, old != nullptr ? *old : FactorState());
  });
}

double run_residual(PlanState& plan, ReadArguments read) {
  return plan.comm.or_abort([&] {
    Call call = read_together(plan, read);
    agree_to_measure(plan, call, call.matrix.is_transposed);
    return worst_residual(plan, call);
  });
}

Status run_check(PlanState& plan) {
  return plan.comm.or_abort([&] { return plan.faults.take(plan.comm); });
}

}  // namespace PascalTDMA::detail
