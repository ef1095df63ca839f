#pragma once

#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/input/LineSystem.hpp>
#include <PascalTDMA/detail/input/SolveKind.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <string>
#include <vector>

namespace PascalTDMA::detail {

struct LogHead : FaultHead {
  std::uint64_t checksum;  ///< of the ragged lines' bounds
  KindWords least;         ///< of the latest queued solve
  KindWords first_stop;    ///< the same of the first one that was stopped
  bool has_stop;

  /// Small enough to negate.
  KOKKOS_FUNCTION Index bounds_word() const { return static_cast<Index>(checksum >> 2U); }
};

/// Everything that went wrong in a plan's solves since the last check.
class FaultLog {
 public:
  FaultLog() = default;
  FaultLog(Workspace& workspace, const Distribution& distribution);

  /// For this rank's rows.
  FaultFlags flags(const LineMap& line_number) const;

  /// For what the other ranks have sent of the lines from `first_line` on.
  FaultFlags owner_flags(Index first_line = 0,
                         const LineMap& line_number = {.inner_stride = 1}) const;

  /// Queues the check of a matrix's bounds, if it has any.
  void check_bounds(const LineSystem& system) const;

  /// What the ranks must agree on. A solve that `is_queued` finds the checksum on the device.
  Adaptors adaptors_of(const LineSystem& system, bool is_queued) const;

  /// Every solve ends with one of these two, or in StableSolver::solve_whole. `is_shared` tells
  /// whether all ranks have the same flags.
  void end_solve(const LineSystem& system, bool is_shared) const;
  void forget_solve() const;

  /// Collective, and waits. For a solve whose messages cannot spread NaN along whole lines.
  void share_failures(const Communicator& comm) const;

  /// Collective, after a fence that followed the search for unsafe lines. If any rank has one, it
  /// waits, and gives
  /// all ranks the same flags and the same list. Returns its length.
  Index share_list(const Communicator& comm) const;

  /// On a CPU.
  void note_all_pivoted() const;

  void record_refusal(const std::string& message) {
    if (refusal_.empty()) refusal_ = message;
  }

  /// Queues the end of an earlier stop, and this rank's words. Returns their place on the device.
  std::span<Index> start_solve(const KindWords& own) const;

  /// These two follow the round that takes the minima of those words.
  void stop_unless_agreed() const;

  /// Collective. Waits for the queued solves, and throws on every rank if one was stopped.
  void require_no_stop(const Communicator& comm);

  /// Collective. Reports the log and empties it.
  Status take(const Communicator& comm);

  /// Empties the log without the other ranks. Gives what the user has not heard of, if this is the
  /// rank to tell: the first with rows, or one that has failed alone.
  std::string take_unchecked() const;

 private:
  LogHead* head() const { return reinterpret_cast<LogHead*>(storage_.data); }
  Index words() const { return divide_up(distribution_->shape.lines(), LineBits::lines_per_word); }

  /// On a CPU the kernels have ended, so a healthy solve saves a launch.
  bool may_have_bits() const { return !exec_->is_host() || head()->has_bits != 0; }

  void visit_bounds(const LineSystem& system, std::uint64_t* checksum) const;
  std::string refusal_in(const LogHead& own, const Communicator& comm) const;
  std::vector<std::uint32_t> share_lines(const Communicator& comm) const;
  LogHead read_head() const;
  std::vector<std::uint32_t> read_lines() const;
  void write(void* to, const void* from, std::size_t bytes) const;

  const Instance* exec_ = nullptr;
  const Distribution* distribution_ = nullptr;
  Buffer storage_, list_, tells_host_;
  std::string refusal_;
};

/// Prints one line on stderr, unless `failure` is empty.
void warn_unchecked(const std::string& failure);

}  // namespace PascalTDMA::detail
