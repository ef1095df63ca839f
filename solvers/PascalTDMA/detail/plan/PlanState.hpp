#pragma once

#include <PascalTDMA/detail/channel/NeighbourExchange.hpp>
#include <PascalTDMA/detail/channel/RoundExchange.hpp>
#include <PascalTDMA/detail/diagnostics/FaultLog.hpp>
#include <PascalTDMA/detail/distributed/Decay.hpp>
#include <PascalTDMA/detail/distributed/Edges.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/input/OutsideRows.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>
#include <PascalTDMA/detail/pivoting/BandWorkspace.hpp>
#include <PascalTDMA/detail/plan/Precisions.hpp>
#include <PascalTDMA/detail/plan/WorkspaceSizes.hpp>
#include <PascalTDMA/detail/runtime/Phase.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <PascalTDMA/detail/structured/StructuredWorkspace.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <thread>
#include <type_traits>
#include <vector>

namespace PascalTDMA::detail {

template <FieldScalar Scalar>
constexpr std::string_view scalar_name() {
  constexpr bool single = std::same_as<RealOf<Scalar>, float>;
  if (Complex<Scalar>) return single ? "complex<float>" : "complex<double>";
  return single ? "float" : "double";
}

/// Everything that a Plan owns. It stays at one address, so its parts may refer to each other.
template <class Exec>
class PlanState {
 public:
  using Space = typename Exec::execution_space;
  using Memory = typename Space::memory_space;

  /// Collective.
  template <class Scalar>
  PlanState(std::type_identity<Scalar> /*of_x*/, const Exec& space, const Ranks& ranks,
            const ArrayLayout& field, const Options& options, const Tuning& tuning)
      : comm(ranks),
        distribution(agree_on({field, scalar_name<Scalar>(), runs_on_host<Exec>, Teams<Exec>::exist,
                               Queues<Exec>::exist, options, tuning},
                              comm)),
        kernels{space, {}, tuning, {}, {}},
        last_exchange(distribution.options.exchange),
        cell_bytes_(sizeof(Scalar)) {
    if constexpr (Queues<Exec>::exist) {
      if (distribution.is_queued()) comm.set_queue(Queues<Exec>::make(exec(), comm));
    }
    comm.together(
        [&] { with_arithmetic<Scalar>([&]<class Value>() { allocate<Scalar, Value>(); }); });
    if constexpr (Queues<Exec>::exist) {
      if (agrees_in_queue) connect_queue(*this);
    }
  }

  PlanState(const PlanState&) = delete;
  PlanState& operator=(const PlanState&) = delete;

  ~PlanState() { warn_unchecked(take_unchecked()); }

  /// See FaultLog::take_unchecked. It waits for this rank's work.
  std::string take_unchecked() const noexcept {
    try {
      if (!Kokkos::is_initialized()) return "";
      while (comm.has_queue() && !comm.queue().is_idle()) std::this_thread::yield();
      return faults.take_unchecked(exec(), distribution);
    } catch (const std::exception& error) {
      return error.what();
    }
  }

  const Space& exec() const { return kernels.exec; }

  PhaseScope<Space> enter(Phase phase) const { return {exec(), phase, phase_seconds}; }

  /// Calls work<Value>() with the type in which this plan computes on a field of Scalar.
  template <class Scalar, class Work>
  void with_arithmetic(const Work& work) const {
    if (distribution.options.precision == Precision::extended) {
      in_precision<Scalar, Widened<Scalar>>(work);
    } else {
      in_precision<Scalar, Scalar>(work);
    }
  }

  /// Sweeps this rank's rows. `outside` has a Segment or Ends for each line, unless they are whole.
  template <class System>
  LevelsFor<Exec, System> row_sweep(const System& system,
                                    const std::optional<typename System::Reduced>& outside) const {
    return {kernels, distribution.options.cyclic, faults.flags(system.line_number), outside};
  }

  /// Storage for the levels of this rank's rows, and for those of the reduced systems it owns.
  Arena row_levels() const { return Arena(row_levels_); }
  Arena rank_levels() const { return Arena(rank_levels_); }

  template <class Coef, class Value, class Cell>
  TableLayout table_layout(bool rows_are_fastest) const {
    return detail::table_layout(distribution.shape.rows(), ScalarBytes::of<Coef, Value, Cell>(),
                                kernels.device, rows_are_fastest);
  }

