#pragma once

#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/kernels/RowTable.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>
#include <initializer_list>

#include <span>

namespace PascalTDMA::detail {

/// The bytes that the kernels of a plan need at most. A plan serves every layout and every kind of
/// matrix, and a complex field takes a real matrix too.
struct WorkspaceSizes {
  /// `algebras` has the sizes with each kind of matrix.
  WorkspaceSizes(const Distribution& distribution, std::span<const Round> rounds,
                 std::initializer_list<ScalarBytes> algebras, const DeviceTraits& device,
                 const Tuning& tuning);

  Index row_levels = 0;
  Index rank_levels = 0;
  Index kernels = 0;
  Index link_states = 0;
  bool has_table = false;  ///< whether the batch is large enough for a RowTable to pay
};

/// A table's runs are those of the kernel that reads it.
TableLayout table_layout(Index rows, const ScalarBytes& bytes, const DeviceTraits& device,
                         bool rows_are_fastest);

}  // namespace PascalTDMA::detail
