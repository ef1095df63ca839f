#pragma once

#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <array>
#include <string>

namespace PascalTDMA::detail {

/// What a rank brings to a distributed solve. The kind of matrix fixes the size of the messages.
enum class SolveKind : Index {
  refused,
  real_matrix,
  complex_matrix,
  real_factors,
  complex_factors
};

constexpr SolveKind solve_kind(bool factored, bool complex) {
  if (factored) return complex ? SolveKind::complex_factors : SolveKind::real_factors;
  return complex ? SolveKind::complex_matrix : SolveKind::real_matrix;
}

enum class Agreement { stop, go_on, neighbours_suffice };

/// Collective. Throws on all ranks if their matrices differ in kind.
template <class Exec>
Agreement agree_on_solve(PlanState<Exec>& plan, SolveKind kind, bool has_decayed) {
  const auto phase = plan.enter(Phase::exchange);
  std::array<Index, 3> kinds{static_cast<Index>(kind), -static_cast<Index>(kind),
                             has_decayed ? 1 : 0};
  plan.comm.minimum(kinds);
  const auto least = static_cast<SolveKind>(kinds[0]);
  const auto most = static_cast<SolveKind>(-kinds[1]);
  plan.was_stopped = least == SolveKind::refused;
  if (plan.was_stopped) return Agreement::stop;
  if (least == most) return kinds[2] == 1 ? Agreement::neighbours_suffice : Agreement::go_on;
  const std::string message = least < SolveKind::real_factors && most >= SolveKind::real_factors
                                  ? "solve: the matrix is factored on some ranks but not on others"
                                  : "solve: the matrix is complex on some ranks but real on others";
  plan.faults.record_refusal(message);
  throw Error(message);
}

/// A wrong argument on this rank. The others learn of it before they write to x, so none waits.
template <class Exec>
[[noreturn]] void refuse(PlanState<Exec>& plan, const std::string& reason) {
  const std::string message = join("solve: ", reason, plan.comm.where());
  plan.faults.record_refusal(message);
  if (plan.distribution.exchanges) agree_on_solve(plan, SolveKind::refused, false);
  throw Error(message);
}

}  // namespace PascalTDMA::detail
