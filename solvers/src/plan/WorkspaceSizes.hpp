#pragma once

#include <PascalTDMA/detail/channel/RoundExchange.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>

namespace PascalTDMA::detail {

/// Those with which a plan's solves may sweep. A complex field takes a real matrix too.
std::vector<SystemType> system_types(const Distribution& distribution);

/// The bytes that the Kernels of a plan need at most, for every layout and every kind of matrix. It
/// finds them by going through the levels of each solve without launching.
struct WorkspaceSizes {
  /// `exchange` is null on one rank.
  WorkspaceSizes(const Distribution& distribution, const RoundExchange* exchange,
                 const KernelResources& resources);

  Index row_levels = 0, rank_levels = 0, workspace = 0, link_states = 0;
  Index table = 0;  ///< 0 unless the batch is large enough for one to pay

 private:
  void fit(const KernelProblem& problem, const Sweep& sweep, Index& levels);
  void fit_rows(const Distribution& distribution, KernelProblem problem);
  void fit_kinds(const Distribution& distribution, KernelProblem problem);
  void fit_table(const SystemType& type, const TableLayout& layout, Index lines);
  void fit_rounds(const RoundExchange& exchange, const SystemType& type);

  const KernelResources& resources_;
};

}  // namespace PascalTDMA::detail
