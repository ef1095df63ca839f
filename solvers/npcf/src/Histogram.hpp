#pragma once

// A tuple adds its weight to one *slot* of its cell: by whether all its points are random, and by
// its handedness. With a jackknife a slot also counts its tuples, so that a region that empties it
// leaves exactly 0, and each region has a slab of slots for the tuples that touch it.

#include "CellTable.hpp"

#include <span>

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

constexpr int slots_per_cell(Mode mode) { return mode == Mode::parity ? 6 : 2; }

KOKKOS_FORCEINLINE_FUNCTION int slot_of(int cell, bool all_random) {
  return 2 * cell + (all_random ? 1 : 0);
}

KOKKOS_FORCEINLINE_FUNCTION int slot_of(int cell, int handedness, bool all_random) {
  return slot_of(3 * cell + handedness, all_random);
}

/// The regions of a tuple's points, where 0 is none.
using Regions = Kokkos::Array<int, 4>;

template <bool IsAtomic, bool HasRegions>
struct Histogram {
  /// `regions()` is called only for a jackknife.
  template <class GetRegions>
  KOKKOS_FORCEINLINE_FUNCTION void add(int slot, double weight, const GetRegions& regions) const {
    if constexpr (HasRegions) {
      const Regions own = regions();
      add_counted(0, slot, weight);
      if (own[0] != 0) add_counted(own[0], slot, weight);
      if (own[1] != 0 && own[1] != own[0]) add_counted(own[1], slot, weight);
      if (own[2] != 0 && own[2] != own[0] && own[2] != own[1]) add_counted(own[2], slot, weight);
      if (own[3] != 0 && own[3] != own[0] && own[3] != own[1] && own[3] != own[2])
        add_counted(own[3], slot, weight);
    } else {
      add_word(slot, weight);
    }
  }

  double* words;
  Index slots;

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add_word(Index word, double value) const {
    if constexpr (IsAtomic) {
      Kokkos::atomic_add(words + word, value);
    } else {
      words[word] += value;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_counted(int slab, int slot, double weight) const {
    add_word(2 * (slab * slots + slot), weight);
    add_word(2 * (slab * slots + slot) + 1, 1);
  }
};

/// The cells of a Histogram. Pairs have two more for each radial bin, for their multipoles.
class HistogramLayout {
 public:
  HistogramLayout(Mode mode, const Settings& settings);

  const CellTable& table() const { return table_; }
  Index slots() const;
  Index words() const;
  Counts counts(std::span<const double> words) const;

 private:
  Index cells() const { return std::ssize(table_.cells) * mu_bins_; }
  Sums sums(std::span<const double> words, Index cell, int without_region) const;

  Mode mode_;
  CellTable table_;
  int mu_bins_, regions_, multipole_bins_;
  bool is_invariant_;
};

}  // namespace PascalTDMA::npcf::detail