  WindowRequests window_requests() const {
    return WindowRequests(reinterpret_cast<std::uint32_t*>(window_requests_.data()));
  }

  /// What the ranks must agree on. A solve that `is_queued` finds the checksum on the device.
  template <class Matrix>
  Adaptors adaptors_of(const Matrix& matrix, const LineMap& line_number,
                       bool is_queued = false) const {
    Adaptors adaptors = Adaptors::of(matrix);
    if (adaptors.ragged && distribution.exchanges && distribution.shape.rows() > 0) {
      faults.sum_bounds(exec(), matrix, distribution.shape.lines(), line_number);
      adaptors.checksum = is_queued ? 0 : faults.checksum(exec());
    }
    return adaptors;
  }

  /// Collective. Gives a transpose the entries that other ranks hold. Their buffers are allocated
  /// at the first call, so that other users do not pay for them. A queued solve has them already,
  /// and sends them `later`.
  template <class Matrix>
  void fetch_neighbours_entries(Matrix& matrix, const LineMap& line_number, bool later = false) {
    using Entry = typename Matrix::Entry;
    if (!matrix.is_transposed || !distribution.exchanges) return;
    if (!row_swap) allocate_row_swap();
    const auto [before, after] =
        later
            ? row_swap->template offer<Entry>(matrix.lower, matrix.upper, line_number, cell_bytes_)
            : row_swap->template swap<Entry>(matrix.lower, matrix.upper, line_number);
    matrix.upper_before = before;
    matrix.lower_after = after;
  }

  /// Makes room in `computed`, or throws.
  void reserve_computed(Index bytes) {
    if (bytes <= static_cast<Index>(computed.size())) return;
    Workspace<Space> workspace(exec());
    const auto larger = workspace.take("computed entries", bytes);
    workspace.require_all_taken();
    workspace_bytes += larger.size() - computed.size();
    computed = larger;
  }

  /// Lets the kernels of `factor` flag lines after a queued solve that was stopped.
  void end_stop() const {
    if (agrees_in_queue) faults.start_solve(exec(), {});
  }

  Communicator comm;
  Distribution distribution;
  Kernels<Exec>
      kernels;  ///< after the checks of `agree_on`: without Kokkos it could not be destroyed
  std::shared_ptr<const Space> instance;  ///< for factors, which may outlive the plan
  Exchange last_exchange;
  bool was_stopped = false;      ///< whether some rank called off the latest solve
  bool agrees_in_queue = false;  ///< and not on the host, which alone sets `was_stopped`

  PhaseSeconds* phase_seconds = nullptr;  ///< set while a caller wants the phases timed
  std::size_t workspace_bytes = 0;
  FaultLog<Space> faults;
  std::unique_ptr<RoundExchange<Space>> exchange;  ///< none on one rank
  std::unique_ptr<NeighbourExchange<Space>> neighbours;
  std::unique_ptr<RowSwap<Space>> row_swap;
  Bytes<Memory> table;                        ///< for a RowTable; empty where that would not pay
  std::optional<BandWorkspace<Space>> bands;  ///< with pivoting, in place of the four above
  std::unique_ptr<StructuredWorkspace<Space>> structured;
  Bytes<Memory> computed;  ///< for what callables give; allocated when a call first stores that

 private:
  // In PlanAllocation.hpp.
  template <class Cell, class Value>
  void allocate();
  template <class Cell, class Value>
  void allocate_sweeps(Workspace<Space>& workspace);
  template <class Cell, class Value>
  void allocate_structured(Workspace<Space>& workspace);
  template <class Value>
  void allocate_exchanges(Workspace<Space>& workspace, Index lines);

  void allocate_row_swap() {
    Workspace<Space> workspace(exec());
    auto made = std::make_unique<RowSwap<Space>>(workspace, distribution, comm, cell_bytes_);
    comm.together([&] { workspace.require_all_taken(); });
    workspace_bytes += workspace.bytes();
    row_swap = std::move(made);
  }

  std::size_t cell_bytes_;
  Bytes<Memory> row_levels_;
  Bytes<Memory> rank_levels_;
  Bytes<Kokkos::SharedHostPinnedSpace> window_requests_;
};

}  // namespace PascalTDMA::detail
