#include "AnyPlan.hpp"

#include "ArrayArguments.hpp"
#include "Runtime.hpp"

#include <tuple>
#include <utility>
#include <variant>

namespace PascalTDMA::detail {
namespace {

static_assert(PASCAL_TDMA_MAX_RANK == max_rank);
static_assert(Pivoting{PASCAL_TDMA_PIVOTING_PARTIAL} == Pivoting::partial);
static_assert(Precision{PASCAL_TDMA_PRECISION_EXTENDED} == Precision::extended);
static_assert(Exchange{PASCAL_TDMA_EXCHANGE_AUTOMATIC} == Exchange::automatic &&
              Exchange{PASCAL_TDMA_EXCHANGE_TREE} == Exchange::tree &&
              Exchange{PASCAL_TDMA_EXCHANGE_NEIGHBOUR} == Exchange::neighbour);
static_assert(Transport{PASCAL_TDMA_TRANSPORT_HOST} == Transport::host &&
              Transport{PASCAL_TDMA_TRANSPORT_DEVICE} == Transport::device);

Options read_options(int axis, const pascal_tdma_options& given) {
  return {axis,
          given.cyclic != 0,
          Pivoting{given.pivoting},
          Precision{given.precision},
          Exchange{given.exchange},
          Transport{given.transport}};
}

/// Calls work<Scalar>().
template <class Work>
void with_scalar(int type, const Work& work) {
  if (type == PASCAL_TDMA_FLOAT) return work.template operator()<float>();
  if (type == PASCAL_TDMA_DOUBLE) return work.template operator()<double>();
  if (type == PASCAL_TDMA_COMPLEX_FLOAT) return work.template operator()<Kokkos::complex<float>>();
  work.template operator()<Kokkos::complex<double>>();
}

}  // namespace

AnyPlan::AnyPlan(const Ranks& ranks, const pascal_tdma_array* x, int axis,
                 const pascal_tdma_options& options, const Precondition& precondition) {
  void* const stream = options.stream;
  ArrayLayout layout;
  const Communicator comm(ranks);
  comm.together([&] {
    require_one_thread();
    precondition();
    layout = model_layout(require_given("x", x));
    require_stream_support(stream);
  });
  on_device_together(comm, start_kokkos);
  type_ = x->type;
  with_scalar(type_, [&]<class Scalar>() {
    plan_ = std::make_unique<DefaultPlan>(std::type_identity<Scalar>(), space_on(stream), ranks,
                                          layout, read_options(axis, options), Tuning());
  });
}

template <class Work>
void AnyPlan::collective(const Work& work) {
  plan_->comm.or_abort([&] { with_scalar(type_, work); });
}

template <class Scalar, class ReadMatrix>
auto AnyPlan::read_solve(const GivenFields& given, const ReadMatrix& read) {
  return or_refuse(*plan_, [&] {
    require_one_thread();
    const auto cells = input_of<Scalar>("x", require_given("x", given.x));
    ArgumentReader reader(plan_->distribution, cells.layout);
    const auto fields = read_fields<Scalar>(reader, given, cells);
    return std::tuple(read(reader), reader.traversal(), fields);
  });
}

void AnyPlan::solve(const GivenMatrix& matrix, const GivenFields& given) {
  collective([&]<class Scalar>() {
    const auto read = read_solve<Scalar>(
        given, [&](const ArgumentReader& reader) { return read_matrix<Scalar>(reader, matrix); });
    std::visit(
        [&](const auto& A) { solve_with_matrix(*plan_, A, std::get<1>(read), std::get<2>(read)); },
        std::get<0>(read));
  });
}

void AnyPlan::solve(const AnyFactors* factors, const GivenFields& given) {
  collective([&]<class Scalar>() {
    const auto [state, traversal, fields] =
        read_solve<Scalar>(given, [&](const ArgumentReader& /*reader*/) {
          require_own(require_given("factors", factors));
          return &factors->state;
        });
    solve_with_factors(*plan_, *state, traversal, fields);
  });
}

void AnyPlan::factor(const GivenMatrix& matrix, const std::function<AnyFactors&()>& place) {
  collective([&]<class Scalar>() {
    AnyFactors* factors = nullptr;
    const auto rows = plan_->comm.together_value([&] {
      require_one_thread();
      factors = &place();
      if (factors->type != PASCAL_TDMA_NONE) require_own(*factors);
      return read_matrix<Scalar>(ArgumentReader(plan_->distribution), matrix);
    });
    const auto fill = [&](const auto& A) { return factored<Scalar>(*plan_, A, factors->state); };
    *factors = {type_, std::visit(fill, rows)};
  });
}

Status AnyPlan::check() {
  return plan_->comm.or_abort(
      [&] { return plan_->faults.take(plan_->exec(), plan_->distribution, plan_->comm); });
}

void AnyPlan::residual(const GivenMatrix& matrix, const pascal_tdma_array* rhs,
                       const pascal_tdma_array* x, double* result) {
  collective([&]<class Scalar>() {
    const auto given = plan_->comm.together_value([&] {
      require_one_thread();
      require_given("residual", result);
      const auto cells = input_of<Scalar>("x", require_given("x", x));
      const ArgumentReader reader(plan_->distribution, cells.layout);
      return std::tuple{read_matrix<Scalar>(reader, matrix),
                        UniformArray<DefaultSpace, Scalar>(
                            reader.rhs(input_of<Scalar>("rhs", require_given("rhs", rhs)))),
                        reader.field("x", cells), reader.traversal()};
    });
    const auto measure = [&](const auto& A) {
      return worst_residual(*plan_, A, std::get<1>(given), std::get<2>(given), std::get<3>(given));
    };
    *result = std::visit(measure, std::get<0>(given));
  });
}

void AnyPlan::condition(const GivenMatrix& matrix, double* estimate, std::int64_t* line) {
  collective([&]<class Scalar>() {
    const auto rows = plan_->comm.together_value([&] {
      require_one_thread();
      require_given("estimate", estimate);
      return read_matrix<Scalar>(ArgumentReader(plan_->distribution), matrix);
    });
    const Condition worst =
        std::visit([&](const auto& A) { return worst_condition<Scalar>(*plan_, A); }, rows);
    *estimate = worst.estimate;
    if (line != nullptr) *line = worst.line;
  });
}

void AnyPlan::require_own(const AnyFactors& factors) const {
  if (factors.type != type_) {
    fail("the factors are of another plan: they are for fields of ", type_name(factors.type),
         " but this plan is for ", type_name(type_));
  }
  require_same_lines(factors.state.distribution, plan_->distribution);
}

}  // namespace PascalTDMA::detail
