#pragma once

#include <PascalTDMA/detail/Levels.hpp>
#include <PascalTDMA/detail/Message.hpp>
#include <PascalTDMA/detail/PlanState.hpp>
#include <PascalTDMA/detail/RowSystem.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <array>
#include <optional>
#include <string>

namespace PascalTDMA::detail {

/// What a rank brings to a distributed solve. The kind of matrix fixes the size of the messages.
enum class Vote : Index { refused, real_matrix, complex_matrix };

/// Collective. Whether all ranks can go on; throws on all if their matrices differ in kind.
template <class Scalar, class Exec>
bool all_ranks_proceed(PlanState<Scalar, Exec>& plan, Vote vote) {
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::exchange");
  std::array<Index, 2> range{static_cast<Index>(vote), -static_cast<Index>(vote)};
  plan.comm.minimum(range);
  if (static_cast<Vote>(range[0]) == Vote::refused) return false;
  if (range[0] == -range[1]) return true;
  const std::string message = "solve: the matrix is complex on some ranks but real on others";
  plan.faults.record_refusal(message);
  throw Error(message);
}

/// A wrong argument on this rank. The others learn of it before they write to x, so none waits.
template <class Scalar, class Exec>
[[noreturn]] void refuse(PlanState<Scalar, Exec>& plan, const std::string& reason) {
  const std::string message = join("solve: ", reason, plan.comm.where());
  plan.faults.record_refusal(message);
  if (plan.exchange) all_ranks_proceed(plan, Vote::refused);
  throw Error(message);
}

/// The five steps of PaScaL_TDMA.
template <class Exec, class Kernels, class System>
void solve_across_ranks(PlanState<typename System::Value, Exec>& plan,
                        AlltoallvExchange<Exec>& exchange, const Kernels& kernels,
                        const System& system) {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Reduced = Interface<Coef, Value>;
  using Kokkos::Profiling::ScopedRegion;

  const Routes& routes = exchange.routes();
  const bool holds_rows = routes.held_records() > 0;
  const Levels<Kernels, Coef, Value> rows{
      kernels, system.cyclic, plan.faults.alarm(system.line_number),
      Reduced::in(exchange.held(), exchange.held(), system.lines, 1, system.line_number)};
  if (holds_rows) {
    const ScopedRegion region("PascalTDMA::reduce");
    rows.reduce(system, plan.row_levels());
  }

  if (!all_ranks_proceed(plan, Complex<Coef> ? Vote::complex_matrix : Vote::real_matrix)) return;
  exchange.send_requests(sizeof(PackedSegment<Coef, Value>));
  if (routes.owned_records() > 0) {
    const ScopedRegion region("PascalTDMA::reduced solve");
    const Share owned = routes.owned_lines();
    Alarm alarm = plan.faults.alarm({.inner_stride = 1});
    alarm.first_number = owned.first;
    alarm.own_rows = false;
    const Levels<Kernels, Coef, Value> ranks{kernels, system.cyclic, alarm, std::nullopt};
    ranks.solve(Reduced::in(exchange.owned_requests(), exchange.owned_replies(), owned.count,
                            routes.holders()),
                plan.rank_levels());
  }
  exchange.send_replies(sizeof(Ends<Value>));

  if (holds_rows) {
    const ScopedRegion region("PascalTDMA::reconstruct");
    rows.reconstruct(system, plan.row_levels());
  }
}

template <class Exec, class System>
void solve_system(PlanState<typename System::Value, Exec>& plan, const System& system) {
  plan.with_kernels([&]<class Kernels>(const Kernels& kernels) {
    if (plan.exchange) {
      solve_across_ranks(plan, *plan.exchange, kernels, system);
    } else if (system.lines > 0 && system.length > 0) {
      const Kokkos::Profiling::ScopedRegion region("PascalTDMA::local solve");
      const Levels<Kernels, typename System::Coef, typename System::Value> rows{
          kernels, system.cyclic, plan.faults.alarm(system.line_number), std::nullopt};
      rows.solve(system, plan.row_levels());
    }
  });
}

// The library holds these compiled for the default execution space, so a user's file that passes
// Views and numbers compiles no kernel, and runs at full speed in a debug build too.
#define PASCALTDMA_SOLVE_SYSTEM(Coef, Value)                                   \
  template void solve_system(PlanState<Value, Kokkos::DefaultExecutionSpace>&, \
                             const RowSystem<Coef, Value>&)

extern PASCALTDMA_SOLVE_SYSTEM(float, float);
extern PASCALTDMA_SOLVE_SYSTEM(double, double);
extern PASCALTDMA_SOLVE_SYSTEM(Kokkos::complex<float>, Kokkos::complex<float>);
extern PASCALTDMA_SOLVE_SYSTEM(Kokkos::complex<double>, Kokkos::complex<double>);
extern PASCALTDMA_SOLVE_SYSTEM(float, Kokkos::complex<float>);
extern PASCALTDMA_SOLVE_SYSTEM(double, Kokkos::complex<double>);

}  // namespace PascalTDMA::detail
