#pragma once

#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>

namespace PascalTDMA::detail {

/// Which matrices a rank reads, and which it keeps as Bands. Across ranks, few matrices go to every
/// rank; otherwise each line's goes to its owner.
struct BandLayout {
  static BandLayout of(const Distribution& distribution, const MatrixForm& form,
                       const Traversal& traversal);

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
