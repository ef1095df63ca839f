#pragma once

#include <PascalTDMA/detail/AlltoallvExchange.hpp>
#include <PascalTDMA/detail/Communicator.hpp>
#include <PascalTDMA/detail/Distribution.hpp>
#include <PascalTDMA/detail/FaultLog.hpp>
#include <PascalTDMA/detail/Levels.hpp>
#include <PascalTDMA/detail/RowSystem.hpp>
#include <PascalTDMA/detail/Spaces.hpp>
#include <PascalTDMA/detail/Tuning.hpp>
#include <PascalTDMA/detail/factored/ReplayKernels.hpp>
#include <PascalTDMA/detail/team/TeamKernels.hpp>
#include <PascalTDMA/detail/tile/TileKernels.hpp>

#include <algorithm>
#include <cstddef>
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
        distribution(agree_on({field, scalar_name<Scalar>(), runs_on_host<Exec>, options}, comm)),
        tuning(constants) {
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
    work(TeamKernels<Exec>{exec, tuning});
  }

  /// Storage for the levels of this rank's rows, and for those of the reduced systems it owns.
  Arena row_levels() const { return Arena(row_levels_.data()); }
  Arena rank_levels() const { return Arena(rank_levels_.data()); }

  std::size_t workspace_bytes() const {
    return row_levels_.size() + rank_levels_.size() + tile_scratch_.size() + faults.bytes() +
           (exchange ? exchange->bytes() : 0);
  }

  Exec exec;
  Communicator comm;
  Distribution distribution;
  Tuning tuning;
  FaultLog<Exec> faults;
  std::optional<AlltoallvExchange<Exec>> exchange;  ///< none on one rank

 private:
  void allocate() {
    const Index lines = distribution.shape.lines();
    const Index rows = distribution.shape.rows();
    distribution.exchanges = comm.size() > 1 || (comm.uses_mpi() && tuning.force_exchange);
    if (distribution.exchanges) {
      constexpr std::size_t request_bytes = sizeof(PackedSegment<Scalar, Scalar>);
      exchange.emplace(exec, comm,
                       Routes(comm.rank(), distribution.rows_by_rank, lines, request_bytes),
                       distribution.options.transport, request_bytes, sizeof(Ends<Scalar>));
    }
    faults = FaultLog<Exec>(exec, lines);
    if constexpr (!runs_on_host<Exec>) reserve_team_scratch(exec);

    // A plan serves every layout, with or without factors. A complex field takes a real matrix too.
    Index row_bytes = 0;
    Index rank_bytes = 0;
    const auto make_room = [&]<class System>(const auto& family) {
      const auto kernels = kernels_for<System>(family);
      for (const bool rows_are_fastest : {false, true}) {
        row_bytes = std::max(
            row_bytes, level_bytes<System>(kernels, lines, rows, rows_are_fastest, !exchange));
      }
      if (!exchange) return;
      const Routes& routes = exchange->routes();
      rank_bytes = std::max(
          rank_bytes, level_bytes<typename System::Reduced>(kernels, routes.owned_lines().count,
                                                            routes.holders(), false, true));
    };
    with_kernels([&](const auto& family) {
      make_room.template operator()<StoredSystem<Scalar, Scalar>>(family);
      make_room.template operator()<StoredSystem<RealOf<Scalar>, Scalar>>(family);
      make_room.template operator()<FactoredRows<Scalar, Scalar>>(family);
    });
    row_levels_ = allocate_bytes<Memory>(exec, "PascalTDMA::row levels", row_bytes);
    rank_levels_ = allocate_bytes<Memory>(exec, "PascalTDMA::rank levels", rank_bytes);

    if (!uses_teams() && lines > 0 && rows > 0) {
      const Index replayed_rows = choose_binary_chunking(rows, factored_run<Scalar>, tuning).rows;
      tile_scratch_ = allocate_bytes<Memory>(
          exec, "PascalTDMA::tile scratch",
          std::max(
              total_tile_scratch_bytes(lines, rows, sizeof(Scalar), exec.concurrency(), tuning),
              tile_scratch_bytes(narrowest_tile, replayed_rows, replay_cell_bytes<Scalar>)));
    }
  }

  Bytes<Memory> row_levels_;
  Bytes<Memory> rank_levels_;
  Bytes<Memory> tile_scratch_;
};

}  // namespace PascalTDMA::detail
