#pragma once

#include <PascalTDMA/detail/channel/LineGather.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/pivoting/BandLU.hpp>
#include <PascalTDMA/detail/pivoting/BandLayout.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <optional>
#include <type_traits>

namespace PascalTDMA::detail {

/// What a plan with pivoting owns.
template <class Space>
struct BandWorkspace {
  template <class Value>
  BandWorkspace(std::type_identity<Value> /*arithmetic*/, Workspace<Space>& workspace,
                const Distribution& distribution, const Communicator& comm)
      : shape(band_shape(distribution, runs_on_host<Space>)) {
    require_band_lu();
    Index lines = distribution.shape.lines();
    if (distribution.exchanges) {
      gather.emplace(workspace, comm, distribution.rows_by_rank, lines,
                     distribution.options.transport, sizeof(Coefficients<Value>));
      lines = gather->owned().count;
    }
    matrices = workspace.take("band matrices", Bands<Value>::bytes(shape, lines));
    rhs =
        workspace.take("band right-hand sides",
                       Arena::bytes_for<Value>(Interleaved(lines, shape.rows, shape.lanes).size()));
  }

  BandShape shape;
  std::optional<LineGather<Space>> gather;  ///< none on one rank
  Bytes<typename Space::memory_space> matrices, rhs;
};

}  // namespace PascalTDMA::detail
