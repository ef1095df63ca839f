#pragma once

#include <PascalTDMA/detail/Message.hpp>
#include <PascalTDMA/detail/PlanState.hpp>

#include <array>
#include <string>

namespace PascalTDMA::detail {

/// What a rank brings to a distributed solve. The kind of matrix fixes the size of the messages.
enum class Vote : Index { refused, real_matrix, complex_matrix, real_factors, complex_factors };

constexpr Vote vote_for(bool factored, bool complex) {
  if (factored) return complex ? Vote::complex_factors : Vote::real_factors;
  return complex ? Vote::complex_matrix : Vote::real_matrix;
}

enum class Verdict { stop, go_on, neighbours_suffice };

/// Collective. Throws on all ranks if their matrices differ in kind.
template <class Exec>
Verdict take_vote(PlanState<Exec>& plan, Vote vote, bool has_decayed) {
  const auto phase = plan.enter(Phase::exchange);
  std::array<Index, 3> votes{static_cast<Index>(vote), -static_cast<Index>(vote),
                             has_decayed ? 1 : 0};
  plan.comm.minimum(votes);
  const auto least = static_cast<Vote>(votes[0]);
  const auto most = static_cast<Vote>(-votes[1]);
  plan.was_stopped = least == Vote::refused;
  if (plan.was_stopped) return Verdict::stop;
  if (least == most) return votes[2] == 1 ? Verdict::neighbours_suffice : Verdict::go_on;
  const std::string message = least < Vote::real_factors && most >= Vote::real_factors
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
  if (plan.distribution.exchanges) take_vote(plan, Vote::refused, false);
  throw Error(message);
}

}  // namespace PascalTDMA::detail
