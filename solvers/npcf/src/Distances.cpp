#include "Distances.hpp"

#include <PascalTDMA/detail/backend/Simd.hpp>

namespace PascalTDMA::npcf::detail {
namespace {

/// The same operations as Metric::square, so that it gives the same bits.
template <int Lanes, bool IsPeriodic>
PASCALTDMA_INLINE std::uint64_t test_in(const Metric& metric, const Vector& centre,
                                        const PointList& list, Index first, int count,
                                        double* squares) {
  using Reals = PascalTDMA::detail::Simd<double, Lanes>;
  using Bits = typename Reals::Integers;
  const double* const x = list.reals + first;
  const Index pitch = list.capacity;
  const Metric own = metric;
  const Vector from = centre;
  Bits bit;
  for (int lane = 0; lane < Lanes; ++lane) bit[lane] = 1 << lane;
  Bits linked{};
  const auto add_axis = [&](Reals& square, const double* to, double start, double side) {
    // On the lanes, since GCC fills a Simd from a number one lane at a time outside AVX files.
    auto d = Reals::load(to).lanes - start;
    if (IsPeriodic) {
      d = d < 0 ? -d : d;
      d = d < side - d ? d : side - d;
    }
    square.lanes += d * d;
  };
  // In steps of 8, since a loop of few turns is predicted better.
  for (int step = 0; step < count; step += 8) {
    for (int k = step; k < step + 8; k += Lanes, bit <<= Lanes) {
      Reals square = -Reals{};
      add_axis(square, x + k, from.x, own.box.x);
      add_axis(square, x + pitch + k, from.y, own.box.y);
      add_axis(square, x + 2 * pitch + k, from.z, own.box.z);
      square.store(squares + k);
      linked |= (square.lanes > own.least_square) & (square.lanes < own.most_square) & bit;
    }
  }
  std::uint64_t all = 0;
  for (int lane = 0; lane < Lanes; ++lane) all |= linked[lane];
  return all & (~std::uint64_t{0} >> (tested_together - count));
}

PASCALTDMA_WITH_AVX2 PASCALTDMA_FLATTEN std::uint64_t test_with_avx2(const Metric& metric,
                                                                     const Vector& centre,
                                                                     const PointList& list,
                                                                     Index first, int count,
                                                                     double* squares) {
  return metric.is_periodic ? test_in<4, true>(metric, centre, list, first, count, squares)
                            : test_in<4, false>(metric, centre, list, first, count, squares);
}

}  // namespace

std::uint64_t test_distances(const Metric& metric, const Vector& centre, const PointList& list,
                             Index first, int count, double* squares) {
  if (PASCALTDMA_HAS_AVX2()) return test_with_avx2(metric, centre, list, first, count, squares);
  return metric.is_periodic ? test_in<2, true>(metric, centre, list, first, count, squares)
                            : test_in<2, false>(metric, centre, list, first, count, squares);
}

}  // namespace PascalTDMA::npcf::detail
