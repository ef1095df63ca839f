#include <PascalTDMA/detail/input/Distribution.hpp>

#include <PascalTDMA/detail/channel/TransportChoice.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <algorithm>
#include <numeric>

#include <sstream>
#include <string>
#include <tuple>
#include <utility>

namespace PascalTDMA::detail {
namespace {

void require_valid(const Options& options) {
  if (name(options.pivoting) == "invalid") fail("pivoting is not a value of Pivoting");
  if (name(options.precision) == "invalid") fail("precision is not a value of Precision");
  if (name(options.exchange) == "invalid") fail("exchange is not a value of Exchange");
  if (name(options.transport) == "invalid") fail("transport is not a value of Transport");
  if (name(options.structure) == "invalid") fail("structure is not a value of Structure");
  if (!is_structure_built(options.structure)) {
    fail("this build has no kernels for the structure ", name(options.structure),
         ": add that word to CMake's PascalTDMA_STRUCTURES");
  }
}

/// The field without the index of its components.
ArrayLayout grid_of_blocks(ArrayLayout field, const Options& options) {
  if (field.rank < 2) fail("x has rank 1 but with blocks it needs one more index, the components'");
  const Index components = std::exchange(field.extents[--field.rank], 1);
  if (components < 1 || components > most_components) {
    fail("x.extent(", field.rank, "), which counts components, is ", components,
         " but must be from 1 to ", most_components);
  }
  if (options.axis < -field.rank || options.axis >= field.rank) {
    fail("axis is ", options.axis,
         " but the last index of x counts components, so it must be from ", -field.rank, " to ",
         field.rank - 1);
  }
  if (options.pivoting == Pivoting::partial) {
    fail("blocks need a plan without Pivoting::partial: rows are swapped inside each diagonal ",
         "block anyway, but never between blocks");
  }
  return field;
}

// One "<what> is <value>" per line, for everything that must be the same on all ranks.
std::string settings(const PlanRequest& request, const Shape& shape, const Options& options) {
  std::ostringstream text;
  text << "structure is " << name(options.structure) << "\nthe scalar type is "
       << request.scalar_name << "\nthe rank of x is " << shape.rank() << "\naxis is "
       << shape.axis();
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    if (dimension == shape.axis()) continue;
    const bool is_last = options.structure == Structure::block && dimension == shape.rank() - 1;
    text << "\nx.extent(" << dimension << "), which counts " << (is_last ? "components" : "lines")
         << ", is " << shape.extent(dimension);
  }
  text << "\ncyclic is " << std::boolalpha << options.cyclic << "\npivoting is "
       << name(options.pivoting) << "\nprecision is " << name(options.precision) << "\nexchange is "
       << name(options.exchange) << "\ntransport (Options or PASCAL_TDMA_MPI_MODE) is "
       << name(options.transport);
  return text.str();
}

void require_same(const std::string& own_settings, const std::string& first_settings) {
  std::istringstream own_lines(own_settings);
  std::istringstream first_lines(first_settings);
  std::string own;
  std::string first;
  while (std::getline(own_lines, own) && std::getline(first_lines, first)) {
    if (own != first) {
      fail("ranks disagree: ", own, " here but ", first.substr(first.rfind(' ') + 1), " on rank 0");
    }
  }
}

std::string describe(const Distribution& distribution) {
  const Shape& shape = distribution.field;
  std::ostringstream text;
  text << (distribution.options.cyclic ? "cyclic" : "open");
  if (distribution.is_structured()) text << ' ' << name(distribution.options.structure);
  text << " lines along axis " << shape.axis() << " of ";
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    text << (dimension > 0 ? " x " : "") << shape.extent(dimension);
  }
  if (distribution.options.pivoting != Pivoting::none) text << " with pivoting";
  if (distribution.options.precision != Precision::native) text << " in extended precision";
  if (!distribution.exchanges) return text.str();
  text << " from row " << distribution.first_row << " of " << distribution.all_rows << " on "
       << distribution.rows_by_rank.size() << " ranks, with the "
       << name(distribution.options.exchange) << " exchange";

  return text.str();
}

void require_queue(const PlanRequest& request) {
  if (request.has_queue) return;
  fail("the transport (Options or PASCAL_TDMA_MPI_MODE) is nccl but ",
       request.in_host_memory ? "this plan runs on a CPU"
                              : "this build has no NCCL (CMake's PascalTDMA_ENABLE_NCCL)",
       "; use automatic");
}

