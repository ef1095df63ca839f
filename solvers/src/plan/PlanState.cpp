#include <PascalTDMA/detail/plan/PlanState.hpp>

#include "plan/Distribute.hpp"
#include "plan/WorkspaceSizes.hpp"

#include <PascalTDMA/detail/input/ArgumentReader.hpp>

#include <thread>
#include <utility>

namespace PascalTDMA::detail {
namespace {

/// A call that needs the most room for its Slabs.
Call largest_call(const Distribution& distribution) {
  static const struct : Computation {
    void store(const Instance& /*exec*/, const ArrayCopy& /*copy*/, void* /*to*/) const override {}
  } any{};
  ArgumentReader reader(distribution);
  for (int place = -distribution.reach; place <= distribution.reach; ++place)
    reader.callable(place, &any);
  reader.callable(rhs_place, &any);
  reader.call.matrix.is_transposed = true;
  return reader.call;
}

}  // namespace

PlanState::PlanState(const Backend& backend, const Ranks& ranks, const ArrayLayout& field,
                     const Options& options, const Tuning& tuning)
    : SolveContext(ranks) {
  comm.or_abort([&] {
    distribution = distribute(backend, field, options, tuning, comm);
    instance = std::make_shared<const Instance>(backend.exec);
  });
  exchanges.last = distribution.options.exchange;
  agreement.is_queued = distribution.is_queued();
  if (distribution.is_queued()) comm.set_queue(backend.make_queue(exec(), comm));
  comm.together([&] { allocate(backend, tuning); });
  if (agreement.is_queued) agreement.connect_queue();
}

void PlanState::allocate(const Backend& backend, const Tuning& tuning) {
  if (backend.prepare_teams == nullptr) survive_forks();
  kernels = {
      {&exec(),
       backend.prepare_teams != nullptr ? backend.prepare_teams(exec())
                                        : host_traits(exec().concurrency(), tuning.vector_bytes),
       tuning},
      backend.find};
  Workspace workspace(exec());
  faults = FaultLog(workspace, distribution);
  if (agreement.is_queued) exchanges.allocate_outside(workspace, *this);
  if (distribution.pivots()) {
    const PivotKernel& kernel =
        backend.find_pivot_kernel(distribution.scalar.is_complex, distribution.is_tridiagonal());
    stable_solver =
        std::make_unique<StableSolver>(workspace, *this, kernel, kernels.device, tuning);
  }
  if (distribution.sweeps()) {
    if (distribution.exchanges)
      exchanges.allocate(
          workspace, *this,
          std::ranges::max(system_types(distribution), {}, &SystemType::record).record());
    const WorkspaceSizes sizes(distribution, exchanges.rounds.get(), kernels);
    kernels.row_levels = workspace.take("row levels", sizes.row_levels);
    kernels.rank_levels = workspace.take("rank levels", sizes.rank_levels);
    kernels.workspace = workspace.take("kernel workspace", sizes.workspace);
    kernels.link_states = workspace.take_zeros("link states", sizes.link_states);
    kernels.table = workspace.take("row table", sizes.table);
  }
  workspace.require_all_taken();
  workspace_bytes = workspace.bytes();
  // A solve that is captured in a graph could not allocate them.
  if (agreement.is_queued && !distribution.is_tridiagonal()) {
    Call largest = largest_call(distribution);
    make_room_for(largest);
  }
}

PlanState::~PlanState() { warn_unchecked(take_unchecked()); }

std::string PlanState::take_unchecked() const noexcept {
  try {
    if (!Kokkos::is_initialized()) return "";
    while (comm.has_queue() && !comm.queue().is_idle()) std::this_thread::yield();
    return faults.take_unchecked();
  } catch (const std::exception& error) {
    return error.what();
  }
}

void PlanState::make_room_for(Call& call) {
  if (call.reads_x) call.own_kernel = nullptr;
  const Reading reading = distribution.sweeps()
                              ? reading_of(call, distribution.arithmetic(), kernels.device)
                              : Reading::callables;
  const auto bytes_for = [&](const LineSystem& system) {
    return Slabs(system, reading, distribution.arithmetic()).bytes();
  };
  Index bytes = 0;
  if (call.reads_x) {
    LineSystem stored = call;
    bytes = Arena::count([&](Arena& arena) { store_callables(nullptr, stored, arena); });
    bytes += bytes_for(stored);
  } else {
    bytes = bytes_for(call);
  }
  if (std::cmp_greater(bytes, slabs_.bytes)) {
    Workspace workspace(exec());
    Buffer larger = workspace.take("computed entries", bytes);
    workspace.require_all_taken();
    workspace_bytes += larger.bytes - slabs_.bytes;
    slabs_ = std::move(larger);
  }
  call.slabs = Arena(slabs_);
  if (call.reads_x) store_callables(&exec(), call, call.slabs);
}

void PlanState::fetch_for_transpose(Call& call) {
  if (!call.matrix.is_transposed || !distribution.exchanges) return;
  if (!exchanges.outside) {
    Workspace workspace(exec());
    Exchanges made;
    made.allocate_outside(workspace, *this);
    comm.together([&] { workspace.require_all_taken(); });
    workspace_bytes += workspace.bytes();
    exchanges.outside = std::move(made.outside);
  }
  exchanges.outside->fetch_for_transpose(call);
}

}  // namespace PascalTDMA::detail
