#pragma once

// A tuple adds its weight to one *slot*: a *place*, which its bins and handedness give, in the
// *plane* for its number of random points.
//
// A jackknife has two *slabs* of slots for each region: one for the tuples whose hub is in it, and
// one for the other tuples that touch it. A tuple within one region is thus added only once.

#include "PointList.hpp"

#include <climits>

namespace PascalTDMA::npcf::detail {

enum Handedness : int { flat, right_handed, left_handed };

/// It changes if the last bit of `flips` is set.
KOKKOS_FORCEINLINE_FUNCTION int handedness(double determinant, int flips) {
  const int hand =
      right_handed + ((flips ^ static_cast<int>(Kokkos::bit_cast<Index>(determinant) >> 63)) & 1);
  if (Kokkos::abs(determinant) < 1e-9) [[unlikely]]
    return flat;
  return hand;
}

template <bool HasParity>
inline constexpr int hands = HasParity ? 3 : 1;

struct HistogramShape {
  KOKKOS_FORCEINLINE_FUNCTION int slot(int randoms, int place) const {
    return Kokkos::max(randoms - merged, 0) * places + place;
  }

  KOKKOS_FORCEINLINE_FUNCTION Index slots() const { return Index{planes} * places; }

  /// The first word of a slab.
  KOKKOS_FORCEINLINE_FUNCTION Index of_hubs(int region) const { return 2 * slots() * region; }
  KOKKOS_FORCEINLINE_FUNCTION Index touching(int region) const { return of_hubs(region) + slots(); }

  Index words() const { return regions > 0 ? of_hubs(regions + 1) : slots(); }

  int places = 0, planes = 0;
  int merged = 0;  ///< tuples with up to this many random points share the first plane
  int regions = 0;
};

/// The slots from `first` on of one region's slab of hubs, which a GPU's team keeps in its scratch.
struct KeptSlots {
  int region = -1;
  int first = 0;
  double* words = nullptr;
};

/// Adds tuples that differ only in their last point.
template <bool IsAtomic, bool HasRegions>
class Adder {
 public:
  /// Slots count from `first_slot`. The regions are those of the shared points, where 0 is none.
  KOKKOS_FORCEINLINE_FUNCTION Adder(double* words, const HistogramShape& shape,
                                    const KeptSlots& kept, int first_slot, int hub, int second,
                                    int third)
      : own_(words + first_slot + (HasRegions ? shape.of_hubs(hub) : 0)),
        touching_(words + first_slot + (HasRegions ? shape.touching(0) : 0)),
        kept_(kept.words),
        pitch_(shape.of_hubs(1)),
        first_kept_(hub == kept.region ? kept.first - first_slot : INT_MAX),
        hub_(hub),
        second_(second == hub ? 0 : second),
        third_(third == hub || third == second ? 0 : third) {}

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index slot, double weight, int last) const {
    if (IsAtomic && HasRegions && slot >= first_kept_) {
      add(kept_ + (slot - first_kept_), weight);
    } else {
      add(own_ + slot, weight);
    }
    if constexpr (HasRegions) {
      if (second_ != 0) add(touching_ + second_ * pitch_ + slot, weight);
      if (third_ != 0) add(touching_ + third_ * pitch_ + slot, weight);
      const int is_new = int{last != hub_} & int{last != second_} & int{last != third_};
      // A spare addition to region 0 costs a CPU less than a branch that it cannot predict.
      if (!IsAtomic || is_new * last != 0)
        add(touching_ + (last & -is_new) * pitch_ + slot, weight);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void add(double* word, double weight) {
    if constexpr (IsAtomic) {
      Kokkos::atomic_add(word, weight);
    } else {
      *word += weight;
    }
  }

  double *own_, *touching_, *kept_;
  Index pitch_;
  int first_kept_, hub_, second_, third_;
};

template <bool IsAtomic, bool HasRegions>
struct Histogram : HistogramShape {
  KOKKOS_FORCEINLINE_FUNCTION Adder<IsAtomic, HasRegions> adder(int first_slot, int hub,
                                                                int second = 0,
                                                                int third = 0) const {
    return {data, *this, kept, first_slot, hub, second, third};
  }

  double* data;
  KeptSlots kept = {};
};

}  // namespace PascalTDMA::npcf::detail
