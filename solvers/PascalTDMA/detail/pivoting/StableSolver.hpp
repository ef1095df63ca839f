#pragma once

#include <PascalTDMA/detail/channel/RoundExchange.hpp>
#include <PascalTDMA/detail/diagnostics/SolveContext.hpp>
#include <PascalTDMA/detail/input/Call.hpp>
#include <PascalTDMA/detail/pivoting/PivotPass.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// The host's steps that solve the lines which the sweeps have flagged and left unwritten.
class StableSolver {
 public:
  StableSolver(Workspace& workspace, const SolveContext& context, const PivotKernel& kernel,
               const DeviceTraits& device, const Tuning& tuning);

  /// On one rank. It also ends the solve.
  void solve_whole(const Call& call) const;

  /// After the neighbour exchange, whose Ends are at `ends`.
  void solve_between(const Call& call, const std::byte* ends) const;

  /// Collective. With `is_queued` it never waits, and so sends words for every line, flagged or
  /// not.
  void solve_across_ranks(const Call& call, bool is_queued) const;

  /// All messages of a queued solve, with whatever the buffers hold.
  void send_idly() const;

 private:
  PivotPass pass_of(Stage stage, const Call& call) const;
  void run(const Call& call, const PivotPass& pass) const;
  void solve_batch(const Call& call, const Share& lines, const Index* list) const;
  Round round_of(Index lines) const;

  const SolveContext& context_;
  const PivotKernel& kernel_;
  PieceLayout of_rows_, of_holders_;
  Buffer workspace_;
  Index batch_ = 0;  // the lines whose pieces travel together
  std::optional<RoundExchange> exchange_;
};

}  // namespace PascalTDMA::detail
