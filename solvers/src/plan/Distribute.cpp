#include "plan/Distribute.hpp"

#include <PascalTDMA/detail/channel/TransportChoice.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <algorithm>
#include <numeric>
#include <sstream>

namespace PascalTDMA::detail {
namespace {

void require_valid(const Options& options) {
  if (name(options.pivoting) == "invalid") fail("pivoting is not a value of Pivoting");
  if (name(options.precision) == "invalid") fail("precision is not a value of Precision");
  if (name(options.exchange) == "invalid") fail("exchange is not a value of Exchange");
  if (name(options.transport) == "invalid") fail("transport is not a value of Transport");
  if (name(options.structure) == "invalid") fail("structure is not a value of Structure");
  if (options.components_first && options.structure != Structure::block)
    fail("components_first is set but only the structure block has components");
  const int diagonals = options.diagonals;
  if (options.structure != Structure::banded && diagonals != 0)
    fail("diagonals is ", diagonals, " but is only for the structure banded");
  if (options.structure == Structure::banded &&
      (diagonals < 3 || diagonals > 2 * most_reach + 1 || diagonals % 2 == 0))
    fail("diagonals is ", diagonals, " but with the structure banded it must be 3, 5, 7 or 9");
  const Structure kernels = diagonals > 0 ? structure_of_band(diagonals / 2) : options.structure;
  if (!is_structure_built(kernels)) {
    fail("this build has no kernels for the structure ", name(kernels),
         ": add that word to CMake's PascalTDMA_STRUCTURES");
  }
}

/// Takes the index of the components out of x.
void read_blocks(const ArrayLayout& field, Distribution& result) {
  if (field.rank < 2) fail("x has rank 1 but with blocks it needs one more index, the components'");
  const int first = result.options.components_first ? 1 : 0;
  const int rank = field.rank - 1;
  const int axis = result.options.axis;
  const int index = first == 1 ? 0 : rank;
  if (field.extents[index] < 1 || field.extents[index] > most_components) {
    fail("x.extent(", index, "), which counts components, is ", field.extents[index],
         " but must be from 1 to ", most_components);
  }
  if (axis < -rank || axis >= field.rank || axis == index) {
    fail("axis is ", axis, " but the ", first == 1 ? "first" : "last",
         " index of x counts components, so it must be from ",
         first == 1 ? join("1 to ", rank, ", or from -1 to ", -rank)
                    : join(-rank, " to ", rank - 1));
  }
  result.block = static_cast<int>(field.extents[index]);
  ArrayLayout lines{.rank = rank};
  std::copy_n(field.extents.begin() + first, rank, lines.extents.begin());
  result.shape = Shape(lines, axis < 0 ? axis : axis - first);
  result.field = Shape(field, result.shape.axis() + first);
}

/// What a rank can tell alone.
Distribution read_request(const ArrayLayout& field, ScalarType scalar, const Options& options) {
  require_valid(options);
  Distribution result;
  result.scalar = scalar;
  result.options = options;
  result.reach =
      options.structure == Structure::pentadiagonal ? 2 : std::max(options.diagonals / 2, 1);
  if (result.has_blocks()) {
    read_blocks(field, result);
  } else {
    result.field = result.shape = Shape(field, options.axis);
  }
  result.options.axis = result.field.axis();
  result.strides = result.of_lines(field.strides);
  return result;
}

// One "<what> is <value>" per line, for everything that must be the same on all ranks.
std::string settings(const Distribution& own) {
  const Options& options = own.options;
  std::ostringstream text;
  text << std::boolalpha << "structure is " << name(options.structure) << "\ndiagonals is "
       << options.diagonals << "\ncomponents_first is " << options.components_first
       << "\nthe scalar type is " << own.scalar.name() << "\nthe rank of x is " << own.field.rank()
       << "\naxis is " << options.axis;
  for (int dimension = 0; dimension < own.field.rank(); ++dimension) {
    if (dimension == options.axis) continue;
    const bool has_components = own.has_blocks() && dimension == own.component_index();
    text << "\nx.extent(" << dimension << "), which counts "
         << (has_components ? "components" : "lines") << ", is " << own.field.extent(dimension);
  }
  text << "\ncyclic is " << options.cyclic << "\npivoting is " << name(options.pivoting)
       << "\nprecision is " << name(options.precision) << "\nexchange is " << name(options.exchange)
       << "\ntransport (Options or PASCAL_TDMA_MPI_MODE) is " << name(options.transport);
  return text.str();
}

void require_same(const std::string& own_settings, const std::string& first_settings) {
  std::istringstream own_lines(own_settings);
  std::istringstream first_lines(first_settings);
  std::string own;
  std::string first;
  while (std::getline(own_lines, own) && std::getline(first_lines, first)) {
    if (own != first)
      fail("ranks disagree: ", own, " here but ", first.substr(first.rfind(' ') + 1), " on rank 0");
  }
}

void require_queue(const Backend& backend) {
  if (backend.make_queue != nullptr) return;
  fail("the transport (Options or PASCAL_TDMA_MPI_MODE) is nccl but ",
       backend.exec.is_host() ? "this plan runs on a CPU"
                              : "this build has no NCCL (CMake's PascalTDMA_ENABLE_NCCL)",
       "; use automatic");
}

Transport choose_transport(const Backend& backend, Transport wish, const Tuning& tuning,
                           const Communicator& comm) {
  if (wish == Transport::nccl) {
    comm.together([&] { require_queue(backend); });
    return wish;
  }
  const bool is_direct = backend.exec.is_host() || !comm.uses_mpi();
  // One rank hands MPI no cells, whatever its transport.
  if (!is_direct && wish != Transport::automatic && comm.size() < tuning.fewest_ranks) return wish;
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

/// A line of blocks or of a wider band counts by the size of its Segments.
Index choose_groups(const Distribution& distribution, const Tuning& tuning) {
  const Index lines = distribution.shape.lines();
  const Index size = Index{distribution.reach} * distribution.block;
  const Index partners =
      distribution.route == Exchange::tree ? 2 : std::ssize(distribution.rows_by_rank);
  return std::max<Index>(std::min({tuning.most_groups, lines, lines * size / tuning.group_lines,
                                   lines * size / partners / tuning.group_lines_per_rank}),
                         1);
}

// On fewer rows hardly any matrix decays.
bool may_decay(const Distribution& distribution) {
  const auto has_room = [](Index rows) { return rows == 0 || rows >= 32; };
  return distribution.exchanges && !distribution.is_queued() && distribution.is_tridiagonal() &&
         std::ranges::all_of(distribution.rows_by_rank, has_room);
}

}  // namespace

Distribution distribute(const Backend& backend, const ArrayLayout& field, const Options& options,
                        const Tuning& tuning, const Communicator& comm) {
  Distribution result;
  Options& own = result.options;
  comm.together([&] {
    result = read_request(field, backend.scalar, options);
    if (comm.uses_mpi()) own.transport = requested_transport(own.transport);
  });
  const std::string text = settings(result);
  const std::string first = comm.broadcast(text, 0);
  comm.together([&] { require_same(text, first); });
  const std::string_view precision = precision_name(result.scalar, result.arithmetic());
  if (!is_precision_built(precision))
    fail("this build has no kernels in ", precision,
         " precision: add that word to CMake's PascalTDMA_PRECISIONS");

  own.transport = choose_transport(backend, own.transport, tuning, comm);
  result.rank = comm.rank();
  result.rows_by_rank = comm.gather_from_all(result.shape.rows());
  result.exchanges = comm.uses_mpi() && comm.size() >= tuning.fewest_ranks;
  if (!result.sweeps()) own.exchange = Exchange::alltoallv;
  result.route =
      choose_route(comm.minimum(backend.exec.is_host() ? 1 : 0) == 1, own.exchange, comm.size());
  // A CPU that sweeps cannot drive MPI as well. In a queue, groups gain nothing.
  if (comm.minimum(backend.prepare_teams != nullptr ? 0 : 1) == 0 && !result.is_queued())
    result.groups = choose_groups(result, tuning);
  if (own.exchange == Exchange::automatic)
    own.exchange = may_decay(result) ? Exchange::neighbour : result.route;

  const auto here = result.rows_by_rank.begin() + comm.rank();
  result.first_row = std::reduce(result.rows_by_rank.begin(), here);
  result.all_rows = std::reduce(here, result.rows_by_rank.end(), result.first_row);
  return result;
}

}  // namespace PascalTDMA::detail
