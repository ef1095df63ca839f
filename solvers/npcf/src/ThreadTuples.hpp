#pragma once

// A CPU's faster ways to a hub's triangles and tetrahedra, where their tables fit.

#include "Tuples.hpp"

#include <algorithm>

namespace PascalTDMA::npcf::detail {

template <bool HasMu>
struct CountTrianglesOnThread : CountTriangles<HasMu> {
  using CountTriangles<HasMu>::search;

  template <class Sink>
  void operator()(const ThreadWorker& worker, const Task& task, const NeighbourLists& lists,
                  const Sink& sink) const {
    if (HasMu || worker.unfolded.count == 0)
      return CountTriangles<HasMu>::operator()(worker, task, lists, sink);
    const PointList& all = lists.of_hub;
    const Point hub = search.points.point(task.hub);
    const int n = search.bins.count;
    const int count = search.list_neighbours(worker, task.hub, all, [&](int k, double square) {
      all.digits(k) = 2 * n * search.bins(square) + (all.row(k) >= search.first_random ? 1 : 0);
    });
    worker.for_each_pair(search.neighbours(task.hub, all, count), task.part, [&](int a) {
      double* const sums = worker.unfolded.of<false>(
          std::min(hub.row, all.row(a)) >= search.first_random, Index{all.digits(a) / 2} * n);
      return [&all, sums, weight = hub.weight * all.weight(a)](Index b, Index bin) {
        sums[all.digits(b) + 2 * bin] += weight * all.weight(b);
      };
    });
  }

  template <class Sink>
  void finish(const ThreadWorker& worker, const Sink& sink) const {
    worker.unfolded.fold<false>(this->by_digits, sink);
  }
};

/// Bins each pair of a hub's neighbours once, and marks each one's later links in bits. Fourth
/// vertices are the bits that the second and the third share.
template <bool HasParity, class Sink>
class BitTetrahedra {
 public:
  BitTetrahedra(const CountTetrahedra<HasParity>& body, const ThreadWorker& worker, int hub,
                const NeighbourLists& lists, int count)
      : search_(body.search),
        by_digits_(body.by_digits),
        hub_point_(search_.points.point(hub)),
        hub_(hub),
        count_(count),
        words_(divide_up(count, 64)),
        list_(search_.by_rows ? in_row_order(lists, count) : lists.of_hub),
        unfolded_(worker.unfolded),
        links_(worker.links),
        pair_bins_(worker.pair_bins) {
    std::fill_n(links_, count * words_, 0);
    worker.for_each_pair(search_.neighbours(hub, list_, count), {0, 1}, [&](int a) {
      return [links = links_of(a), bins = bins_of(a)](Index b, int bin) {
        links[b >> 6] |= std::uint64_t{1} << (b & 63);
        bins[b] = static_cast<std::uint8_t>(bin);
      };
    });
  }

  /// Parts share out the second vertices.
  void add(const Part& part, const Sink& sink) const {
    const int n = search_.bins.count;
    std::array<Vertex, ThreadWorker::most_marked> vertices;
    for (int k = 0; k < count_; ++k)
      vertices[k] = {HasParity ? list_.direction(k) : Vector{}, list_.weight(k), 0};
    for (int second = part.index; second < count_; second += part.count) {
      const std::uint64_t* const shared = links_of(second);
      const auto for_each_shared = [&](const auto& visit) {
        for (Index word = second >> 6; word < words_; ++word)
          for_each_bit(shared[word], [&](Index bit) { visit(64 * word + bit); });
      };
      // The digits are those of the edges 14 and 24. Times n they are those of 13 and 23.
      for_each_shared([&](Index k) {
        vertices[k].key = 2 * (list_.digits(k) * n * n + bins_of(second)[k]) * n +
                          (list_.row(k) >= search_.first_random ? 1 : 0);
      });
      const Index first_digit = Index{list_.digits(second)} * n * n * n * n * n;
      for_each_shared([&](Index third) {
        add_fourths(second, third, first_digit + (vertices[third].key >> 1) * n, vertices.data(),
                    sink);
      });
    }
  }

