#pragma once

#include <PascalTDMA/detail/distributed/Decay.hpp>
#include <PascalTDMA/detail/distributed/Edges.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <Kokkos_Core.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// The steps of a solve that talks to neighbours only, on a rank that has cells.
template <class Exec, class Kernels, class System>
class NeighbourSolve {
  using Coef = typename System::Coef;
  using Value = typename System::Value;
  using Summary = typename System::Reduced::Summary;
  using Edges = Edge<Coef, Value>*;

 public:
  NeighbourSolve(const PlanState<Exec>& plan, const Kernels& kernels, const System& system)
      : plan_(plan),
        neighbours_(*plan.neighbours),
        kernels_(kernels),
        system_(system),
        held_(plan.exchange->held(0)) {}

  /// Makes this rank's Edges from its windows, and returns their rows; none if they do not decay.
  std::optional<Index> reduce() const {
    const auto phase = plan_.enter(Phase::reduce);
    if constexpr (is_factored<System>) {
      const FactorLayout& layout = *system_.layout;
      if (layout.window == 0) return std::nullopt;
      const System head = system_.window(layout.head, 0);
      const System tail = system_.window(layout.tail, system_.length - layout.window);
      const auto [heads, tails] = reduce_windows(head, tail);
      Kokkos::parallel_for("PascalTDMA::cut edges", light_range(plan_.exec, system_.lines),
                           CutFactoredEdges<Coef, Value>{
                               heads, tails, system_.lines, system_.line_number, head.table,
                               tail.table, reinterpret_cast<Edges>(neighbours_.own())});
      return layout.window;
    } else {
      // One line shows cheaply what most matrices need, or that they do not decay at all.
      const bool probes =
          system_.lines > 1 && (runs_on_host<Exec> || system_.lines >= plan_.tuning.probed_lines);
      const std::optional<Index> first =
          probes ? widen(1, first_window<Value>) : first_window<Value>;
      return first ? widen(system_.lines, *first) : std::nullopt;
    }
  }

  /// Once every rank's windows have decayed: leaves each line's Ends where its Summary was.
  void find_ends() const {
    neighbours_.swap(plan_.exchange->channel(), sizeof(Edge<Coef, Value>));
    const auto phase = plan_.enter(Phase::reduced_solve);
    const auto& [before, after] = neighbours_.neighbours();
    Kokkos::parallel_for(
        "PascalTDMA::join edges", light_range(plan_.exec, system_.lines),
        JoinEdges<Coef, Value>{reinterpret_cast<Edges>(neighbours_.own()),
                               reinterpret_cast<Edges>(neighbours_.facing()), system_.lines,
                               before.has_value(), after.has_value(),
                               reinterpret_cast<Ends<Value>*>(held_)});
  }

 private:
  struct Summaries {
    const Summary* heads;
    const Summary* tails;
  };

  LevelsFor<System, Kernels> levels(std::byte* records) const {
    return plan_.row_sweep(kernels_, system_, records);
  }

  /// The tails lie where the neighbours' Edges will arrive.
  Summaries reduce_windows(const System& head, const System& tail) const {
    const auto* const heads = reinterpret_cast<const Summary*>(held_);
    levels(held_).reduce(head, plan_.row_levels());
    if (head.length == system_.length) return {heads, heads};
    levels(neighbours_.facing()).reduce(tail, plan_.row_levels());
    return {heads, reinterpret_cast<const Summary*>(neighbours_.facing())};
  }

  /// Tries longer and longer windows on the first `lines` lines.
  std::optional<Index> widen(Index lines, Index wanted) const {
    const WindowRequests requests = plan_.window_requests();
    while (true) {
      const Index rows = fitted_window(wanted, system_.length);
      const auto [heads, tails] = reduce_windows(
          system_.window(lines, 0, rows), system_.window(lines, system_.length - rows, rows));
      Kokkos::parallel_for("PascalTDMA::cut edges", light_range(plan_.exec, lines),
                           CutEdges<Coef, Value>{heads, tails, lines, rows, requests,
                                                 reinterpret_cast<Edges>(neighbours_.own())});
      plan_.exec.fence("PascalTDMA::decay measured");
      wanted = requests.take();
      if (wanted == 0) return rows;
      if (wanted == WindowRequests::hopeless || rows == system_.length) return std::nullopt;
    }
  }

  const PlanState<Exec>& plan_;
  const NeighbourExchange<Exec>& neighbours_;
  const Kernels& kernels_;
  const System& system_;
  std::byte* held_;
};

}  // namespace PascalTDMA::detail
