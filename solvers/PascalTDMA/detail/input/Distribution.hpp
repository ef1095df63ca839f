#pragma once

#include <pascal_tdma_config.h>
#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/array/Shape.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/tuning/Tuning.hpp>

#include <string_view>
#include <vector>

namespace PascalTDMA::detail {

inline constexpr int most_components = 64;

/// CMake's PascalTDMA_STRUCTURES.
constexpr bool is_structure_built(Structure structure) {
  const std::string_view word = structure == Structure::block ? "block" : "pentadiagonal";
  return structure == Structure::tridiagonal ||
         std::string_view(PASCALTDMA_DETAIL_STRUCTURES).find(word) != std::string_view::npos;
}

/// What a plan is made from, free of template parameters.
struct PlanRequest {
  ArrayLayout field;
  std::string_view scalar_name;
  bool in_host_memory;
  bool on_teams;
  bool has_queue;
  Options options;
  Tuning tuning;
};

/// A request that all ranks agree on, and this rank's place in it.
struct Distribution {
  Shape shape;
  Shape field;             ///< the same with the index of the components, if there are blocks
  Options options;         ///< with the axis and every `automatic` resolved
  PerDimension strides{};  ///< of the field that the plan was made from: the likeliest layout
  std::vector<Index> rows_by_rank;
  int rank = 0;
  bool exchanges = false;
  Exchange route = Exchange::alltoallv;  ///< or `tree`: the exchange that needs no decay
  Index groups = 1;                      ///< of lines, which take that route one after another

  Index first_row = 0;  ///< of this rank, in a whole line
  Index all_rows = 0;

  /// Only the host could choose between the neighbours and the route, so a queue takes the latter.
  bool tries_neighbours() const {
    return exchanges && !is_queued() && options.exchange == Exchange::neighbour;
  }
  bool is_queued() const { return exchanges && options.transport == Transport::nccl; }
  bool is_structured() const { return options.structure != Structure::tridiagonal; }
  bool has_blocks() const { return options.structure == Structure::block; }
  int components() const { return has_blocks() ? static_cast<int>(field.extent(shape.rank())) : 1; }
};

/// Collective. Throws on every rank if any rank's request is wrong, or if two differ.
Distribution agree_on(const PlanRequest& request, const Communicator& comm);

/// Throws unless the plan solves such a matrix.
void require_structure(const Distribution& plan, Structure matrix);

/// Throws unless factors that were made under one Distribution hold under another.
void require_same_lines(const Distribution& factored, const Distribution& plan);

}  // namespace PascalTDMA::detail
