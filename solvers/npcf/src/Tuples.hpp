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
  /// Calls visit(Candidates) for the points that may be later neighbours.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_range(int hub, const Visit& visit) const {
    const Vector centre = points.position(hub);
    grid.for_each_range(centre, by_rows ? 0 : hub + 1, [&](const Range& range) {
      visit(Candidates{metric, centre, points, range});
    });
  }

  /// Calls keep(k, square, place) for the later neighbours, and returns their number.
  template <class Worker, class Keep>
  KOKKOS_FORCEINLINE_FUNCTION int keep_neighbours(const Worker& worker, int hub,
                                                  const Keep& keep) const {
    const int row = points.row(hub);
    int count = 0;
    for_each_range(hub, [&](const Candidates& among) {
      if (!by_rows) return worker.keep_linked(among, AnyPoint(), count, keep);
      worker.keep_linked(among, [&](auto k) { return points.row(k) > row; }, count, keep);
    });
    return count;
  }

  /// Copies the later neighbours, calls describe(place, square) for each, and returns their number.
  template <class Worker, class Describe>
  KOKKOS_FORCEINLINE_FUNCTION int list_neighbours(const Worker& worker, int hub,
                                                  const PointList& list,
                                                  const Describe& describe) const {
    return keep_neighbours(worker, hub, [&](auto k, double square, int place) {
      list.set(place, points.point(k), points.region(k));
      describe(place, square);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Neighbours neighbours(int hub, const PointList& list,
                                                    int count) const {
    return {metric, bins, points.position(hub), list, count};
  }

  /// The row from which a tuple's last point makes it all random, given the least row of the
  /// others.
  KOKKOS_FORCEINLINE_FUNCTION int first_random_with(int row) const {
    return row >= first_random ? first_random : Kokkos::Experimental::finite_max_v<int>;
  }

  PointList points;
  Grid grid;
  Metric metric;
  RadialBins bins;
  int first_random;
  /// Whether "later" is in the input's order, as some definitions need. Else it is in the grid's,
  /// which halves the search.
  bool by_rows;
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
    const int first_random = search.first_random_with(hub.row);
    search.for_each_range(task.hub, [&](const Candidates& among) {
      worker.for_each_linked(among, AnyPoint(), [&](auto k, double square) {
        const auto add = [&](int cell, double factor) {
          sink.add(slot_of(cell, points.row(k) >= first_random),
                   hub.weight * points.weight(k) * factor,
                   [&] { return Regions{points.region(task.hub), points.region(k), 0, 0}; });
        };
        if constexpr (HasMu) {
          add_with_mu(search.bins(square), mu_of(hub, points.point(k), square), add);
        } else {
          add(search.bins(square), 1);
        }
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION double mu_of(const Point& a, const Point& b, double square) const {
    const Vector d = search.metric.between(b.position, a.position);
    if (search.metric.is_periodic) return d.z / Kokkos::sqrt(square);
    return (a.row < b.row ? 1 : -1) * cosine(d, a.position + b.position);
  }

  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void add_with_mu(int bin, double mu, const Add& add) const {
    add(bin * mu_bins + mu_bin(mu, mu_bins), is_invariant ? 0.5 : 1);
    if (is_invariant) add(bin * mu_bins + mu_bin(-mu, mu_bins), 0.5);
    if (!has_multipoles) return;
    const int first = search.bins.count * mu_bins + 2 * bin;
    add(first, (3 * mu * mu - 1) / 2);
    add(first + 1, ((35 * mu * mu - 30) * mu * mu + 3) / 8);
  }

  Search search;
  int mu_bins;
  bool is_invariant, has_multipoles;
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
      if (HasMu)
        all.mu_bin(k) = mu_bin(cosine(hub - all.position(k), hub + all.position(k)), mu_bins);
    });
    if (!is_equilateral) return add_pairs<false>(worker, task, all, count, sink);

    const PointList& shell = lists.shared;
    for (int bin = 0; bin < search.bins.count; ++bin) {
      int kept = 0;
      const auto in_shell = [&](auto k) { return all.digits(k) == bin; };
      worker.keep_linked({search.metric, hub, all, {0, count}}, in_shell, kept,
                         [&](auto k, double, int place) {
                           shell.set(place, all.point(k), all.region(k));
                           shell.digits(place) = bin;
                           if (HasMu) shell.mu_bin(place) = all.mu_bin(k);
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
      const int first_random = search.first_random_with(Kokkos::min(hub.row, list.row(a)));
      return [&, a, first_digits, cells, weight, first_random](auto b, int bin) {
        if (InOneShell && bin != first_digits) return;
        int cell = InOneShell ? bin : cells[list.digits(b) + bin] >> 1;
        if (HasMu) cell = cell * mu_bins + orientation(hub.position, list, a, b);
        sink.add(slot_of(cell, list.row(b) >= first_random), weight * list.weight(b), [&] {
          return Regions{search.points.region(task.hub), list.region(a), list.region(b), 0};
        });
      };
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION int orientation(const Vector& hub, const PointList& list, int a,
                                              int b) const {
    if (!is_invariant) return orientations[list.mu_bin(a) * mu_bins + list.mu_bin(b)];
    const Vector normal = cross(list.position(a) - hub, list.position(b) - hub);
    const Vector sight = hub + list.position(a) + list.position(b);
    return clamped_bin(Kokkos::abs(cosine(normal, sight)) * mu_bins, mu_bins);
  }

  Search search;
  const int* by_digits;
  const std::uint8_t* orientations;  ///< by the mu bins of the hub's two edges
  int mu_bins;
  bool is_invariant, is_equilateral;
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
      if (!HasParity) return;
      const Vector unit = search.metric.between(hub, all.position(k)) / Kokkos::sqrt(square);
      all.set_direction(k, theta_pixels > 0 ? pixel_centre(unit, theta_pixels, phi_pixels) : unit);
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
    const Point centre = all.point(second);
    const int last_skipped = search.by_rows ? centre.row : -1;
    const int n = search.bins.count;
    const auto is_later = [&](auto k) { return !HasParity || all.row(k) > last_skipped; };
    int kept = 0;
    worker.keep_linked(
        {search.metric, centre.position, all, {search.by_rows ? 0 : second + 1, count}}, is_later,
        kept, [&](auto k, double square, int place) {
          lists.shared.set(place, all.point(k), all.region(k));
          lists.shared.digits(place) = (all.digits(k) * n * n + search.bins(square)) * n;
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
    const int* const cells = by_digits + Index{lists.of_hub.digits(second)} * n * n * n * n * n;
    const double edge_weight = search.points.weight(task.hub) * lists.of_hub.weight(second);
    const int edge_row = Kokkos::min(search.points.row(task.hub), lists.of_hub.row(second));
    worker.for_each_pair(search.neighbours(task.hub, list, count), task.part, [&](int a) {
      const int digits = list.digits(a);
      const int row = list.row(a);
      const double weight = edge_weight * list.weight(a);
      const Vector normal =
          HasParity ? cross(lists.of_hub.direction(second), list.direction(a)) : Vector{};
      const int first_random = search.first_random_with(Kokkos::min(edge_row, row));
      return [&, a, digits, row, weight, normal, first_random](auto b, int bin) {
        // The signs of an achiral cell need the vertices in the input's order.
        const int swaps = HasParity && list.row(b) < row ? 1 : 0;
        const int other = list.digits(b);
        const int entry = cells[digits * n + other + swaps * (n - 1) * (other - digits) + bin];
        const bool all_random = list.row(b) >= first_random;
        const int slot =
            HasParity
                ? slot_of(entry >> 1, handedness(dot(normal, list.direction(b)), entry ^ swaps),
                          all_random)
                : slot_of(entry >> 1, all_random);
        sink.add(slot, weight * list.weight(b), [&] {
          return Regions{search.points.region(task.hub), lists.of_hub.region(second),
                         list.region(a), list.region(b)};
        });
      };
    });
  }

  Search search;
  const int* by_digits;
  int theta_pixels, phi_pixels;  ///< 0 for exact signs
};

}  // namespace PascalTDMA::npcf::detail
