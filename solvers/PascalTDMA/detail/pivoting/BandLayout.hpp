#pragma once

#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/pivoting/Bands.hpp>

namespace PascalTDMA::detail {

/// Throws if the build has none.
void require_band_lu();

/// Throws if whole lines are too long for Kokkos Kernels.
BandShape band_shape(const Distribution& distribution, bool on_host);

/// Which matrices a rank reads, and which it keeps as Bands. Across ranks, few matrices go to every
/// rank; otherwise each line's goes to its owner.
struct BandLayout {
  BandLayout() = default;
  BandLayout(const Distribution& distribution, const MatrixForm& form, const Traversal& traversal);

  Index read = 0;
  LineMap read_to_line;    ///< in the Traversal
  LineMap read_to_number;  ///< which all ranks agree on
  LineMap read_to_line_number;
  bool replicated = false;

  Index kept = 0;
  PerDimension kept_strides{};  ///< from a line's indices to its matrix
  Index first_kept = 0;         ///< the matrices before this rank's, by those strides
};

}  // namespace PascalTDMA::detail
