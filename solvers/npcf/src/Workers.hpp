#pragma once

// A *worker* counts the tuples of one point at a time: a thread of a CPU, or a warp of a GPU. Both
// offer the same three loops.

#include "Measured.hpp"
#include "PairBins.hpp"

namespace PascalTDMA::npcf::detail {

/// Every `count`-th of some work, from `index` on.
struct Part {
  int index, count;
};

/// Points that may be linked to `centre`.
struct Candidates {
  const Metric& metric;
  Vector centre;
  const PointList& list;
  Range range;

  KOKKOS_FORCEINLINE_FUNCTION double square(Index k) const {
    return metric.square(centre, list.position(k));
  }
};

/// The first `count` points of a list, which are all linked to the hub.
struct Neighbours {
  const Metric& metric;
  const RadialBins& bins;
  Vector hub;
  const PointList& list;
  int count;
};

struct AnyPoint {
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Index /*k*/) const { return true; }
};

/// About half of the candidates are linked, so a branch for each would often be mispredicted. It
/// marks them in bits instead.
struct ThreadWorker {
  /// Calls visit(k, square) for the linked points that are `wanted`.
  template <class Wanted, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_linked(const Candidates& among,
                                                          const Wanted& wanted,
                                                          const Visit& visit) {
    double squares[tested_together];
    for (Index first = among.range.first; first < among.range.end; first += tested_together) {
      const auto count =
          static_cast<int>(Kokkos::min<Index>(tested_together, among.range.end - first));
      std::uint64_t linked =
          test_distances(among.metric, among.centre, among.list, first, count, squares);
      if constexpr (!std::is_same_v<Wanted, AnyPoint>)
        for_each_bit(linked, [&](Index k) { linked ^= std::uint64_t{!wanted(first + k)} << k; });
      visit_linked(linked, first, count, squares, visit);
    }
  }

  /// Calls keep(k, square, place) for those, with places from `kept` on.
  template <class Wanted, class Keep>
  KOKKOS_FORCEINLINE_FUNCTION static void keep_linked(const Candidates& among, const Wanted& wanted,
                                                      int& kept, const Keep& keep) {
    for_each_linked(among, wanted, [&](Index k, double square) { keep(k, square, kept++); });
  }

  /// Calls from(a)(b, bin) for each linked pair, in either order.
  template <class From>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pair(const Neighbours& of, Part part,
                                                 const From& from) const {
    if (of.count < 2) return;
    const PairBins pairs(of.metric, of.bins, of.hub, of.list, of.count, offsets);
    int found[tested_together];
    for (int a = part.index; a + 1 < of.count; a += part.count) {
      const auto visit = from(a);
      for (Index first = a + 1; first < of.count; first += tested_together) {
        const auto count = static_cast<int>(Kokkos::min<Index>(tested_together, of.count - first));
        visit_linked(pairs.test(a, first, count, found), first, count, found, visit);
      }
    }
  }

  /// The most neighbours whose pairs a thread keeps: a megabyte of them.
  static constexpr int most_marked = 1024;

  int marked;  ///< the neighbours that `links` and `pair_bins` have room for
  std::uint64_t* links;
  float* offsets;
  std::uint8_t* pair_bins;
};

/// A warp's scratch, with a column for each lane. It holds zeros between uses.
struct LaneSums {
  static constexpr int columns = 32;
  static constexpr int radix_bits = 4, least_rows = 1 << radix_bits;

  /// Sums and clears a part of a row. Each row starts at another column, and so in another bank.
  KOKKOS_FORCEINLINE_FUNCTION double take(int row, int first, int end) const {
    double sum = 0;
    int column = first + row % (end - first);
    for (int k = first; k < end; ++k) {
      sum += words[row * columns + column];
      words[row * columns + column] = 0;
      column = column + 1 < end ? column + 1 : first;
    }
    return sum;
  }

  double* words;
};

template <class Member>
struct WarpWorker {
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_lane(int count, const Visit& visit) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member, count), visit);
  }

  /// Returns the total.
  template <class Step>
  KOKKOS_FORCEINLINE_FUNCTION int scan(int count, const Step& step) const {
    int total = 0;
    Kokkos::parallel_scan(Kokkos::ThreadVectorRange(member, count), step, total);
    // Makes the lanes wait for each other's stores.
    Kokkos::single(Kokkos::PerThread(member), [] {});
    return total;
  }

  template <class Wanted, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_linked(const Candidates& among, const Wanted& wanted,
                                                   const Visit& visit) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member, among.range.first, among.range.end),
                         [&](int k) {
                           const double square = among.square(k);
                           if (among.metric.links(square) && wanted(k)) visit(k, square);
                         });
  }

  template <class Wanted, class Keep>
  KOKKOS_FORCEINLINE_FUNCTION void keep_linked(const Candidates& among, const Wanted& wanted,
                                               int& kept, const Keep& keep) const {
    const int first_place = kept;
    kept += scan(among.range.end - among.range.first, [&](int offset, int& before, bool is_final) {
      const int k = among.range.first + offset;
      const double square = among.square(k);
      if (!among.metric.links(square) || !wanted(k)) return;
      if (is_final) keep(k, square, first_place + before);
      ++before;
    });
  }

  /// Each point takes the half of the list that follows it in a circle, so all lanes work alike.
  template <class From>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pair(const Neighbours& of, Part part,
                                                 const From& from) const {
    const int count = of.count;
    // A part's steps follow each other, so that a lane finds in the cache what its neighbour read.
    const int steps = (count / 2 + part.count - 1) / part.count;
    const int skipped = steps * part.index;
    for_each_lane(count, [&](int a) {
      const Vector centre = of.list.position(a);
      const auto visit = from(a);
      const int last = a + Kokkos::min((2 * a < count ? count : count - 1) / 2, skipped + steps);
      for (int later = a + 1 + skipped; later <= last; ++later) {
        const int b = later < count ? later : later - count;
        const double square = of.metric.square(centre, of.list.position(b));
        if (of.metric.links(square)) visit(b, of.bins(square));
      }
    });
  }

  const Member& member;
  LaneSums sums;
};

}  // namespace PascalTDMA::npcf::detail
