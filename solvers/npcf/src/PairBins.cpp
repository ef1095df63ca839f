#include "PairBins.hpp"

#include <PascalTDMA/detail/backend/CompilerHints.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace PascalTDMA::npcf::detail {

using FourIntegers = int __attribute__((vector_size(16)));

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

template <class Floats, class Integers>
PASCALTDMA_INLINE PairBins::Marks PairBins::estimate(int a, Index first, int count,
                                                     int* found) const {
  constexpr int lanes = sizeof(Floats) / sizeof(float);
  const float* const x = offsets_;
  const Index pitch = list_.capacity;
  const std::array centre{x[a], x[pitch + a], x[2 * pitch + a]};
  const float doubt = doubt_;
  const float first_edge = first_edge_;
  const auto bins = static_cast<float>(bins_.count);
  Marks marks;
  // A lane gathers the bits of 16 points, with their doubts above them.
  for (int half = 0; half < count; half += 16) {
    Integers bits{};
    for (int k = 0; k < 16; k += lanes) {
      Floats place = -Floats();
      for (int axis = 0; axis < 3; ++axis) {
        Floats d;
        std::memcpy(&d, x + axis * pitch + first + half + k, sizeof(d));
        d -= centre[axis];
        place += d * d;
      }
      Integers bit;
      for (int lane = 0; lane < lanes; ++lane) {
        place[lane] = std::sqrt(place[lane]);
        bit[lane] = 1 << (k + lane);
      }
      // From 1, so that truncation is the floor for all that are near a bin.
      place -= first_edge - 1;
      const Integers below = __builtin_convertvector(place - doubt, Integers);
      const Integers above = __builtin_convertvector(place + doubt, Integers);
      const Integers bin = below - 1;
      std::memcpy(found + half + k, &bin, sizeof(bin));
      bits |= ((place > 1) & (place < bins + 1) & bit) | (~(below == above) & (bit << 16));
    }
    std::array<FourIntegers, lanes / 4> parts;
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
  using Floats = float __attribute__((vector_size(32)));
  using Integers = int __attribute__((vector_size(32)));
  return estimate<Floats, Integers>(a, first, count, found);
}

std::uint64_t PairBins::test(int a, Index first, int count, int* found) const {
  using Floats = float __attribute__((vector_size(16)));
  if (estimates_) {
    const Marks marks = PASCALTDMA_HAS_AVX2()
                            ? estimate_with_avx2(a, first, count, found)
                            : estimate<Floats, FourIntegers>(a, first, count, found);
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
