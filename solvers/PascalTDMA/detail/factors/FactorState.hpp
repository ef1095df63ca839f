#pragma once

#include <PascalTDMA/detail/factors/Snapshot.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/kernels/RowTable.hpp>
#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
#include <PascalTDMA/detail/pivoting/BandLayout.hpp>
#include <PascalTDMA/detail/runtime/InstanceOrder.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

namespace PascalTDMA::detail {

/// Where an owner keeps the couplings of a Round, as [holder][matrix].
struct KeptCouplings {
  /// `end` is the storage's bytes so far, and grows.
  KeptCouplings(const Round& round, const MatrixForm& form, const Shape& shape,
                Index coupling_bytes, Index& end);

  Index offset;
  Index matrices;
  LineMap to_matrix{.inner_stride = 1};
  Index first_line = 0;  ///< added to an owned line before `to_matrix`
};

/// Collective. The same on all ranks, and different in every call.
Index new_factor_identity(const Communicator& comm);

/// Everything that a Factors owns. Copies share the storage.
template <class Space>
struct FactorState {
  Distribution distribution;  ///< of the plan that it was made with
  Index identity = 0;
  bool complex = false;
  Bytes<typename Space::memory_space> storage;
  std::shared_ptr<InstanceOrder<Space>> order;

  // Without pivoting the storage has the snapshot, then the table, then the couplings.
  Snapshot snapshot;
  std::optional<TableLayout> table;  ///< if all lines share the matrix
  std::vector<KeptCouplings> couplings;
  Index window = 0;  ///< the rows of the neighbour exchange's windows; 0 if any rank's do not decay

  // With pivoting it has a snapshot without the diagonals, then the Bands.
  BandLayout band_layout;

  // On a structured plan it has only what these StructuredFactors put there.
  std::shared_ptr<const void> structured;

  /// Before it is filled on `instance`. Keeps the storage if that has the right size.
  void make_room(const std::shared_ptr<const Space>& instance, std::size_t bytes) {
    if (!order || storage.size() != bytes) {
      Workspace<Space> workspace(*instance);
      storage = workspace.take("factors", bytes);
      workspace.require_all_taken();
      order = std::make_shared<InstanceOrder<Space>>();
    }
    order->before_write(instance);
  }

  template <class System>
  System system(const Traversal& traversal, const Fields<typename System::Rhs>& fields) const {
    System result{fields, snapshot.matrix<typename System::Matrix>(storage.data(), traversal)};
    if (table) {
      result.kind = MatrixKind::shared;
      Arena arena(storage.data() + snapshot.bytes(),
                  static_cast<Index>(storage.size()) - snapshot.bytes());
      result.table = RowTable<typename System::Coef>::in(arena, *table);
    }
    // The owners' couplings were rounded by the kernel for the plan's own layout.
    if (distribution.exchanges) {
      result.rows_are_fastest =
          Traversal(distribution.shape, distribution.strides).rows_are_fastest();
    }
    return result;
  }

  template <class Coef, class Value>
  void lend_couplings(Index round, ReducedSystem<Coef, Value>& system) const {
    constexpr Index words = sizeof(Couplings<Coef>) / sizeof(Coef);
    const KeptCouplings& kept = couplings[round];
    system.couplings = {reinterpret_cast<Coef*>(storage.data() + kept.offset),
                        kept.to_matrix.times(words), kept.matrices * words};
    system.first_coupled_line = kept.first_line;
  }
};

template <class Exec>
using FactorsOf = FactorState<typename Exec::execution_space>;

}  // namespace PascalTDMA::detail
