#pragma once

#include "pivoting/SlidingLU.hpp"

#include <PascalTDMA/detail/input/SolvedLine.hpp>

namespace PascalTDMA::detail {

/// Gaussian elimination with row swaps on one of Bands, by one thread. Rows are first scaled by
/// powers of two.
template <class Coef>
class BandLU {
  using Real = RealOf<Coef>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION BandLU(const Bands& bands, Index slot)
      : shape_(bands),
        size_(bands.size()),
        width_(bands.width()),
        stride_(bands.entries.row_stride),
        entries_(words_of<Coef>(bands.entries).at(slot, 0)),
        swaps_(words_of<int>(bands.swaps).at(slot, 0)),
        scales_(words_of<Real>(bands.scales).at(slot, 0)),
        status_(bands.statuses + slot) {}

  /// Swaps would make the scales of the unknowns matter, so a line that is safe without gets none.
  /// Three diagonals can tell that step by step.
  KOKKOS_FORCEINLINE_FUNCTION void factor(const SolvedLine& line) const {
    FactorStatus status;
    for (bool swaps = width_ == 1;; swaps = true) {
      status = load(line);
      status.has_swaps = swaps;
      if (status.kind != FactorStatus::regular || eliminate(status) || swaps) break;
    }
    *status_ = status;
  }

  /// `y` has a word for each unknown, `stride` apart.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const SolvedLine& line, Index index,
                                         const FaultFlags& faults, Value* y, Index stride) const {
    const FactorStatus status = *status_;
    if (!status.admits(index, faults)) return;
    for_each_equation([&](Index row, int p, Index k) {
      const auto d = line.rhs<Value>(row, p);
      faults.require_finite(index, d, {row, FaultPlace::in_run});
      y[k * stride] = scales_[k * stride_] * d;
    });
    for (Index k = 0; k < size_; ++k) {
      if (status.has_swaps)
        Kokkos::kokkos_swap(y[k * stride], y[(k + swaps_[k * stride_]) * stride]);
      const Value own = y[k * stride];
      for (int p = 1; p <= within(k, width_); ++p) y[(k + p) * stride] -= at(k + p, -p) * own;
    }
    for (Index k = size_ - 1; k >= 0; --k) {
      Value x = y[k * stride];
      for (int q = within(k, status.has_swaps ? 2 * width_ : width_); q > 0; --q)
        x -= at(k, q) * y[(k + q) * stride];
      y[k * stride] = at(k, 0) * x;
    }
    bool is_good = true;
    for_each_equation(
        [&](Index row, int p, Index k) { is_good = line.store(row, p, y[k * stride]) && is_good; });
    if (!is_good) faults.raise(index, Fault::breakdown, {});
  }

 private:
  /// Of equation k, `offset` columns right of the diagonal. A pivot gives way to its reciprocal.
  KOKKOS_FORCEINLINE_FUNCTION Coef& at(Index k, int offset) const {
    return entries_[(k * (3 * width_ + 1) + width_ + offset) * stride_];
  }

  /// So many unknowns after k, or all that there are.
  KOKKOS_FORCEINLINE_FUNCTION int within(Index k, int count) const {
    return static_cast<int>(Kokkos::min<Index>(count, size_ - 1 - k));
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_equation(const Visit& visit) const {
    for (Index row = 0; row < shape_.rows; ++row) {
      for (int p = 0; p < shape_.block; ++p) visit(row, p, shape_.place(row) + p);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION FactorStatus load(const SolvedLine& line) const {
    FactorStatus status;
    for_each_equation([&](Index row, int p, Index k) {
      const auto for_each_entry = [&](const auto& visit) {
        for (int offset = -shape_.reach; offset <= shape_.reach; ++offset) {
          for (int q = 0; q < shape_.block && (offset == 0 || !line.ignores(row, offset)); ++q)
            visit(line.entry<Coef>(row, offset, p, q, pinned_diagonal<Real>),
                  static_cast<int>(shape_.place(row + offset) + q - k));
        }
      };
      std::uint32_t size = 0;
      bool is_zero = true;
      for_each_entry([&](const Coef& entry, int /*offset*/) {
        size = Kokkos::max(size, size_bits(entry));
        is_zero = is_zero && size_is_zero(entry);
      });
      status.note_row<Real>(size, is_zero, row);
      const Real scale = scales_[k * stride_] = equilibrating_scale<Real>(size);
      for (int offset = -width_; offset <= 2 * width_; ++offset) at(k, offset) = Coef(0);
      // On a short cyclic line, several entries meet in one place.
      for_each_entry([&](const Coef& entry, int offset) { at(k, offset) += scale * entry; });
    });
    return status;
  }

  /// Without swaps it returns false as soon as that is unsafe, as factor_without_swaps has it. The
  /// last word of an equation is then free, and keeps the diagonal that it had.
  KOKKOS_FORCEINLINE_FUNCTION bool eliminate(FactorStatus& status) const {
    const bool swaps = status.has_swaps;
    for (Index k = 0; k < size_ && !swaps; ++k) at(k, 2 * width_) = at(k, 0);
    for (Index k = 0; k < size_; ++k) {
      const int upper = within(k, swaps ? 2 * width_ : width_);
      if (swaps) swap_rows(k, upper);
      status.note_pivot(at(k, 0));
      if (status.kind != FactorStatus::regular) return false;
      const Coef inverse = at(k, 0) = reciprocal(at(k, 0));
      for (int p = 1; p <= within(k, width_); ++p) {
        const Coef multiplier = at(k + p, -p) *= inverse;
        for (int q = 1; q <= upper; ++q) at(k + p, q - p) -= multiplier * at(k, q);
        if (!swaps && overgrowth(at(k + p, 2 * width_), at(k + p, 0)) > 0) return false;
      }
    }
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void swap_rows(Index k, int upper) const {
    int best = 0;
    for (int p = 1; p <= within(k, width_); ++p) {
      if (magnitude(at(k + p, -p)) > magnitude(at(k + best, -best))) best = p;
    }
    if (width_ == 1 && best == 1 && is_stable_step(at(k, 0), at(k, 1), at(k + 1, -1), at(k + 1, 0)))
      best = 0;
    swaps_[k * stride_] = best;
    for (int q = 0; q <= upper && best > 0; ++q)
      Kokkos::kokkos_swap(at(k, q), at(k + best, q - best));
  }

  BandShape shape_;
  Index size_;
  int width_;
  Index stride_;
  Coef* entries_;
  int* swaps_;
  Real* scales_;
  FactorStatus* status_;
};

}  // namespace PascalTDMA::detail