Transport choose_transport(const PlanRequest& request, Transport wish, const Communicator& comm) {
  if (wish == Transport::nccl) {
    comm.together([&] { require_queue(request); });
    return wish;
  }
  const bool is_direct = request.in_host_memory || !comm.uses_mpi();
  // One rank hands MPI no cells, whatever its transport.
  if (!is_direct && wish != Transport::automatic && comm.size() < request.tuning.fewest_ranks)
    return wish;
  const Transport own = comm.together_value([&] {
    return usable_transport(wish, is_direct ? true : mpi_takes_gpu_memory(),
                            !is_direct && has_pooled_memory);
  });
  return comm.minimum(own == Transport::device ? 1 : 0) == 1 ? Transport::device : Transport::host;
}

// Alltoallv takes a message per rank. The tree takes a kernel and a fence per doubling, which on a
// GPU cost about as much as ten messages.
Exchange choose_route(bool on_host, Exchange wish, int ranks) {
  if (wish == Exchange::alltoallv || wish == Exchange::tree) return wish;
  return ranks > (on_host ? 16 : 64) ? Exchange::tree : Exchange::alltoallv;
}

Index choose_groups(const Distribution& distribution, const Tuning& tuning) {
  const Index lines = distribution.shape.lines();
  const Index partners =
      distribution.route == Exchange::tree ? 2 : std::ssize(distribution.rows_by_rank);
  const Index groups =
      std::min({tuning.most_groups,

                lines / tuning.group_lines, lines / partners / tuning.group_lines_per_rank});
  return std::max<Index>(groups, 1);
}

// On fewer rows hardly any matrix decays.
bool may_decay(const Distribution& distribution) {
  const auto has_room = [](Index rows) { return rows == 0 || rows >= 32; };
  return distribution.exchanges && !distribution.is_queued() && !distribution.is_structured() &&
         std::ranges::all_of(distribution.rows_by_rank, has_room);
}

Distribution distribute(const PlanRequest& request, const Communicator& comm) {
  Distribution result;
  Options& options = result.options = request.options;
  comm.together([&] {
    require_kokkos();
    require_valid(options);
    result.shape = Shape(
        result.has_blocks() ? grid_of_blocks(request.field, options) : request.field, options.axis);
    result.field = Shape(request.field, result.shape.axis());
    if (comm.uses_mpi()) options.transport = requested_transport(options.transport);
  });
  const std::string own = settings(request, result.field, options);
  const std::string first = comm.broadcast(own, 0);
  comm.together([&] { require_same(own, first); });

  options.axis = result.shape.axis();
  options.transport = choose_transport(request, options.transport, comm);
  result.strides = request.field.strides;
  result.rank = comm.rank();
  result.rows_by_rank = comm.gather_from_all(result.shape.rows());
  result.exchanges = comm.uses_mpi() && comm.size() >= request.tuning.fewest_ranks;
  // Row swaps can reach along a whole line, which only Alltoallv gathers.
  if (options.pivoting == Pivoting::partial) options.exchange = Exchange::alltoallv;
  const bool on_host = comm.minimum(request.in_host_memory ? 1 : 0) == 1;
  result.route = choose_route(on_host, options.exchange, comm.size());
  // A CPU that sweeps cannot drive MPI as well. In a queue, groups gain nothing.
  if (comm.minimum(request.on_teams ? 0 : 1) == 0 && !result.is_queued())
    result.groups = choose_groups(result, request.tuning);
  if (options.exchange == Exchange::automatic) {
    options.exchange = may_decay(result) ? Exchange::neighbour : result.route;
  }

  const auto here = result.rows_by_rank.begin() + comm.rank();
  result.first_row = std::reduce(result.rows_by_rank.begin(), here);
  result.all_rows = std::reduce(here, result.rows_by_rank.end(), result.first_row);
  return result;
}

}  // namespace

Distribution agree_on(const PlanRequest& request, const Communicator& comm) {
  return comm.or_abort([&] { return distribute(request, comm); });
}

void require_structure(const Distribution& plan, Structure matrix) {
  if (plan.options.structure == matrix) return;
  fail("the plan's structure is ", name(plan.options.structure), " but the matrix's is ",
       name(matrix), ": make a plan whose Options have that structure");
}

void require_same_lines(const Distribution& factored, const Distribution& plan) {
  const auto essentials = [](const Distribution& of) {
    return std::tie(of.field, of.options.structure, of.options.cyclic, of.options.pivoting,
                    of.options.precision, of.rows_by_rank, of.rank, of.exchanges);
  };
  const bool same_exchange = !plan.exchanges || factored.options.exchange == plan.options.exchange;

  if (essentials(factored) == essentials(plan) && same_exchange) return;
  fail("the factors are of another plan: they are for ", describe(factored),
       " but this plan is for ", describe(plan));
}

}  // namespace PascalTDMA::detail
