#pragma once

#include <PascalTDMA/detail/channel/NeighbourExchange.hpp>
#include <PascalTDMA/detail/channel/RoundExchange.hpp>
#include <PascalTDMA/detail/diagnostics/FaultLog.hpp>
#include <PascalTDMA/detail/distributed/Decay.hpp>
#include <PascalTDMA/detail/factors/FactorLayout.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>
#include <PascalTDMA/detail/kernels/Tuning.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileKernels.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamKernels.hpp>
#include <PascalTDMA/detail/pivoting/BandWorkspace.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
#include <PascalTDMA/detail/runtime/Phase.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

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
  using Memory = typename Exec::memory_space;

 public:
  template <class Scalar>
  PlanState(std::type_identity<Scalar> /*of_x*/, const Exec& space, const Ranks& ranks,
            const ArrayLayout& field, const Options& options, const Tuning& constants)
      : comm(ranks),
        distribution(
            agree_on({field, scalar_name<Scalar>(), runs_on_host<Exec>, options, constants}, comm)),
        exec(space),
        tuning(constants),
        last_exchange(distribution.options.exchange) {
    comm.together(
        [&] { with_arithmetic<Scalar>([&]<class Value>() { allocate<Scalar, Value>(); }); });
  }

  PhaseScope<Exec> enter(Phase phase) const { return {exec, phase, phase_seconds}; }

  bool pivots() const { return distribution.options.pivoting == Pivoting::partial; }

  /// Calls work<Value>() with the type in which this plan computes on a field of Scalar.
  template <class Scalar, class Work>
  void with_arithmetic(const Work& work) const {
    if (distribution.options.precision == Precision::extended) {
      work.template operator()<Widened<Scalar>>();
    } else {
      work.template operator()<Scalar>();
    }
  }

  bool uses_teams() const { return !runs_on_host<Exec> || tuning.emulate_teams; }

  /// Calls work(kernels) with this plan's kernel family.
  template <class Work>
  void with_kernels(const Work& work) const {
    if constexpr (runs_on_host<Exec>) {
      if (!uses_teams()) {
        work(TileKernels<Exec>{exec, tuning, {tile_scratch_.data(), tile_scratch_.size()}});
      }
    }
    if constexpr (!runs_on_host<Exec> || can_emulate_teams) {
      if (!uses_teams()) return;
      const TeamLinks mail{reinterpret_cast<std::uint32_t*>(mail_counters_.data()), mail_.data(),
                           distribution.shape.lines()};
      work(TeamKernels<Exec>{exec, tuning, mail, std::nullopt});
    }
  }

  /// Sweeps this rank's rows. Unless they are whole lines, `records` holds a Summary or Ends for
  /// each line, by its number.
  template <class System, class Kernels>
  LevelsFor<System, Kernels> row_sweep(const Kernels& kernels, const System& system,
                                       std::byte* records) const {
    LevelsFor<System, Kernels> levels{kernels, distribution.options.cyclic,
                                      faults.alarm(system.line_number), std::nullopt};
    if (records != nullptr) {
      levels.outside = RecordsOf<typename System::Reduced>::in(records, records, system.lines, 1,
                                                               system.line_number);
    }
    return levels;
  }

  /// Storage for the levels of this rank's rows, and for those of the reduced systems it owns.
  Arena row_levels() const { return Arena(row_levels_.data()); }
  Arena rank_levels() const { return Arena(rank_levels_.data()); }

  WindowRequests window_requests() const {
    return WindowRequests(reinterpret_cast<std::uint32_t*>(decay_marks_.data()));
  }

  template <class Value>
  TableStyle table_style(int coef_bytes) const {
    return {factored_run<Value>, coef_bytes, uses_teams()};
  }

  /// Room for the factors of one matrix; across ranks also for its Segment and each line's d.
  struct SharedMatrix {
    TableLayout layout;
    Bytes<Memory> words, root, sides;
  };

  Communicator comm;
  Distribution distribution;
  Exec exec;  ///< after the checks of `agree_on`: without Kokkos, a copy could not be destroyed
  Tuning tuning;
  Exchange last_exchange;
  bool was_stopped = false;               ///< whether some rank refused the latest kind
  PhaseSeconds* phase_seconds = nullptr;  ///< set while a caller wants the phases timed
  std::size_t workspace_bytes = 0;
  FaultLog<Exec> faults;
  std::unique_ptr<RoundExchange<Exec>> exchange;  ///< none on one rank
  std::unique_ptr<NeighbourExchange<Exec>> neighbours;
  std::unique_ptr<SharedMatrix> shared;      ///< none where factoring would not pay
  std::optional<BandWorkspace<Exec>> bands;  ///< with pivoting, in place of the three above

 private:
  // In PlanAllocation.hpp.
  template <class Cell, class Value>
  void allocate();
  template <class Cell, class Value>
  void allocate_sweeps(Workspace<Exec>& workspace);
  template <class Value>
  void allocate_exchanges(Workspace<Exec>& workspace, Index lines);
  template <class Value>
  void allocate_shared(Workspace<Exec>& workspace, Index lines);

  Bytes<Memory> row_levels_;
  Bytes<Memory> rank_levels_;
  Bytes<Memory> tile_scratch_;
  Bytes<Memory> mail_;
  Bytes<Memory> mail_counters_;
  Bytes<Kokkos::SharedHostPinnedSpace> decay_marks_;
};

}  // namespace PascalTDMA::detail
