#pragma once

// A GPU's faster way to a hub's triangles, with few atomics. The neighbours are sorted into *runs*
// that share their bin, catalogue and region. Each lane takes one neighbour, and sums its pairs
// with a whole run by their bin, in a column of scratch that is its own. Then the lanes of a run
// add their sums to the histogram together.

#include "Tuples.hpp"

namespace PascalTDMA::npcf::detail {

template <class Member>
class NeighbourRuns {
 public:
  static constexpr int columns = LaneSums::columns;

  /// Sorts the hub's list, whose digits are labels below `labels`, into the shared list.
  KOKKOS_FORCEINLINE_FUNCTION NeighbourRuns(const WarpWorker<Member>& worker,
                                            const NeighbourLists& lists, int count, int labels)
      : starts_(&lists.of_hub.digits(0)) {
    const PointList& all = lists.of_hub;
    int* from = &all.order(0);
    int* to = &lists.shared.order(0);
    worker.for_each_lane(count, [&](int k) { from[k] = k; });
    for (int shift = 0; labels > 1 << shift; shift += LaneSums::radix_bits) {
      sort_by_digit(worker, count, from, to,
                    [&](int k) { return (all.digits(k) >> shift) % LaneSums::least_rows; });
      Kokkos::kokkos_swap(from, to);
    }
    worker.for_each_lane(count, [&](int k) {
      lists.shared.set(k, all.point(from[k]));
      lists.shared.digits(k) = all.digits(from[k]);
    });
    // The last start is the end of the list.
    worker.scan(count + 1, [&](int k, int& before, bool is_final) {
      if (k > 0 && k < count && lists.shared.digits(k) == lists.shared.digits(k - 1)) return;
      if (is_final) starts_[before] = k;
      ++before;
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Range operator[](int run) const {
    return {starts_[run], starts_[run + 1]};
  }

 private:
  /// A stable counting sort without atomics, so that all parts of a hub see the same order.
  template <class Digit>
  KOKKOS_FORCEINLINE_FUNCTION static void sort_by_digit(const WarpWorker<Member>& worker, int count,
                                                        const int* from, int* to,
                                                        const Digit& digit) {
    double* const counters = worker.sums.words;
    const int share = (count + columns - 1) / columns;
    const auto for_each_point = [&](const auto& visit) {
      worker.for_each_lane(columns, [&](int lane) {
        for (int k = lane * share; k < Kokkos::min(lane * share + share, count); ++k)
          visit(from[k], counters[digit(from[k]) * columns + lane]);
      });
    };
    for_each_point([](int /*point*/, double& counter) { ++counter; });
    worker.scan(LaneSums::least_rows * columns, [&](int k, int& before, bool is_final) {
      const auto own = static_cast<int>(counters[k]);
      if (is_final) counters[k] = before;
      before += own;
    });
    for_each_point([&](int point, double& counter) { to[static_cast<int>(counter++)] = point; });
    worker.for_each_lane(LaneSums::least_rows * columns, [&](int k) { counters[k] = 0; });
  }

  int* starts_;
};

struct CountTrianglesInRuns {
  static constexpr int columns = LaneSums::columns;

  template <class Member, class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const WarpWorker<Member>& worker, const Task& task,
                                              const NeighbourLists& lists, const Sink& sink) const {
    const PointList& all = lists.of_hub;
    const int n = search.bins.count;
    const int count = search.list_neighbours(worker, task.hub, all, [&](int k, double square) {
      all.digits(k) = (2 * all.region(k) + all.randoms(k)) * n + search.bins(square);
    });
    if (task.part.index * columns + 1 >= count) return;
    const NeighbourRuns<Member> runs(worker, lists, count, 2 * (sink.regions + 1) * n);

    // A run stays in the cache while it meets the *tiles* of points that the lanes take. Parts
    // share out the tiles.
    for (int run = 0, end = 0; end < count; ++run) {
      const Range others = runs[run];
      end = others.end;
      Range of_tile{0, 1};
      for (int first = task.part.index * columns; first + 1 < end;
           first += task.part.count * columns) {
        const Range tile{first, Kokkos::min(first + columns, end)};
        while (runs[of_tile.first].end <= tile.first) ++of_tile.first;
        while (runs[of_tile.end - 1].end < tile.end) ++of_tile.end;
        worker.for_each_lane(tile.end - first, [&](int lane) {
          sum_pairs(lists.shared, first + lane, {Kokkos::max(others.first, first), end},
                    worker.sums.words + lane);
        });
        worker.for_each_lane((of_tile.end - of_tile.first) * n, [&](int item) {
          const Range own = runs[of_tile.first + item / n];
          const double sum = worker.sums.take(item % n, Kokkos::max(own.first, first) - first,
                                              Kokkos::min(own.end, tile.end) - first);
          if (sum != 0) add(task.hub, lists.shared, own.first, others.first, item % n, sum, sink);
        });
      }
    }
  }

  /// Four at a time, since no load can pass a store to the column.
  KOKKOS_FORCEINLINE_FUNCTION void sum_pairs(const PointList& list, int a, const Range& others,
                                             double* column) const {
    constexpr int together = 4;
    const Point own = list.point(a);
    for (int first = others.first; first < others.end; first += together) {
      Kokkos::Array<int, together> bins;
      Kokkos::Array<double, together> weights;
      for (int k = 0; k < together; ++k) {
        const int b = first + k;
        const double square = search.metric.square(own.position, list.position(b));
        const bool counts = b > a && b < others.end && search.metric.links(square);
        bins[k] = search.bins(counts ? square : 0);
        weights[k] = list.weight(b) * (counts ? own.weight : 0);
      }
      for (int k = 0; k < together; ++k) column[Index{bins[k]} * columns] += weights[k];
    }
  }

  template <class Sink>
  KOKKOS_FORCEINLINE_FUNCTION void add(int of_hub, const PointList& list, int a, int b, int bin,
                                       double sum, const Sink& sink) const {
    const Point hub = search.points.point(of_hub);
    const int n = search.bins.count;
    const int cell = by_digits[(list.digits(a) % n * n + list.digits(b) % n) * n + bin] >> 1;
    sink.adder(0, hub.region, list.region(a))(
        sink.slot(hub.randoms + list.randoms(a) + list.randoms(b), cell), hub.weight * sum,
        list.region(b));
  }

  Search search;
  const int* by_digits;
};

}  // namespace PascalTDMA::npcf::detail
