#pragma once

// What a worker does for one *hub*, the first vertex of its tuples. It lists the hub's later
// neighbours. Each linked pair of those makes a triangle. Each linked pair of the neighbours that a
// second vertex shares makes a tetrahedron. No graph is stored.

#include "Grid.hpp"
#include "Histogram.hpp"
#include "RadialBins.hpp"
#include "Workers.hpp"

namespace PascalTDMA::npcf::detail {

struct Task {
  int hub;
  Part part;
};

/// A worker's own.
struct NeighbourLists {
  PointList of_hub, shared;
};

struct Search {
  /// Calls visit(Candidates) for the points that may be neighbours, later in the grid's order.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_range(int hub, const Visit& visit) const {
    const Vector centre = points.position(hub);
    grid.for_each_range(centre, hub + 1, [&](const Range& range) {
      visit(Candidates{metric, centre, points, range});
    });
  }

  /// Calls keep(k, square, place) for the later neighbours, and returns their number.
  template <class Worker, class Keep>
  KOKKOS_FORCEINLINE_FUNCTION int keep_neighbours(const Worker& worker, int hub,
                                                  const Keep& keep) const {
    int count = 0;
    for_each_range(
        hub, [&](const Candidates& among) { worker.keep_linked(among, AnyPoint(), count, keep); });
    return count;
  }

  /// Copies the later neighbours, calls describe(place, square) for each, and returns their number.
  template <class Worker, class Describe>
  KOKKOS_FORCEINLINE_FUNCTION int list_neighbours(const Worker& worker, int hub,
                                                  const PointList& list,
                                                  const Describe& describe) const {
    return keep_neighbours(worker, hub, [&](auto k, double square, int place) {
      list.set(place, points.point(k));
      describe(place, square);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Neighbours neighbours(int hub, const PointList& list,
                                                    int count) const {
    return {metric, bins, points.position(hub), list, count};
  }

  PointList points;
  Grid grid;
  Metric metric;
  RadialBins bins;
};

/// Gives each hub the number of points that its search tests.
struct CountCandidates {
  KOKKOS_FUNCTION void operator()(Index hub) const {
    int count = 0;
    search.for_each_range(static_cast<int>(hub), [&](const Candidates& among) {
      count += among.range.end - among.range.first;
    });
    counts[hub] = count;
  }

  Search search;
  double* counts;
};

struct CountNeighbours {
  template <class Worker, class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, const Task& task,
                                              const NeighbourLists& /*lists*/,
                                              const Sink& /*sink*/) const {
    counts[task.hub] = search.keep_neighbours(worker, task.hub, [](auto, double, int) {});
  }

  Search search;
  double* counts;
};

template <bool HasMu>
struct CountPairs {
  template <class Worker, class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, const Task& task,
                                              const NeighbourLists& /*lists*/,
                                              const Sink& sink) const {
    const PointList& points = search.points;
    const Point hub = points.point(task.hub);
    const auto adder = sink.adder(0, hub.region);
    const auto add = [&](auto k, int place, double factor) {
      adder(sink.slot(hub.randoms + points.randoms(k), place),
            hub.weight * points.weight(k) * factor, points.region(k));
    };
    const auto mu_of = [metric = search.metric, points, from = hub.position](auto k) {
      const Vector to = points.position(k);
      return absolute_cosine(metric.between(from, to), metric.sight(from + to));
    };
    search.for_each_range(task.hub, [&](const Candidates& among) {
      if constexpr (HasMu) {
        worker.for_each_linked(among, AnyPoint(),
                               measured(mu_of, [&](auto k, double square, double mu) {
                                 add_with_mu(k, search.bins(square), mu, add);
                               }));
      } else {
        worker.for_each_linked(among, AnyPoint(),
                               [&](auto k, double square) { add(k, search.bins(square), 1); });
      }
    });
  }

  /// Half of a pair belongs to each of mu and -mu. The distance between their bins tells both.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void add_with_mu(Index k, int bin, double mu, const Add& add) const {
    add(k, bin * mu_bins + mu_bin(mu, mu_bins) - mu_bin(-mu, mu_bins), 1);
    if (!has_multipoles) return;
    const int first = search.bins.count * mu_bins + 2 * bin;
    add(k, first, (3 * mu * mu - 1) / 2);
    add(k, first + 1, ((35 * mu * mu - 30) * mu * mu + 3) / 8);
  }

  Search search;
  int mu_bins;
  bool has_multipoles;
};

/// The bin of the cosine between a triangle's normal and the line of sight, by its third vertex.
struct Orientation {
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Index k) const {
    const double cosine =
        absolute_cosine(cross(edge, list.direction(k)), metric.sight(ends + list.position(k)));
    return clamped_bin(cosine * bins, bins);
  }

  Metric metric;
  PointList list;
  Vector edge, ends;  ///< the difference and the sum of the first two vertices
  int bins;
};

