#pragma once

#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/array/Shape.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/kernels/Tuning.hpp>

#include <string_view>
#include <vector>

namespace PascalTDMA::detail {

/// What a plan is made from, free of template parameters.
struct PlanRequest {
  ArrayLayout field;
  std::string_view scalar_name;
  bool in_host_memory;
  bool on_teams;
  Options options;
  Tuning tuning;
};

/// A request that all ranks agree on, and this rank's place in it.
struct Distribution {
  Shape shape;
  Options options;         ///< with the axis and every `automatic` resolved
  PerDimension strides{};  ///< of the field that the plan was made from: the likeliest layout
  std::vector<Index> rows_by_rank;
  int rank = 0;
  bool exchanges = false;
  Exchange route = Exchange::alltoallv;  ///< or `tree`: the exchange that needs no decay
  Index groups = 1;                      ///< of lines, which take that route one after another
  Index first_row = 0;                   ///< of this rank, in a whole line
  Index all_rows = 0;

  bool tries_neighbours() const { return exchanges && options.exchange == Exchange::neighbour; }
};

/// Collective. Throws on every rank if any rank's request is wrong, or if two differ.
Distribution agree_on(const PlanRequest& request, const Communicator& comm);

/// Throws unless factors that were made under one Distribution hold under another.
void require_same_lines(const Distribution& factored, const Distribution& plan);

}  // namespace PascalTDMA::detail
