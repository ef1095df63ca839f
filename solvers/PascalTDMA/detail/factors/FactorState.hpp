#pragma once

#include <PascalTDMA/detail/factors/Snapshot.hpp>
#include <PascalTDMA/detail/input/ArgumentReader.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/kernels/Records.hpp>
#include <PascalTDMA/detail/kernels/Table.hpp>
#include <PascalTDMA/detail/runtime/InstanceOrder.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace PascalTDMA::detail {

/// Where an owner keeps the couplings of a Round, once for each distinct matrix.
struct KeptCouplings {
  KeptCouplings(Arena& arena, const Round& round, const MatrixForm& form, const Shape& shape,
                const SystemType& type);

  void lend_to(Records& records) const {
    records.couplings = couplings;
    records.first_coupled_line = first_line;
  }

  Lines<std::byte> couplings{};
  Index first_line = 0;
};

/// Everything that a Factors owns. Copies share the storage.
struct FactorState {
  Distribution distribution;  ///< of the plan that it was made with
  Index identity = 0;
  Buffer storage;
  std::shared_ptr<InstanceOrder> order;

  Snapshot snapshot;
  Table table;  ///< if all lines share the matrix
  std::vector<KeptCouplings> couplings;
  Index window = 0;  ///< the rows of the neighbour exchange's windows; 0 if any rank's do not decay

  /// Before it is filled on `instance`. Keeps the storage if that has the right size.
  void make_room(const std::shared_ptr<const Instance>& instance, std::size_t bytes);
};

/// Collective. The same on all ranks, and different in every call.
Index new_factor_identity(const Communicator& comm);

/// Throws unless the factors, which may be null, hold for the plan.
void require_factors_for(const FactorState* factors, const Distribution& plan);

/// Takes the factors for the reader's matrix, or throws.
void read_factors(ArgumentReader& reader, const FactorState* factors);

}  // namespace PascalTDMA::detail
