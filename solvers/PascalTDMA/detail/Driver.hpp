#pragma once

#include <PascalTDMA/detail/Levels.hpp>
#include <PascalTDMA/detail/Message.hpp>
#include <PascalTDMA/detail/PlanState.hpp>
#include <PascalTDMA/detail/factored/ReplayKernels.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <array>
#include <optional>
#include <string>

namespace PascalTDMA::detail {

/// What a rank brings to a distributed solve. The kind of matrix fixes the size of the messages.
enum class Vote : Index { refused, real_matrix, complex_matrix, real_factors, complex_factors };

template <class System>
constexpr Vote vote_for() {
  constexpr bool complex = Complex<typename System::Coef>;
  if (is_factored<System>) return complex ? Vote::complex_factors : Vote::real_factors;
  return complex ? Vote::complex_matrix : Vote::real_matrix;
}

/// Collective. Whether all ranks can go on; throws on all if their matrices differ in kind.
template <class Scalar, class Exec>
bool all_ranks_proceed(PlanState<Scalar, Exec>& plan, Vote vote) {
  const Kokkos::Profiling::ScopedRegion region("PascalTDMA::exchange");
  std::array<Index, 2> range{static_cast<Index>(vote), -static_cast<Index>(vote)};
  plan.comm.minimum(range);
  const auto least = static_cast<Vote>(range[0]);
  const auto most = static_cast<Vote>(-range[1]);
  if (least == Vote::refused) return false;
  if (least == most) return true;
  const std::string message = least < Vote::real_factors && most >= Vote::real_factors
                                  ? "solve: the matrix is factored on some ranks but not on others"
                                  : "solve: the matrix is complex on some ranks but real on others";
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
  using Value = typename System::Value;
  using Summary = typename System::Reduced::Summary;
  using Reduced = Records<Summary, Value>;
  using Kokkos::Profiling::ScopedRegion;

  const Routes& routes = exchange.routes();
  const bool cyclic = plan.distribution.options.cyclic;
  const bool holds_rows = routes.held_records() > 0;
  const Levels<Kernels, Summary, Value> rows{
      kernels, cyclic, plan.faults.alarm(system.line_number),
      Reduced::in(exchange.held(), exchange.held(), system.lines, 1, system.line_number)};
  if (holds_rows) {
    const ScopedRegion region("PascalTDMA::reduce");
    rows.reduce(system, plan.row_levels());
  }

  if (!all_ranks_proceed(plan, vote_for<System>())) return;
  exchange.send_requests(sizeof(Summary));
  if (routes.owned_records() > 0) {
    const ScopedRegion region("PascalTDMA::reduced solve");
    const Share owned = routes.owned_lines();
    const Levels<Kernels, Summary, Value> ranks{kernels, cyclic,
                                                plan.faults.owner_alarm(owned.first), std::nullopt};
    ranks.solve(system.rank_level(Reduced::in(exchange.owned_requests(), exchange.owned_replies(),
                                              owned.count, routes.holders())),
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
  plan.with_kernels([&](const auto& family) {
    auto kernels = kernels_for<System>(family);
    if (plan.exchange) {
      solve_across_ranks(plan, *plan.exchange, kernels, system);
    } else if (system.lines > 0 && system.length > 0) {
      const Kokkos::Profiling::ScopedRegion region("PascalTDMA::local solve");
      const Levels<decltype(kernels), typename System::Reduced::Summary, typename System::Value>
          rows{kernels, plan.distribution.options.cyclic, plan.faults.alarm(system.line_number),
               std::nullopt};
      rows.solve(system, plan.row_levels());
    }
  });
}

}  // namespace PascalTDMA::detail
