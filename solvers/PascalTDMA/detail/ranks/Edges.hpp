#pragma once

// The kernels of the neighbour exchange, which work on one record per line and side.

#include <PascalTDMA/detail/Pass.hpp>
#include <PascalTDMA/detail/Route.hpp>
#include <PascalTDMA/detail/Spaces.hpp>
#include <PascalTDMA/detail/factored/FactoredSystem.hpp>
#include <PascalTDMA/detail/ranks/Decay.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// A rank's first or last unknown, from the one that faces it: x = d - coupling x_facing
template <class Coef, class Value>
struct Edge {
  Coef coupling;
  Value d;
};

/// Turns the Segments of a line's two windows into its Edges, [side][line], and gauges their decay.
template <class Exec, class Coef, class Value>
void cut_edges(const Exec& exec, const PackedSegment<Coef, Value>* heads,
               const PackedSegment<Coef, Value>* tails, Index lines, Index window,
               const DecayGauge& gauge, Edge<Coef, Value>* edges) {
  Kokkos::parallel_for(
      "PascalTDMA::cut edges", light_range(exec, lines), KOKKOS_LAMBDA(Index line) {
        const PackedSegment<Coef, Value> head = heads[line];
        const PackedSegment<Coef, Value> tail = tails[line];
        gauge.observe(head, window);
        gauge.observe(tail, window);
        edges[line] = {head.first.a, head.first.d};
        edges[lines + line] = {tail.last.c, tail.last.d};
      });
}

/// The same with factors, whose decay is known and which hold the couplings.
template <class Exec, class Coef, class Value>
void cut_edges(const Exec& exec, const SegmentRhs<Value>* heads, const SegmentRhs<Value>* tails,
               Index lines, const LineMap& line_number, const FactorTable<Coef>& head_table,
               const FactorTable<Coef>& tail_table, Edge<Coef, Value>* edges) {
  Kokkos::parallel_for(
      "PascalTDMA::cut edges", light_range(exec, lines), KOKKOS_LAMBDA(Index place) {
        const Index line = line_number(place);
        const Index matrix = head_table.matrix_of(place);
        edges[line] = {head_table.at(matrix, 0).closing().packed_a, heads[line].first};
        edges[lines + line] = {tail_table.at(matrix, 0).closing().packed_c, tails[line].last};
      });
}

/// Solves each pair of facing Edges for the last unknown of the earlier rank. Both ranks do.
template <class Exec, class Coef, class Value>
void join_edges(const Exec& exec, const Edge<Coef, Value>* own, const Edge<Coef, Value>* facing,
                Index lines, const Neighbours& neighbours, Ends<Value>* ends) {
  const bool has_before = neighbours.before.has_value();
  const bool has_after = neighbours.after.has_value();
  Kokkos::parallel_for(
      "PascalTDMA::join edges", light_range(exec, lines), KOKKOS_LAMBDA(Index line) {
        const auto last_of = [](const Edge<Coef, Value>& tail, const Edge<Coef, Value>& head) {
          const Row<Coef, Value> row{Coef(0), Coef(1), tail.coupling, tail.d};
          return divide_by_pivot(eliminate_after(row, {head.coupling, Coef(0), head.d})).d;
        };
        const Edge<Coef, Value> tail = own[lines + line];
        ends[line] = {has_before ? last_of(facing[line], own[line]) : Value(0),
                      has_after ? last_of(tail, facing[lines + line]) : tail.d};
      });
}

}  // namespace PascalTDMA::detail
