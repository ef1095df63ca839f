#include <PascalTDMA/detail/pivoting/BandLU.hpp>

#include "kernels/EverySpace.hpp"

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <KokkosBatched_Gbtrf.hpp>
#include <KokkosBatched_Gbtrs.hpp>
#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {
namespace {

template <class Data>
using Strided =
    Kokkos::View<Data, Kokkos::LayoutStride, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>;

template <class T>
KOKKOS_FUNCTION Strided<T*> vector_of(const Lines<T>& lines, Index line, Index rows,
                                      int offset = 0) {
  return Strided<T*>(lines.at(line, 0) + offset, Kokkos::LayoutStride(rows, lines.row_stride));
}

template <class Coef>
KOKKOS_FUNCTION Strided<Coef**> band_of(const Bands<Coef>& bands, Index matrix) {
  const Index stride = bands.entries.row_stride;
  return Strided<Coef**>(
      bands.entries.at(matrix, 0),
      Kokkos::LayoutStride(bands.height(), stride, bands.rows, bands.height() * stride));
}

/// Eliminates without swaps, in a window that slides down the diagonal. Returns false as soon as
/// that is unsafe, as factor_without_swaps has it. Only with `stores` does it change the band.
template <int Width, class Coef>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): its loops unroll over one window
KOKKOS_FUNCTION bool slide_without_swaps(const Strided<Coef**>& band, Index rows, bool stores) {
  const auto entry = [&](Index row, Index column) -> Coef& {
    return band(Index{2} * Width + row - column, column);
  };
  const auto given = [&](Index row, Index column) {
    return row < rows && column < rows ? entry(row, column) : Coef(0);
  };
  Coef window[Width + 1][Width + 1];
  for (int p = 0; p <= Width; ++p) {
    for (int q = 0; q <= Width; ++q) window[p][q] = given(p, q);
  }
  for (Index k = 0; k < rows; ++k) {
    if (size_is_zero(window[0][0])) return false;
    const Coef inverse = reciprocal(window[0][0]);
    Coef upper[Width + 1];
    for (int q = 0; q <= Width; ++q) {
      upper[q] = window[0][q];
      if (stores && k + q < rows) entry(k, k + q) = upper[q];
    }
    for (int p = 1; p <= Width; ++p) {
      const Coef multiplier = window[p][0] * inverse;
      if (stores && k + p < rows) entry(k + p, k) = multiplier;
      for (int q = 1; q <= Width; ++q) window[p - 1][q - 1] = window[p][q] - multiplier * upper[q];
      if (overgrowth(given(k + p, k + p), window[p - 1][p - 1]) > 0) return false;
    }
    for (int p = 0; p <= Width; ++p) {
      window[p][Width] = given(k + 1 + p, k + 1 + Width);
      window[Width][p] = given(k + 1 + Width, k + 1 + p);
    }
  }
  return true;
}

template <class Coef>
struct FactorBand {
  KOKKOS_FUNCTION void operator()(Index matrix) const {
    const auto band = band_of(bands, matrix);
    const auto swaps = vector_of(bands.swaps, matrix, bands.rows);
    FactorStatus status;
    for (Index row = 0; row < bands.rows; ++row) {
      const RealOf<Coef> scale = *bands.scales.at(matrix, bands.place(row));
      if (scale <= 0)
        status.note(scale == 0 ? FactorStatus::singular : FactorStatus::not_finite,
                    {row, FaultPlace::in_run});
    }
    if (bands.width() == 1) {
      factor_open(band, swaps);
    } else if (bands.width() == 2) {
      factor_wide<2>(band, swaps);
    } else {
      factor_wide<4>(band, swaps);
    }
    // gbtrf returns 0 even after a zero pivot.
    for (Index row = 0; row < bands.rows; ++row) status.note_pivot(band(2 * bands.width(), row));
    bands.statuses[matrix] = status;
  }

