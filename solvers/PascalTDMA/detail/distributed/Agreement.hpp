#pragma once

// Before a distributed solve writes to x, the ranks learn whether all can go on.

#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <array>
#include <span>
#include <string>

namespace PascalTDMA::detail {

/// What a rank brings to a distributed solve. It fixes the size of the messages, and their meaning.
struct SolveKind {
  bool complex;
  Index factors = 0;    ///< their identity, or 0 for a matrix
  Adaptors adaptors{};  ///< of a matrix

  /// Above `refused`.
  Index code() const { return 2 * (factors + 1) + (complex ? 1 : 0); }
  static SolveKind of(Index code) { return {code % 2 == 1, code / 2 - 1}; }

  static constexpr Index refused = 0;
};

enum class Agreement { stop, go_on, neighbours_suffice };

inline std::string describe_difference(const SolveKind& least, const SolveKind& most) {
  if (least.factors == most.factors)
    return "the matrix is complex on some ranks but real on others";
  if (least.factors == 0) return "the matrix is factored on some ranks but not on others";
  return "the ranks' factors come from different calls of factor or refactor";
}

template <class Exec>
Agreement agree_on_code(PlanState<Exec>& plan, Index code, const Adaptors& adaptors,
                        bool has_decayed) {
  const auto phase = plan.enter(Phase::exchange);
  std::array<Index, 3 + Adaptors::words> least{code, -code, has_decayed ? 1 : 0};
  const auto of_adaptors = std::span(least).template last<Adaptors::words>();
  adaptors.encode(of_adaptors);
  plan.comm.minimum(least);
  plan.was_stopped = least[0] == SolveKind::refused;
  if (plan.was_stopped) return Agreement::stop;
  const std::string difference =
      least[0] == -least[1]
          ? Adaptors::difference(of_adaptors)
          : describe_difference(SolveKind::of(least[0]), SolveKind::of(-least[1]));
  if (difference.empty()) return least[2] == 1 ? Agreement::neighbours_suffice : Agreement::go_on;
  const std::string message = "solve: " + difference;
  plan.faults.record_refusal(message);
  throw Error(message);
}

/// Collective. Throws on all ranks if their kinds differ.
template <class Exec>
Agreement agree_on_solve(PlanState<Exec>& plan, const SolveKind& kind, bool has_decayed) {
  return agree_on_code(plan, kind.code(), kind.adaptors, has_decayed);
}

/// Collective with the others' solve, which then leaves x unchanged.
template <class Exec>
void stop_solve(PlanState<Exec>& plan) {
  agree_on_code(plan, SolveKind::refused, {}, false);
}

/// Returns read(). If that throws, this rank first tells the others, so that none waits for it.
template <class Exec, class Read>
auto or_refuse(PlanState<Exec>& plan, const Read& read) {
  if (plan.distribution.exchanges) plan.comm.require_calling_thread("solve: ");
  try {
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): a solve's arguments are copies
    return read();
  } catch (const std::exception& error) {
    const std::string message = join("solve: ", error.what(), plan.comm.where());
    plan.faults.record_refusal(message);
    if (plan.distribution.exchanges) stop_solve(plan);
    throw Error(message);
  }
}

}  // namespace PascalTDMA::detail
