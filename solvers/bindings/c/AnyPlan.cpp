#include "AnyPlan.hpp"

#include "ArrayArguments.hpp"
#include "Runtime.hpp"
#include "StructuredArrays.hpp"

#include <PascalTDMA/detail/input/Slabs.hpp>
#include <PascalTDMA/detail/structured/StructuredSolver.hpp>

#include <algorithm>
#include <functional>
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
              Transport{PASCAL_TDMA_TRANSPORT_DEVICE} == Transport::device &&
              Transport{PASCAL_TDMA_TRANSPORT_NCCL} == Transport::nccl);
static_assert(Structure{PASCAL_TDMA_STRUCTURE_PENTADIAGONAL} == Structure::pentadiagonal &&
              Structure{PASCAL_TDMA_STRUCTURE_BLOCK} == Structure::block);

Options read_options(int axis, const pascal_tdma_options& given) {
  return {axis,
          given.cyclic != 0,
          Pivoting{given.pivoting},
          Precision{given.precision},
          Exchange{given.exchange},
          Transport{given.transport},
          Structure{static_cast<int>(std::clamp<Index>(given.structure, -1, 3))}};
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

template <class Scalar, class ReadMatrix>
StructuredCall<Scalar> AnyPlan::read_structured_solve(Structure structure, const GivenFields& given,
                                                      const ReadMatrix& read) {
  return or_refuse(*plan_, [&] {
    require_one_thread();
    // NOLINTNEXTLINE(misc-const-correctness): `read` changes it, unless the matrix is factored
    CReader<Scalar> reader = read_structured_fields<Scalar>(*plan_, structure, given);
    read(reader);
    return reserve_slabs(*plan_, reader.call);
  });
}

template <class Scalar>
double AnyPlan::structured_residual_of(const GivenMatrix& matrix, const pascal_tdma_array* rhs,
                                       const pascal_tdma_array* x) {
  const auto [call, solution] = plan_->comm.together_value([&] {
    auto reader = CReader<Scalar>::by_number(*plan_, matrix.structure);
    const Operand<Scalar> cells = reader.field("x", input_of<Scalar>("x", require_given("x", x)));
    read_matrix(reader, matrix);
    reader.rhs(input_of<Scalar>("rhs", require_given("rhs", rhs)));
    return std::tuple{reserve_slabs(*plan_, reader.call), cells};
  });
  return structured_residual(*plan_, call, solution);
}

void AnyPlan::solve(const GivenMatrix& matrix, const GivenFields& given) {
  collective([&]<class Scalar>() {
    if (matrix.structure != Structure::tridiagonal) {
      const auto read = [&](CReader<Scalar>& reader) { read_matrix(reader, matrix); };
      return solve_structured(*plan_, read_structured_solve<Scalar>(matrix.structure, given, read));
    }
    const auto read = read_solve<Scalar>(
        given, [&](const ArgumentReader& reader) { return read_matrix<Scalar>(reader, matrix); });
    std::visit(
        [&](const auto& A) { solve_with_matrix(*plan_, A, std::get<1>(read), std::get<2>(read)); },
        std::get<0>(read));
  });
}

void AnyPlan::solve(const AnyFactors* factors, const GivenFields& given) {
  collective([&]<class Scalar>() {
    if (plan_->distribution.is_structured()) {
      const auto fields = read_structured_solve<Scalar>(
          plan_->distribution.options.structure, given, [&](const CReader<Scalar>& /*reader*/) {
            require_own(require_given("factors", factors));
          });
      return solve_structured(*plan_, factors->state, fields);
    }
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
    const auto find_factors = [&] {
      require_one_thread();
      factors = &place();
      if (factors->type != PASCAL_TDMA_NONE) require_own(*factors);
    };
    if (matrix.structure != Structure::tridiagonal) {
      const auto call = plan_->comm.together_value([&] {
        find_factors();
        CReader<Scalar> reader(*plan_, ArgumentReader(plan_->distribution, matrix.structure));
        read_matrix(reader, matrix);
        return reader.call;
      });
      *factors = {type_, factor_structured(*plan_, call, factors->state)};
      return;
    }
    const auto rows = plan_->comm.together_value([&] {
      find_factors();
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
    plan_->comm.together([&] {
      require_one_thread();
      require_given("residual", result);
    });
    if (matrix.structure != Structure::tridiagonal) {
      *result = structured_residual_of<Scalar>(matrix, rhs, x);
      return;
    }
    const auto given = plan_->comm.together_value([&] {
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
