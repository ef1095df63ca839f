#pragma once

// The kernels of the neighbour exchange, which work on one record per line and side.

#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/distributed/Decay.hpp>

#include <PascalTDMA/detail/kernels/Records.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A rank's first or last unknown, from the one that faces it: x = d - coupling x_facing
template <class Coef, class Value>
struct Edge {
  Coef coupling;
  // So that a real matrix sends as much as a complex one.
  alignas(sizeof(Value)) Value d;
};

/// Turns the Segments of a line's two windows into its Edges, [side][line], and gauges their decay.
template <class Coef, class Value>
struct CutEdges {
  KOKKOS_FUNCTION void operator()(Index line) const {
    const auto head = heads.segment<Coef, Value>(line, 0);
    const auto tail = tails.segment<Coef, Value>(line, 0);
    // The Edges of such a line cannot be trusted, or their 2 x 2 system may be singular.
    if (faults.is_flagged(line) ||
        larger(magnitude(head.first.a), magnitude(tail.last.c)) > RealOf<Value>(0.98))
      requests.give_up();
    requests.observe(head, window);
    requests.observe(tail, window);
    edges[line] = {head.first.a, head.first.d};
    edges[lines + line] = {tail.last.c, tail.last.d};
  }

  Records heads, tails;
  Index lines, window;
  WindowRequests requests;
  Edge<Coef, Value>* edges;
  FaultFlags faults;
};

/// Solves each pair of facing Edges for the last unknown of the earlier rank. Both ranks do.
template <class Coef, class Value>
struct JoinEdges {
  KOKKOS_FUNCTION void operator()(Index line) const {
    const auto last_of = [&](const Edge<Coef, Value>& tail, const Edge<Coef, Value>& head) {
      const Row<Coef, Value> row{Coef(0), Coef(1), tail.coupling, tail.d};
      return divide_by_pivot(eliminate_after(row, {head.coupling, Coef(0), head.d})).d;
    };
    const Edge<Coef, Value> tail = own[lines + line];
    Ends<Value>& own_ends = ends[line] = {has_before ? last_of(facing[line], own[line]) : Value(0),
                                          has_after ? last_of(tail, facing[lines + line]) : tail.d};
    if (!is_finite(own_ends.before)) make_nan(own_ends.last);
  }

  const Edge<Coef, Value>* own;
  const Edge<Coef, Value>* facing;
  Index lines;
  bool has_before, has_after;
  Ends<Value>* ends;
};

}  // namespace PascalTDMA::detail
