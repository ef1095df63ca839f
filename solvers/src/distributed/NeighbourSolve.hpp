#pragma once

#include "distributed/Edges.hpp"

#include <PascalTDMA/detail/distributed/AcrossRanks.hpp>

namespace PascalTDMA::detail {

/// The steps of a solve with three diagonals that talks to neighbours only.
class NeighbourSolve {
 public:
  NeighbourSolve(const SolveContext& context, const Exchanges& exchanges, const Levels& levels)
      : context_(context), exchanges_(exchanges), levels_(levels), call_(levels.call()) {}

  /// Makes this rank's Edges from its windows, and returns their rows; none if they do not decay.
  /// Factors, which may be null, know that.
  std::optional<Index> reduce(const FactorState* factors) const {
    if (!call_.has_cells()) return 0;
    const auto phase = context_.enter(Phase::reduce);
    if (factors != nullptr) {
      if (factors->window == 0) return std::nullopt;
      cut_edges(call_.lines, factors->window, WindowRequests(nullptr));
      return factors->window;
    }
    // One line shows cheaply what most matrices need, or that they do not decay at all.
    const bool probes = call_.lines > 1 && (context_.exec().is_host() ||
                                            call_.lines >= levels_.kernels().tuning.probed_lines);
    const Index shortest = first_window(levels_.type().value);
    const std::optional<Index> first = probes ? widen(1, shortest) : shortest;
    return first ? widen(call_.lines, *first) : std::nullopt;
  }

  /// Once every rank's windows have decayed.
  void solve() const {
    if (!call_.has_cells()) return;
    const Halo& edges = *exchanges_.edges;
    const LineEnds& ends = call_.matrix.ends;
    with_arithmetic(levels_.type(), [&]<class Coef, class Value>() {
      using Edges = const Edge<Coef, Value>*;
      edges.fetch(exchanges_.rounds->channel(), sizeof(Edge<Coef, Value>));
      const auto phase = context_.enter(Phase::reduced_solve);
      for_each_index("PascalTDMA::join edges", context_.exec(), call_.lines,
                     JoinEdges<Coef, Value>{reinterpret_cast<Edges>(edges.own()),
                                            reinterpret_cast<Edges>(edges.facing()), call_.lines,
                                            !ends.ignores(0, -1), !ends.ignores(ends.rows - 1, 1),
                                            reinterpret_cast<Ends<Value>*>(held())});
    });
    const auto phase = context_.enter(Phase::reconstruct);
    const Records known = in(held(), call_.line_number);
    levels_.sweep({Step::reconstruct, &known}, {0, call_.lines});
  }

 private:
  std::byte* held() const { return exchanges_.rounds->held(0); }

  Records in(std::byte* buffer, const LineMap& map = {.inner_stride = 1}) const {
    return Records::in(levels_.type(), buffer, levels_.type().record(), false, buffer, call_.lines,
                       1, map);
  }

  void cut_edges(Index lines, Index rows, const WindowRequests& requests) const {
    std::byte* const tails = rows == call_.rows() ? held() : exchanges_.edges->facing();
    levels_.reduce_window(lines, {0, rows}, in(held(), call_.line_number));
    if (tails != held())
      levels_.reduce_window(lines, {call_.rows() - rows, rows}, in(tails, call_.line_number));
    with_arithmetic(levels_.type(), [&]<class Coef, class Value>() {
      for_each_index(
          "PascalTDMA::cut edges", context_.exec(), lines,
          CutEdges<Coef, Value>{in(held()), in(tails), lines, rows, requests,
                                reinterpret_cast<Edge<Coef, Value>*>(exchanges_.edges->own()),
                                context_.faults.owner_flags()});
    });
  }

  /// Tries longer and longer windows on the first `lines` lines.
  std::optional<Index> widen(Index lines, Index wanted) const {
    const WindowRequests requests(exchanges_.window_requests.data);
    while (true) {
      const Index rows = fitted_window(wanted, call_.rows());
      cut_edges(lines, rows, requests);
      context_.exec().fence("PascalTDMA::decay measured");
      wanted = requests.take();
      if (wanted == 0) return rows;
      if (wanted == WindowRequests::too_long || rows == call_.rows()) return std::nullopt;
    }
  }

  const SolveContext& context_;
  const Exchanges& exchanges_;
  const Levels& levels_;
  const Call& call_;
};

}  // namespace PascalTDMA::detail
