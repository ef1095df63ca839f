#include "PairBins.hpp"

#include <PascalTDMA/detail/backend/Simd.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace PascalTDMA::npcf::detail {

using PascalTDMA::detail::Simd;

PairBins::PairBins(const Metric& metric, const RadialBins& bins, const Vector& hub,
                   const PointList& list, int count, float* offsets)
    : metric_(metric), bins_(bins), list_(list), offsets_(offsets) {
  const double rmin = std::sqrt(metric.least_square);
  const double rmax = std::sqrt(metric.most_square);
  const double per_width = bins.count / (rmax - rmin);
  first_edge_ = static_cast<float>(rmin * per_width);
  // The errors of a distance stay below 1e-6 of rmax, and those of the offsets grow with a box.
  const double side = std::max({metric.box.x, metric.box.y, metric.box.z});
  doubt_ = static_cast<float>((2e-6 * rmax + 1e-14 * side) * per_width);
  estimates_ = bins.are_linear && doubt_ < 0.01F;
  for (int k = 0; k < count && estimates_; ++k) {
    const Vector offset = metric.between(hub, list.position(k));
    offsets[k] = static_cast<float>(offset.x * per_width);
    offsets[list.capacity + k] = static_cast<float>(offset.y * per_width);
    offsets[2 * list.capacity + k] = static_cast<float>(offset.z * per_width);
  }
}

template <int Lanes>
PASCALTDMA_INLINE PairBins::Marks PairBins::estimate(int a, Index first, int count,
                                                     int* found) const {
  using Floats = Simd<float, Lanes>;
  using Integers = Simd<int, Lanes>;
  using FourIntegers = Simd<int, 4>::Native;
  const float* const x = offsets_;
  const Index pitch = list_.capacity;
  const std::array centre{x[a], x[pitch + a], x[2 * pitch + a]};
  const float doubt = doubt_;
  const float first_edge = first_edge_;
  const auto bins = static_cast<float>(bins_.count);
  Marks marks;
  // A lane gathers the bits of 16 points, with their doubts above them.
  for (int half = 0; half < count; half += 16) {
    typename Integers::Native bits{};
    for (int k = 0; k < 16; k += Lanes) {
      auto place = -Floats{}.lanes;
      for (int axis = 0; axis < 3; ++axis) {
        const auto d = Floats::load(x + axis * pitch + first + half + k).lanes - centre[axis];
        place += d * d;
      }
      typename Integers::Native bit;
      for (int lane = 0; lane < Lanes; ++lane) {
        place[lane] = std::sqrt(place[lane]);
        bit[lane] = 1 << (k + lane);
      }
      // From 1, so that truncation is the floor for all that are near a bin.
      place -= first_edge - 1;
      const Integers below(Floats(place - doubt, 0));
      const Integers above(Floats(place + doubt, 0));
      Integers(below.lanes - 1, 0).store(found + half + k);
      bits |=
          ((place > 1) & (place < bins + 1) & bit) | ((above.lanes > below.lanes) & (bit << 16));
    }
    std::array<FourIntegers, Lanes / 4> parts;
    std::memcpy(parts.data(), &bits, sizeof(bits));
    FourIntegers four = parts.front() | parts.back();
    four |= FourIntegers{four[2], four[3], four[0], four[1]};
    const auto all = static_cast<std::uint32_t>(four[0] | four[1]);
    marks.linked |= std::uint64_t{all & 0xffffU} << half;
    marks.doubtful |= std::uint64_t{all >> 16U} << half;
  }
  return marks;
}

PASCALTDMA_WITH_AVX2 PASCALTDMA_FLATTEN PairBins::Marks PairBins::estimate_with_avx2(
    int a, Index first, int count, int* found) const {
  return estimate<8>(a, first, count, found);
}

std::uint64_t PairBins::test(int a, Index first, int count, int* found) const {
  if (estimates_) {
    const Marks marks = PASCALTDMA_HAS_AVX2() ? estimate_with_avx2(a, first, count, found)
                                              : estimate<4>(a, first, count, found);
    const std::uint64_t tested = ~std::uint64_t{0} >> (tested_together - count);
    if ((marks.doubtful & tested) == 0) return marks.linked & tested;
  }
  std::array<double, tested_together> squares;
  const std::uint64_t linked =
      test_distances(metric_, list_.position(a), list_, first, count, squares.data());
  for_each_bit(linked, [&](Index k) { found[k] = bins_(squares[k]); });
  return linked;
}

}  // namespace PascalTDMA::npcf::detail
