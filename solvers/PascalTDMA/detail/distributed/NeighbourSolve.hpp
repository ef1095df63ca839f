#pragma once

#include <PascalTDMA/detail/distributed/Decay.hpp>
#include <PascalTDMA/detail/distributed/Edges.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <Kokkos_Core.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// A Diffusion promises every cell, and a coupling that is dropped may matter to a small one.
template <class System>
inline constexpr bool may_drop_couplings = !has_sum<typename System::Value>;

/// The steps of a solve that talks to neighbours only, on a rank that has cells.
template <class Exec, class System>
class NeighbourSolve {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Reduced = typename System::Reduced;
  using Edges = Edge<Coef, Value>*;

 public:
  NeighbourSolve(const PlanState<Exec>& plan, const System& system)
      : plan_(plan),
        neighbours_(*plan.neighbours),
        system_(system),
        held_(plan.exchange->held(0)) {}

  /// Makes this rank's Edges from its windows, and returns their rows; none if they do not decay.
  /// Factors, which may be null, know that.
  std::optional<Index> reduce(const FactorsOf<Exec>* factors) const {
    const auto phase = plan_.enter(Phase::reduce);
    if (factors != nullptr) {
      if (factors->window == 0) return std::nullopt;
      cut_edges(system_.lines, factors->window, WindowRequests(nullptr));
      return factors->window;
    }
    // One line shows cheaply what most matrices need, or that they do not decay at all.
    const bool probes = system_.lines > 1 &&
                        (runs_on_host<Exec> || system_.lines >= plan_.kernels.tuning.probed_lines);
    const std::optional<Index> first = probes ? widen(1, first_window<Value>) : first_window<Value>;
    return first ? widen(system_.lines, *first) : std::nullopt;
  }

  /// Once every rank's windows have decayed.
  void solve() const {
    neighbours_.swap_edges(plan_.exchange->channel(), sizeof(Edge<Coef, Value>));
    {
      const auto phase = plan_.enter(Phase::reduced_solve);
      const auto& [before, after] = neighbours_.neighbours();
      for_each_index("PascalTDMA::join edges", plan_.exec(), system_.lines,
                     JoinEdges<Coef, Value>{reinterpret_cast<Edges>(neighbours_.own()),
                                            reinterpret_cast<Edges>(neighbours_.facing()),
                                            system_.lines, before.has_value(), after.has_value(),
                                            reinterpret_cast<Ends<Value>*>(held_),
                                            plan_.faults.owner_flags(0)});
    }
    const auto phase = plan_.enter(Phase::reconstruct);
    levels(held_).solve(system_, plan_.row_levels());
  }

 private:
  LevelsFor<Exec, System> levels(std::byte* records) const {
    return plan_.row_sweep(system_,
                           Reduced::in(records, records, system_.lines, 1, system_.line_number));
  }

  /// The tails' Segments lie where the neighbours' Edges will arrive.
  void cut_edges(Index lines, Index rows, const WindowRequests& requests) const {
    std::byte* const tails = rows == system_.length ? held_ : neighbours_.facing();
    levels(held_).reduce(system_.window(lines, 0, rows), plan_.row_levels());
    if (tails != held_) {
      levels(tails).reduce(system_.window(lines, system_.length - rows, rows), plan_.row_levels());
    }
    using Record = const SegmentRecord<Coef, Value>*;
    for_each_index(
        "PascalTDMA::cut edges", plan_.exec(), lines,
        CutEdges<Coef, Value>{reinterpret_cast<Record>(held_), reinterpret_cast<Record>(tails),
                              lines, rows, requests, reinterpret_cast<Edges>(neighbours_.own())});
  }

  /// Tries longer and longer windows on the first `lines` lines.
  std::optional<Index> widen(Index lines, Index wanted) const {
    const WindowRequests requests = plan_.window_requests();
    while (true) {
      const Index rows = fitted_window(wanted, system_.length);
      cut_edges(lines, rows, requests);
      plan_.exec().fence("PascalTDMA::decay measured");
      wanted = requests.take();
      if (wanted == 0) return rows;
      if (wanted == WindowRequests::too_long || rows == system_.length) return std::nullopt;
    }
  }

  const PlanState<Exec>& plan_;
  const NeighbourExchange<typename Exec::execution_space>& neighbours_;
  const System& system_;
  std::byte* held_;
};

}  // namespace PascalTDMA::detail
