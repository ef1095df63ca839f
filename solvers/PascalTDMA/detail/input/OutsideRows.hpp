#pragma once

#include <PascalTDMA/detail/channel/Halo.hpp>
#include <PascalTDMA/detail/input/Call.hpp>

namespace PascalTDMA::detail {

/// Fetches the rows that a band reaches beyond this rank's: of the matrix for a transpose, and of x
/// for `residual`.
class OutsideRows {
 public:
  /// A row of a line has at most `entries` cells.
  OutsideRows(Workspace& workspace, const Distribution& distribution, const Communicator& comm,
              int entries);

  /// Collective among the ranks with cells. Gives the `reach` rows before this rank's, and those
  /// after.
  Kokkos::Array<Operand, 2> fetch(const Call& call, const Operand& field) const;

  /// The same for the `outside` of a transpose.
  void fetch_for_transpose(Call& call) const;

  /// The same, but the caller queues `round`, whose size does not depend on the matrix.
  void offer_for_transpose(Call& call) const;
  QueuedRound round() const { return halo_.round(most_record_bytes_); }

 private:
  /// Copies the first rows of an Operand for the ranks before (side 0), or its last for those
  /// after, to the `place`-th Operand of each row.
  void offer(const Call& call, const Operand& operand, ScalarType type, int side, int place,
             Index record_bytes) const;
  void offer_diagonals(Call& call, Index record_bytes) const;
  Kokkos::Array<Operand, 2> facing(const Call& call, ScalarType type, int unknowns,
                                   Index record_bytes) const;

  const Instance& exec_;
  const Distribution& distribution_;
  Index most_record_bytes_;
  Channel channel_;
  Halo halo_;
};

}  // namespace PascalTDMA::detail
