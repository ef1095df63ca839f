#include <PascalTDMA/detail/pivoting/BandLU.hpp>

#include "EverySpace.hpp"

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
KOKKOS_FUNCTION Strided<T*> vector_of(T* first, Index rows, Index stride) {
  return Strided<T*>(first, Kokkos::LayoutStride(rows, stride));
}

template <class Coef>
KOKKOS_FUNCTION Strided<Coef**> band_of(const Bands<Coef>& bands, Index matrix) {
  const Index stride = bands.entries.row_stride;
  return Strided<Coef**>(
      bands.entries.at(matrix, 0),
      Kokkos::LayoutStride(bands.height(), stride, bands.rows, bands.height() * stride));
}

template <class Coef>
KOKKOS_FUNCTION Strided<int*> swaps_of(const Bands<Coef>& bands, Index matrix) {
  return vector_of(bands.swaps.at(matrix, 0), bands.rows, bands.swaps.row_stride);
}

}  // namespace

template <class Exec, class Coef>
void BandLU<Exec, Coef>::factor(const Exec& exec, const Bands<Coef>& bands) {
  using Gbtrf = KokkosBatched::SerialGbtrf<KokkosBatched::Algo::Gbtrf::Unblocked>;
  Kokkos::parallel_for(
      "PascalTDMA::gbtrf", light_range(exec, bands.matrices), KOKKOS_LAMBDA(Index matrix) {
        const auto band = band_of(bands, matrix);
        Gbtrf::invoke(band, swaps_of(bands, matrix), bands.width(), bands.width());
        // It returns 0 even after a zero pivot.
        Growth<RealOf<Coef>> health;
        bool singular = false;
        for (Index row = 0; row < bands.rows; ++row) {
          const Coef pivot = band(2 * bands.width(), row);
          health.require_finite(pivot);
          singular |= pivot == Coef(0);
        }
        const FactorStatus if_finite = singular ? FactorStatus::singular : FactorStatus::regular;
        bands.status[matrix] = is_reliable(health) ? if_finite : FactorStatus::not_finite;
      });
}

template <class Exec, class Coef>
void BandLU<Exec, Coef>::solve(const Exec& exec, const Bands<Coef>& bands, const BandUsers& lines,
                               const Lines<Coef>& cells, int parts) {
  using Gbtrs = KokkosBatched::SerialGbtrs<KokkosBatched::Trans::NoTranspose,
                                           KokkosBatched::Algo::Gbtrs::Unblocked>;
  Kokkos::parallel_for(
      "PascalTDMA::gbtrs", light_range(exec, lines.count), KOKKOS_LAMBDA(Index line) {
        const Index matrix = lines.to_matrix(lines.first + line);
        const bool regular = lines.admits(line, bands);
        for (int part = 0; part < parts; ++part) {
          const auto x = vector_of(cells.at(line, 0) + part, bands.rows, cells.row_stride);
          Gbtrs::invoke(band_of(bands, matrix), swaps_of(bands, matrix), x, bands.width(),
                        bands.width());
          // Anything that is not finite has spread to the first unknown.
          if (regular) lines.alarm.require_finite(line, x(0));
        }
      });
}

#define PASCALTDMA_BAND_LU(Exec)                        \
  template struct BandLU<Exec, float>;                  \
  template struct BandLU<Exec, double>;                 \
  template struct BandLU<Exec, Kokkos::complex<float>>; \
  template struct BandLU<Exec, Kokkos::complex<double>>;

PASCALTDMA_IN_EVERY_SPACE(PASCALTDMA_BAND_LU)

}  // namespace PascalTDMA::detail
