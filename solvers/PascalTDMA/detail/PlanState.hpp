#pragma once

#include <PascalTDMA/detail/AlltoallvExchange.hpp>
#include <PascalTDMA/detail/Communicator.hpp>
#include <PascalTDMA/detail/Distribution.hpp>
#include <PascalTDMA/detail/FaultLog.hpp>
#include <PascalTDMA/detail/Levels.hpp>
#include <PascalTDMA/detail/RowSystem.hpp>
#include <PascalTDMA/detail/Spaces.hpp>
#include <PascalTDMA/detail/Tuning.hpp>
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
    if (comm.size() > 1 || (comm.uses_mpi() && tuning.force_exchange)) {
      constexpr std::size_t request_bytes = sizeof(PackedSegment<Scalar, Scalar>);
      exchange.emplace(exec, comm,
                       Routes(comm.rank(), distribution.rows_by_rank, lines, request_bytes),
                       distribution.options.transport, request_bytes, sizeof(Ends<Scalar>));
    }
    faults = FaultLog<Exec>(exec, lines);
    if constexpr (!runs_on_host<Exec>) reserve_team_scratch(exec);

    // A plan serves every layout, and a complex field takes a real matrix too.
    Index row_bytes = 0;
    Index rank_bytes = 0;
    const auto make_room = [&]<class Coef>(const auto& kernels) {
      for (const bool rows_are_fastest : {false, true}) {
        row_bytes = std::max(row_bytes, level_bytes<RowSystem<Coef, Scalar>>(
                                            kernels, lines, rows, rows_are_fastest, !exchange));
      }
      if (!exchange) return;
      const Routes& routes = exchange->routes();
      rank_bytes = std::max(
          rank_bytes, level_bytes<Interface<Coef, Scalar>>(kernels, routes.owned_lines().count,
                                                           routes.holders(), false, true));
    };
    with_kernels([&](const auto& kernels) {
      make_room.template operator()<Scalar>(kernels);
      make_room.template operator()<RealOf<Scalar>>(kernels);
    });
    row_levels_ = allocate_bytes<Memory>(exec, "PascalTDMA::row levels", row_bytes);
    rank_levels_ = allocate_bytes<Memory>(exec, "PascalTDMA::rank levels", rank_bytes);

    if (runs_on_host<Exec> && !tuning.emulate_teams && lines > 0 && rows > 0) {
      tile_scratch_ = allocate_bytes<Memory>(
          exec, "PascalTDMA::tile scratch",
          total_tile_scratch_bytes(lines, rows, sizeof(Scalar), exec.concurrency(), tuning));
    }
  }

  Bytes<Memory> row_levels_;
  Bytes<Memory> rank_levels_;
  Bytes<Memory> tile_scratch_;
};

}  // namespace PascalTDMA::detail