 private:
  /// Side by side, so that the innermost loop needs few registers.
  struct Vertex {
    Vector direction;
    double weight;
    Index key;  ///< twice the point's digits, plus 1 if it is random
  };

  std::uint64_t* links_of(Index k) const { return links_ + k * words_; }
  std::uint8_t* bins_of(Index k) const { return pair_bins_ + k * count_; }

  /// The signs of an achiral cell need the vertices in the input's order.
  static PointList in_row_order(const NeighbourLists& lists, int count) {
    const PointList& from = lists.of_hub;
    std::array<Index, ThreadWorker::most_marked> order;
    for (int k = 0; k < count; ++k) order[k] = Index{from.row(k)} << 32 | k;
    std::sort(order.begin(), order.begin() + count);
    for (int place = 0; place < count; ++place) {
      const Index k = order[place] & 0xffffffff;
      lists.shared.set(place, from.point(k), from.region(k));
      lists.shared.digits(place) = from.digits(k);
      lists.shared.set_direction(place, from.direction(k));
    }
    return lists.shared;
  }

  void add_fourths(Index second, Index third, Index digits, const Vertex* vertices,
                   const Sink& sink) const {
    const PointList& points = search_.points;
    const double weight = hub_point_.weight * list_.weight(second) * list_.weight(third);
    const Index are_random =
        vertices[third].key &
        (std::min(hub_point_.row, list_.row(second)) >= search_.first_random ? 1 : 0);
    const Vector normal =
        HasParity ? cross(list_.direction(second), list_.direction(third)) : Vector{};
    const auto hand = [&](Index k, int flips) {
      return HasParity ? handedness(dot(normal, vertices[k].direction), flips) : 0;
    };
    const auto for_each_fourth = [&](const auto& visit) {
      for (Index word = third >> 6; word < words_; ++word) {
        for_each_bit(links_of(second)[word] & links_of(third)[word], [&](Index bit) {
          const Index k = 64 * word + bit;
          visit(k, vertices[k].key + Index{2} * bins_of(third)[k], weight * vertices[k].weight);
        });
      }
    };
    if (unfolded_.count > 0) {
      double* const sums = unfolded_.of<HasParity>(are_random == 1, digits);
      return for_each_fourth([&](Index k, Index key, double term) {
        sums[key * UnfoldedSums::hands<HasParity> + hand(k, 0)] += term;
      });
    }
    for_each_fourth([&](Index k, Index key, double term) {
      const int entry = by_digits_[digits + (key >> 1)];
      const bool all_random = (key & are_random) == 1;
      sink.add(HasParity ? slot_of(entry >> 1, hand(k, entry), all_random)
                         : slot_of(entry >> 1, all_random),
               term, [&] {
                 return Regions{points.region(hub_), list_.region(second), list_.region(third),
                                list_.region(k)};
               });
    });
  }

  const Search& search_;
  const int* by_digits_;
  Point hub_point_;
  int hub_, count_;
  Index words_;
  PointList list_;
  UnfoldedSums unfolded_;
  std::uint64_t* links_;
  std::uint8_t* pair_bins_;
};

/// A hub with too many neighbours for its tables goes the general way.
template <bool HasParity>
struct CountTetrahedraOnThread : CountTetrahedra<HasParity> {
  template <class Sink>
  void operator()(const ThreadWorker& worker, const Task& task, const NeighbourLists& lists,
                  const Sink& sink) const {
    const int count = this->list_neighbours(worker, task.hub, lists.of_hub);
    if (count > worker.marked) return this->add_tetrahedra(worker, task, lists, count, sink);
    if (count < 3 || task.part.index >= count) return;
    BitTetrahedra<HasParity, Sink>(*this, worker, task.hub, lists, count).add(task.part, sink);
  }

  template <class Sink>
  void finish(const ThreadWorker& worker, const Sink& sink) const {
    worker.unfolded.fold<HasParity>(this->by_digits, sink);
  }
};

}  // namespace PascalTDMA::npcf::detail
