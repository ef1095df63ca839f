#include "RowlessPlan.hpp"

#include "../c/Arrays.hpp"
#include "../c/Runtime.hpp"

#include <PascalTDMA/Check.hpp>
#include <PascalTDMA/Solve.hpp>
#include <PascalTDMA/detail/channel/TransportChoice.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

namespace PascalTDMA::detail {
namespace {

constexpr std::size_t most_plans = 8;

template <class T>
auto view_of(T* cells, const Systems& systems) {
  return Kokkos::View<T**, Kokkos::LayoutLeft, DefaultSpace::memory_space, Kokkos::MemoryUnmanaged>(
      cells, systems.count, systems.rows);
}

auto matrix_of(const Systems& systems) {
  return Tridiagonal{view_of(systems.a, systems), view_of(systems.b, systems),
                     view_of(systems.c, systems)};
}

}  // namespace

RowlessPlan::RowlessPlan(MPI_Comm ranks, int systems, Transport transport,
                         const std::function<void(const Communicator&)>& precondition)
    : comm_(ranks), systems_(systems), transport_(transport) {
  const Index fewest = comm_.minimum(systems);
  comm_.together([&] {
    precondition(comm_);
    if (fewest < 1) fail("nsys is ", fewest, " on some rank but must be positive");
    if (systems != fewest)
      fail("ranks disagree: nsys is ", systems, " here but ", fewest, " on another");
    transport_ = requested_transport(transport);
    require_one_thread();
  });
  const auto own = static_cast<Index>(transport_);
  if (comm_.minimum(own) != -comm_.minimum(-own)) fail("ranks disagree on the MPI mode");
  on_device_together(comm_, start_kokkos);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a plan that was moved from has no state
RowlessPlan::~RowlessPlan() {
  std::string first = comm_.rank() == 0 ? unreported_ : "";
  for (const auto& [rows, plan] : plans_) {
    std::string own = PlanAccess::state(plan, "destroy").take_unchecked();
    if (first.empty()) first = std::move(own);
  }
  warn_unchecked(first);
}

void RowlessPlan::solve(const Systems& systems, PhaseSeconds* seconds) {
  const std::string wrong = objection(systems);
  if (latest_ != nullptr) {
    const Distribution& own = PlanAccess::state(*latest_, "solve").distribution;
    const bool fits = own.shape.rows() == systems.rows && own.options.cyclic == systems.cyclic;
    if (try_latest(systems, fits && wrong.empty(), seconds)) return;
  }
  comm_.together([&] {
    if (!wrong.empty()) throw Error(wrong);
  });
  on_device_together(comm_, [&] {
    if (!bridge_) bridge_.emplace(systems.stream);
  });
  choose_plan(systems);
  try_latest(systems, true, seconds);
}

Status RowlessPlan::check() {
  std::string first = std::exchange(unreported_, "");
  for (const auto& [rows, plan] : plans_) {
    const Status status = PascalTDMA::check(plan);
    if (first.empty()) first = status.message();
  }
  return Status(first);
}

std::string RowlessPlan::objection(const Systems& systems) const {
  try {
    if (systems.count != systems_) fail("nsys is ", systems.count, " but the plan's is ", systems_);
    if (systems.rows < 1) fail("nrow is ", systems.rows, " but must be positive");
    require_one_thread();
    require_stream_support(systems.stream);
    const std::array<Index, 2> extents{systems.count, systems.rows};
    const auto cells = [&](std::string_view what, const double* data) {
      return cells_of(what, pascal_tdma_column_major(data, PASCAL_TDMA_DOUBLE, 2, extents.data()),
                      PASCAL_TDMA_DOUBLE);
    };
    const MemoryRegion d = cells("d", systems.d);
    for (const auto& [what, data] :
         {std::pair{"a", systems.a}, {"b", systems.b}, {"c", systems.c}}) {
      if (overlap(d, cells(what, data)))
        fail("d overlaps ", what, " but must share no cell with it");
    }
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

/// A rank that the latest plan does not fit says so when the solve's ranks agree, which costs the
/// usual case nothing. The result is the same on all ranks.
bool RowlessPlan::try_latest(const Systems& systems, bool fits, PhaseSeconds* seconds) {
  auto& state = PlanAccess::state(*latest_, "solve");
  state.phase_seconds = fits ? seconds : nullptr;
  if (!fits) {
    state.agreement.stop();
    return false;
  }
  state.agreement.was_stopped = false;
  // NOLINTBEGIN(bugprone-unchecked-optional-access): it is made before the first plan
  bridge_->take_over(systems.stream);
  PascalTDMA::solve(*latest_, matrix_of(systems), view_of(systems.d, systems));
  bridge_->hand_back(systems.stream);
  // NOLINTEND(bugprone-unchecked-optional-access)
  state.phase_seconds = nullptr;
  return !state.agreement.was_stopped;
}

void RowlessPlan::choose_plan(const Systems& systems) {
  const std::vector<Index> rows =
      comm_.gather_from_all(2 * Index{systems.rows} + (systems.cyclic ? 1 : 0));
  if (std::ranges::any_of(rows, [&](Index other) { return other % 2 != rows[0] % 2; }))
    fail("ranks disagree: some solve cyclic lines, and others open ones");
  if (!plans_.contains(rows)) {
    if (plans_.size() == most_plans) {
      unreported_ = check().message();
      latest_ = nullptr;
      plans_.clear();
    }
    try {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
      plans_.emplace(rows, DoublePlan(bridge_->space(), comm_.handle(), view_of(systems.d, systems),
                                      {.cyclic = systems.cyclic, .transport = transport_}));
    } catch (const Error& no_memory) {
      throw DeviceError(no_memory.what());
    }
  }
  latest_ = &plans_.at(rows);
  // The host must know whether this plan has fitted all ranks.
  PlanAccess::state(*latest_, "solve").agreement.is_queued = false;
}

}  // namespace PascalTDMA::detail