  /// Swaps would make the scales of the unknowns matter, so a line that is safe without gets none.
  template <int Width>
  KOKKOS_FUNCTION void factor_wide(const Strided<Coef**>& band, const Strided<int*>& swaps) const {
    if (slide_without_swaps<Width>(band, bands.rows, false)) {
      slide_without_swaps<Width>(band, bands.rows, true);
      for (Index row = 0; row < bands.rows; ++row) swaps(row) = static_cast<int>(row);
    } else {
      KokkosBatched::SerialGbtrf<KokkosBatched::Algo::Gbtrf::Unblocked>::invoke(band, swaps, Width,
                                                                                Width);
    }
  }

  /// As gbtrf does, but with the swaps of SlidingLU.hpp.
  KOKKOS_FUNCTION void factor_open(const Strided<Coef**>& band, const Strided<int*>& swaps) const {
    const Index last = bands.rows - 1;
    const auto entry = [&](Index row, Index column) -> Coef& {
      return band(2 + row - column, column);
    };
    Row<Coef, Coef> open{Coef(0), entry(0, 0), last > 0 ? entry(0, 1) : Coef(0), Coef(0)};
    for (Index row = 0; row < last; ++row) {
      const bool has_fill = row + 2 <= last;
      const LUStep<Coef> step =
          eliminate_with_swap(open, {entry(row + 1, row), entry(row + 1, row + 1),
                                     has_fill ? entry(row + 1, row + 2) : Coef(0), Coef(0)});
      swaps(row) = static_cast<int>(step.swaps ? row + 1 : row);
      entry(row, row) = step.pivot;
      entry(row, row + 1) = step.c;
      if (has_fill) entry(row, row + 2) = step.e;
      entry(row + 1, row) = step.multiplier;
    }
    swaps(last) = static_cast<int>(last);
    entry(last, last) = open.b;
  }

  Bands<Coef> bands;
};

template <class Coef>
struct SolveBand {
  using Gbtrs = KokkosBatched::SerialGbtrs<KokkosBatched::Trans::NoTranspose,
                                           KokkosBatched::Algo::Gbtrs::Unblocked>;

  KOKKOS_FUNCTION void operator()(Index line) const {
    const Index matrix = lines.matrix_of(line);
    const bool regular = bands.statuses[matrix].admits(line, lines.faults);
    const auto scales = vector_of(bands.scales, matrix, bands.rows);
    for (int part = 0; part < parts; ++part) {
      const auto x = vector_of(cells, line, bands.rows, part);
      for (Index row = 0; row < bands.rows; ++row) {
        if (regular)
          lines.faults.require_finite(line, x(row), {bands.row_at(row), FaultPlace::in_run});
        x(row) *= scales(row);
      }
      Gbtrs::invoke(band_of(bands, matrix), vector_of(bands.swaps, matrix, bands.rows), x,
                    bands.width(), bands.width());
      // Anything that is not finite has spread to the first unknown.
      if (regular) lines.faults.require_finite(line, x(0), {});
    }
  }

  Bands<Coef> bands;
  BandUsers lines;
  Lines<Coef> cells;
  int parts;
};

}  // namespace

template <class Space, class Coef>
void BandLU<Space, Coef>::factor(const Space& exec, const Bands<Coef>& bands) {
  for_each_index("PascalTDMA::gbtrf", exec, bands.matrices, FactorBand<Coef>{bands});
}

template <class Space, class Coef>
void BandLU<Space, Coef>::solve(const Space& exec, const Bands<Coef>& bands, const BandUsers& lines,
                                const Lines<Coef>& cells, int parts) {
  for_each_index("PascalTDMA::gbtrs", exec, lines.count,
                 SolveBand<Coef>{bands, lines, cells, parts});
}

#define PASCALTDMA_BAND_LU(Space)                        \
  template struct BandLU<Space, float>;                  \
  template struct BandLU<Space, double>;                 \
  template struct BandLU<Space, Kokkos::complex<float>>; \
  template struct BandLU<Space, Kokkos::complex<double>>;

PASCALTDMA_IN_EVERY_SPACE(PASCALTDMA_BAND_LU)

}  // namespace PascalTDMA::detail
