#pragma once

#include <PascalTDMA/detail/Communicator.hpp>
#include <PascalTDMA/detail/Distribution.hpp>
#include <PascalTDMA/detail/FaultLog.hpp>
#include <PascalTDMA/detail/Levels.hpp>
#include <PascalTDMA/detail/NeighbourExchange.hpp>
#include <PascalTDMA/detail/RoutedExchange.hpp>
#include <PascalTDMA/detail/Tuning.hpp>
#include <PascalTDMA/detail/Workspace.hpp>
#include <PascalTDMA/detail/WorkspaceSizes.hpp>
#include <PascalTDMA/detail/ranks/Decay.hpp>
#include <PascalTDMA/detail/ranks/Edges.hpp>
#include <PascalTDMA/detail/team/TeamKernels.hpp>
#include <PascalTDMA/detail/tile/TileKernels.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace PascalTDMA::detail {

template <FieldScalar Scalar>
constexpr std::string_view scalar_name() {
  constexpr bool single = std::same_as<RealOf<Scalar>, float>;
  if (Complex<Scalar>) return single ? "complex<float>" : "complex<double>";
  return single ? "float" : "double";
}

/// Everything that a Plan owns. It stays at one address, so its parts may refer to each other.
template <class Scalar, class Exec>
class PlanState {
  using Memory = typename Exec::memory_space;

 public:
  PlanState(const Exec& space, std::optional<MPI_Comm> ranks, const ArrayLayout& field,
            const Options& options, const Tuning& constants)
      : exec(space),
        comm(ranks ? Communicator(*ranks) : Communicator()),
        distribution(agree_on(
            {field, scalar_name<Scalar>(), runs_on_host<Exec>, options, constants.force_exchange},
            comm)),
        tuning(constants),
        last_exchange(distribution.options.exchange) {
    comm.together([&] { allocate(); });
  }

  bool uses_teams() const { return !runs_on_host<Exec> || tuning.emulate_teams; }

  /// Calls work(kernels) with this plan's kernel family.
  template <class Work>
  void with_kernels(const Work& work) const {
    if constexpr (runs_on_host<Exec>) {
      if (!tuning.emulate_teams) {
        work(TileKernels<Exec>{exec, tuning, {tile_scratch_.data(), tile_scratch_.size()}});
        return;
      }
    }
    work(TeamKernels<Exec>{exec,
                           tuning,
                           {reinterpret_cast<std::uint32_t*>(mail_counters_.data()), mail_.data(),
                            distribution.shape.lines()}});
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

  DecayGauge decay_gauge() const {
    return DecayGauge(reinterpret_cast<std::uint32_t*>(decay_marks_.data()));
  }

  TableStyle table_style(int coef_bytes) const {
    return {factored_run<Scalar>, coef_bytes, uses_teams()};
  }

  /// Room for the factors of one matrix; across ranks also for its Segment and each line's d.
  struct SharedMatrix {
    TableLayout layout;
    Bytes<Memory> words, root, sides;
  };

  Exec exec;
  Communicator comm;
  Distribution distribution;
  Tuning tuning;
  Exchange last_exchange;
  std::size_t workspace_bytes = 0;
  FaultLog<Exec> faults;
  std::optional<RoutedExchange<Exec>> exchange;  ///< none on one rank
  std::optional<NeighbourExchange<Exec>> neighbours;
  std::optional<SharedMatrix> shared;  ///< none where factoring would not pay

 private:
  void allocate() {
    Workspace<Exec> workspace(exec);
    const Index lines = distribution.shape.lines();
    if (distribution.exchanges) allocate_exchanges(workspace, lines);
    faults = FaultLog<Exec>(workspace, lines);
    with_kernels([&](const auto& family) {
      const WorkspaceSizes<Scalar> sizes(family, distribution,
                                         exchange ? exchange->route() : Route());
      row_levels_ = workspace.take("row levels", sizes.row_levels);
      rank_levels_ = workspace.take("rank levels", sizes.rank_levels);
      tile_scratch_ = workspace.take("tile scratch", sizes.tile_scratch);
      mail_ = workspace.take("mailboxes", sizes.mail);
      mail_counters_ =
          workspace.take_zeros("mail counters", sizes.mail > 0 ? lines * sizeof(std::uint32_t) : 0);
    });
    const Index least_cells =
        runs_on_host<Exec> ? tuning.shared_cells_on_host : tuning.shared_cells;
    if (lines >= tuning.shared_lines && lines * distribution.shape.rows() >= least_cells) {
      allocate_shared(workspace, lines);
    }
    workspace.require_all_taken();
    workspace_bytes = workspace.bytes();
    if (neighbours) decay_gauge().clear();
    if constexpr (!runs_on_host<Exec>) reserve_team_scratch(exec);
  }

  void allocate_exchanges(Workspace<Exec>& workspace, Index lines) {
    constexpr std::size_t request_bytes = sizeof(PackedSegment<Scalar, Scalar>);
    require_countable(lines, comm.size(), request_bytes);
    const std::vector<Index>& rows = distribution.rows_by_rank;
    const auto route = distribution.route == Exchange::tree ? tree_route : alltoallv_route;
    exchange.emplace(workspace, comm, route(comm.rank(), rows, lines),
                     distribution.options.transport, request_bytes, sizeof(Ends<Scalar>));
    if (!distribution.tries_neighbours() || rows[comm.rank()] == 0) return;
    neighbours.emplace(workspace, neighbours_of(comm.rank(), rows, distribution.options.cyclic),
                       lines, 2 * lines * sizeof(Edge<Scalar, Scalar>), lines * request_bytes);
    decay_marks_ = workspace.template take<Kokkos::SharedHostPinnedSpace>(
        "decay marks", DecayGauge::words * sizeof(std::uint32_t));
  }

  void allocate_shared(Workspace<Exec>& workspace, Index lines) {
    const TableLayout layout =
        FactorLayout(distribution, {}, {}, table_style(sizeof(Scalar)), 0).rows.layout;
    const Index segments = distribution.exchanges ? 1 : 0;
    shared = SharedMatrix{
        layout, workspace.take("shared factors", layout.words() * sizeof(Scalar)),
        workspace.take("shared segment", segments * sizeof(PackedSegment<Scalar, Scalar>)),
        workspace.take("shared sides", segments * lines * sizeof(SegmentRhs<Scalar>))};
  }

  Bytes<Memory> row_levels_;
  Bytes<Memory> rank_levels_;
  Bytes<Memory> tile_scratch_;
  Bytes<Memory> mail_;
  Bytes<Memory> mail_counters_;
  Bytes<Kokkos::SharedHostPinnedSpace> decay_marks_;
};

}  // namespace PascalTDMA::detail
