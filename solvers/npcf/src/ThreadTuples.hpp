#pragma once

// A CPU's faster ways to a hub's triangles and tetrahedra, where their tables fit.

#include "Tuples.hpp"

#include <algorithm>

namespace PascalTDMA::npcf::detail {

/// For a histogram whose places are the digits. A slot is then a sum with a term for each point.
struct CountTrianglesByDigits {
  template <class Sink>
  void operator()(const ThreadWorker& worker, const Task& task, const NeighbourLists& lists,
                  const Sink& sink) const {
    const PointList& all = lists.of_hub;
    const Point hub = search.points.point(task.hub);
    const int n = search.bins.count;
    const int count = search.list_neighbours(worker, task.hub, all, [&](int k, double square) {
      all.order(k) = search.bins(square) * n;
      all.digits(k) = sink.slot(all.randoms(k), all.order(k));
    });
    worker.for_each_pair(search.neighbours(task.hub, all, count), task.part, [&](int a) {
      const auto adder = sink.adder(sink.slot(hub.randoms + all.randoms(a), all.order(a) * n),
                                    hub.region, all.region(a));
      return [&all, adder, weight = hub.weight * all.weight(a)](Index b, Index bin) {
        adder(all.digits(b) + bin, weight * all.weight(b), all.region(b));
      };
    });
  }

  Search search;
};

/// For the tuples whose points are all in the hub's region.
template <bool IsAtomic, bool HasRegions>
Histogram<IsAtomic, false> within(int region, const Histogram<IsAtomic, HasRegions>& sink) {
  return {sink, sink.data + sink.of_hubs(region)};
}

/// Bins each pair of a hub's neighbours once, and marks each one's later links in bits. Fourth
/// vertices are the bits that the second and the third share.
template <bool HasParity, class Sink>
class BitTetrahedra {
 public:
  BitTetrahedra(const CountTetrahedra<HasParity>& body, const ThreadWorker& worker, int hub,
                const NeighbourLists& lists, int count)
      : search_(body.search),
        by_digits_(body.by_digits),
        hub_(search_.points.point(hub)),
        count_(count),
        words_(divide_up(count, 64)),
        list_(lists.of_hub),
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
      vertices[k] = {HasParity ? list_.direction(k) : Vector{}, list_.weight(k), 0,
                     list_.region(k)};
    for (int second = part.index; second < count_; second += part.count) {
      const std::uint64_t* const shared = links_of(second);
      const auto for_each_shared = [&](const auto& visit) {
        for (Index word = second >> 6; word < words_; ++word)
          for_each_bit(shared[word], [&](Index bit) { visit(64 * word + bit); });
      };
      // The digits are those of the edges 14 and 24. Times n they are those of 13 and 23.
      const auto digits_of = [&](Index k) {
        return (list_.digits(k) * n * n + bins_of(second)[k]) * n;
      };
      bool is_within = list_.region(second) == hub_.region;
      for_each_shared([&](Index k) {
        if (has_regions) is_within &= vertices[k].region == hub_.region;
        vertices[k].key = by_digits_ != nullptr
                              ? 2 * digits_of(k) + list_.randoms(k)
                              : sink.slot(list_.randoms(k), digits_of(k) * hands<HasParity>);
      });
      const int first_digit = list_.digits(second) * n * n * n * n * n;
      const auto add_to = [&](const auto& own) {
        for_each_shared([&](Index third) {
          add_fourths(second, third, first_digit + digits_of(third) * n, vertices.data(), own);
        });
      };
      !has_regions || is_within ? add_to(within(hub_.region, sink)) : add_to(sink);
    }
  }

 private:
  static constexpr bool has_regions = !std::is_same_v<Sink, decltype(within(0, Sink()))>;

  /// Side by side, so that the innermost loop needs few registers.
  struct Vertex {
    Vector direction;
    double weight;
    int key;  ///< its term of a slot by digits; else twice its digits, plus 1 if it is random
    int region;
  };

  std::uint64_t* links_of(Index k) const { return links_ + k * words_; }
  std::uint8_t* bins_of(Index k) const { return pair_bins_ + k * count_; }

  template <class OwnSink>
  void add_fourths(Index second, Index third, int digits, const Vertex* vertices,
                   const OwnSink& sink) const {
    const double weight = hub_.weight * list_.weight(second) * list_.weight(third);
    const int randoms = hub_.randoms + list_.randoms(second) + list_.randoms(third);
    const auto adder =
        sink.adder(by_digits_ != nullptr ? 0 : sink.slot(randoms, digits * hands<HasParity>),
                   hub_.region, list_.region(second), list_.region(third));
    const Vector normal =
        HasParity ? cross(list_.direction(second), list_.direction(third)) : Vector{};
    const auto hand = [&](Index k, int flips) {
      return HasParity ? handedness(dot(normal, vertices[k].direction), flips) : 0;
    };
    const auto add_each = [&](const auto& slot_of) {
      for (Index word = third >> 6; word < words_; ++word) {
        for_each_bit(links_of(second)[word] & links_of(third)[word], [&](Index bit) {
          const Index k = 64 * word + bit;
          adder(slot_of(k, vertices[k].key, bins_of(third)[k]), weight * vertices[k].weight,
                vertices[k].region);
        });
      }
    };
    if (by_digits_ == nullptr) {
      return add_each(
          [&](Index k, Index key, Index bin) { return key + bin * hands<HasParity> + hand(k, 0); });
    }
    const int* const cells = by_digits_ + digits;
    const std::array planes{sink.slot(randoms, 0), sink.slot(randoms + 1, 0)};
    add_each([&](Index k, Index key, Index bin) {
      const int entry = cells[(key >> 1) + bin];
      return planes[key & 1] + (entry >> 1) * hands<HasParity> + hand(k, entry);
    });
  }

  const Search& search_;
  const int* by_digits_;
  Point hub_;
  int count_;
  Index words_;
  PointList list_;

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
};

}  // namespace PascalTDMA::npcf::detail