template <bool HasMu>
struct CountTriangles {
  template <class Worker, class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, const Task& task,
                                              const NeighbourLists& lists, const Sink& sink) const {
    const PointList& all = lists.of_hub;
    const Vector hub = search.points.position(task.hub);
    const int count = search.list_neighbours(worker, task.hub, all, [&](auto k, double square) {
      all.digits(k) = search.bins(square) * (is_equilateral ? 1 : search.bins.count);
      if (HasMu) all.set_direction(k, search.metric.between(hub, all.position(k)));
    });
    if (!is_equilateral) return add_pairs<false>(worker, task, all, count, sink);

    const PointList& shell = lists.shared;
    for (int bin = 0; bin < search.bins.count; ++bin) {
      int kept = 0;
      const auto in_shell = [&](auto k) { return all.digits(k) == bin; };
      worker.keep_linked({search.metric, hub, all, {0, count}}, in_shell, kept,
                         [&](auto k, double, int place) {
                           shell.set(place, all.point(k));
                           shell.digits(place) = bin;
                           if (HasMu) shell.set_direction(place, all.direction(k));
                         });
      add_pairs<true>(worker, task, shell, kept, sink);
    }
  }

  template <bool InOneShell, class Worker, class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void add_pairs(const Worker& worker, const Task& task,
                                             const PointList& list, int count,
                                             const Sink& sink) const {
    const Point hub = search.points.point(task.hub);
    const int n = search.bins.count;
    worker.for_each_pair(search.neighbours(task.hub, list, count), task.part, [&](int a) {
      const int first_digits = list.digits(a);
      const int* const cells = by_digits + Index{first_digits} * n;
      const double weight = hub.weight * list.weight(a);
      const int randoms = hub.randoms + list.randoms(a);
      const auto adder = sink.adder(0, hub.region, list.region(a));
      const auto add = [&, cells, weight, randoms, adder](auto b, int bin, int orientation = 0) {
        const int cell = InOneShell ? bin : cells[list.digits(b) + bin] >> 1;
        adder(sink.slot(randoms + list.randoms(b), HasMu ? cell * mu_bins + orientation : cell),
              weight * list.weight(b), list.region(b));
      };
      const Orientation orientation{search.metric, list, list.direction(a),
                                    hub.position + list.position(a), mu_bins};
      if constexpr (InOneShell) {
        // Few pairs are in the shell, so only those are measured.
        return [add, orientation, first_digits](auto b, int bin) {
          if (bin == first_digits) add(b, bin, HasMu ? orientation(b) : 0);
        };
      } else if constexpr (HasMu) {
        return measured(orientation, add);
      } else {
        return add;
      }
    });
  }

  Search search;
  const int* by_digits;
  int mu_bins;
  bool is_equilateral;
};

template <bool HasParity>
struct CountTetrahedra {
  template <class Worker, class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, const Task& task,
                                              const NeighbourLists& lists, const Sink& sink) const {
    add_tetrahedra(worker, task, lists, list_neighbours(worker, task.hub, lists.of_hub), sink);
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION int list_neighbours(const Worker& worker, int of_hub,
                                                  const PointList& all) const {
    const Vector hub = search.points.position(of_hub);
    return search.list_neighbours(worker, of_hub, all, [&](auto k, double square) {
      all.digits(k) = search.bins(square);
      if (HasParity)
        all.set_direction(k, search.metric.between(hub, all.position(k)) / Kokkos::sqrt(square));
    });
  }

  template <class Worker, class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void add_tetrahedra(const Worker& worker, const Task& task,
                                                  const NeighbourLists& lists, int count,
                                                  const Sink& sink) const {
    // Parts share out the second vertices, and beyond those each one's pairs.
    const int outer = Kokkos::clamp(count, 1, task.part.count);
    const Part inner{task.part.index / outer, task.part.count / outer};
    if (inner.index >= inner.count) return;
    for (int second = task.part.index % outer; second < count; second += outer) {
      const int kept = list_shared(worker, lists, count, second);
      add_pairs(worker, {task.hub, inner}, lists, second, kept, sink);
    }
  }

  /// A point's digits are those of the edges 14 and 24. Times n they are those of 13 and 23.
  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION int list_shared(const Worker& worker, const NeighbourLists& lists,
                                              int count, int second) const {
    const PointList& all = lists.of_hub;
    const int n = search.bins.count;
    int kept = 0;
    worker.keep_linked({search.metric, all.position(second), all, {second + 1, count}}, AnyPoint(),
                       kept, [&](auto k, double square, int place) {
                         lists.shared.set(place, all.point(k));
                         lists.shared.digits(place) =
                             (all.digits(k) * n * n + search.bins(square)) * n;
                         if (HasParity) lists.shared.set_direction(place, all.direction(k));
                       });
    return kept;
  }

  template <class Worker, class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void add_pairs(const Worker& worker, const Task& task,
                                             const NeighbourLists& lists, int second, int count,
                                             const Sink& sink) const {
    const PointList& list = lists.shared;
    const int n = search.bins.count;
    const Point hub = search.points.point(task.hub);
    const Point end = lists.of_hub.point(second);
    const int first_digit = lists.of_hub.digits(second) * n * n * n * n * n;
    worker.for_each_pair(search.neighbours(task.hub, list, count), task.part, [&](int a) {
      const int digits = first_digit + list.digits(a) * n;
      const double weight = hub.weight * end.weight * list.weight(a);
      const int randoms = hub.randoms + end.randoms + list.randoms(a);
      const auto adder = sink.adder(0, hub.region, end.region, list.region(a));
      const Vector normal =
          HasParity ? cross(lists.of_hub.direction(second), list.direction(a)) : Vector{};
      return [&, digits, weight, randoms, adder, normal](auto b, int bin) {
        const int own = digits + list.digits(b) + bin;
        const int entry = by_digits != nullptr ? by_digits[own] : 2 * own;
        const int hand = HasParity ? handedness(dot(normal, list.direction(b)), entry) : 0;
        adder(sink.slot(randoms + list.randoms(b), (entry >> 1) * hands<HasParity> + hand),
              weight * list.weight(b), list.region(b));
      };
    });
  }

  Search search;
  const int* by_digits;  ///< null if the histogram's places are the digits
};

}  // namespace PascalTDMA::npcf::detail
