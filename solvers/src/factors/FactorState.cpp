#include <PascalTDMA/detail/factors/FactorState.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <random>
#include <sstream>
#include <tuple>

namespace PascalTDMA::detail {
namespace {

std::string describe_lines(const Distribution& distribution) {
  const Shape& shape = distribution.field;
  std::ostringstream text;
  text << (distribution.options.cyclic ? "cyclic" : "open");
  if (distribution.options.structure != Structure::tridiagonal)
    text << ' ' << name(distribution.options.structure);
  if (distribution.options.structure == Structure::banded)
    text << " (" << distribution.options.diagonals << " diagonals)";
  text << " lines along axis " << shape.axis() << " of ";
  for (int dimension = 0; dimension < shape.rank(); ++dimension)
    text << (dimension > 0 ? " x " : "") << shape.extent(dimension);
  if (distribution.options.components_first) text << " with the components first";

  if (distribution.options.precision != Precision::native) text << " in extended precision";
  if (!distribution.exchanges) return text.str();
  text << " from row " << distribution.first_row << " of " << distribution.all_rows << " on "
       << distribution.rows_by_rank.size() << " ranks, with the "
       << name(distribution.options.exchange) << " exchange";
  return text.str();
}

}  // namespace

KeptCouplings::KeptCouplings(Arena& arena, const Round& round, const MatrixForm& form,
                             const Shape& shape, const SystemType& type) {
  if (round.owned_records() == 0) return;
  const Shape distinct = form.distinct_lines(shape);
  const Index matrices = std::min(distinct.lines(), round.owned.count);
  LineMap to_matrix{.inner_stride = 1};
  if (matrices < round.owned.count) {
    to_matrix = by_number(shape).map(form.where_varying(distinct.line_number_strides()));
    first_line = round.owned.first;
  }
  couplings = {arena.take(matrices * round.holders() * type.couplings()),
               to_matrix.times(type.couplings()), matrices * type.couplings()};
}

void FactorState::make_room(const std::shared_ptr<const Instance>& instance, std::size_t bytes) {
  if (!order || storage.bytes != bytes) {
    Workspace workspace(*instance);
    storage = workspace.take("factors", bytes);
    workspace.require_all_taken();
    order = std::make_shared<InstanceOrder>();
  }
  order->before_write(instance);
}

Index new_factor_identity(const Communicator& comm) {
  // A count would repeat on communicators that share only some ranks.
  thread_local std::mt19937_64 random(std::random_device{}());
  return comm.minimum(1 + static_cast<Index>(random() >> 4U));
}

void require_factors_for(const FactorState* factors, const Distribution& plan) {
  if (factors == nullptr) fail("the factors are empty or have been moved from");
  const Distribution& factored = factors->distribution;
  if (factored.scalar != plan.scalar) {
    fail("the factors are of another plan: they are for fields of ", factored.scalar.name(),
         " but this plan is for ", plan.scalar.name());
  }
  const auto essentials = [](const Distribution& of) {
    return std::tie(of.field, of.options.structure, of.reach, of.options.components_first,
                    of.options.cyclic, of.options.precision, of.rows_by_rank, of.rank,
                    of.exchanges);
  };
  const bool same_exchange = !plan.exchanges || factored.options.exchange == plan.options.exchange;
  if (essentials(factored) == essentials(plan) && same_exchange) return;
  fail("the factors are of another plan: they are for ", describe_lines(factored),
       " but this plan is for ", describe_lines(plan));
}

void read_factors(ArgumentReader& reader, const FactorState* factors) {
  require_factors_for(factors, reader.distribution());
  reader.call.matrix = factors->snapshot.matrix(reader.call.traversal);
  // The owners' couplings were rounded by the kernel for the layout of the factors' own plan.
  const Distribution& own = factors->distribution;
  reader.call.is_kept_across_ranks = own.exchanges;
  if (own.exchanges)
    reader.call.rows_are_fastest = Traversal(own.shape, own.strides).rows_are_fastest();
}

}  // namespace PascalTDMA::detail
