#include "AnyPlan.hpp"

#include "ArrayReader.hpp"
#include "Runtime.hpp"

#include <PascalTDMA/Factors.hpp>
#include <PascalTDMA/Solve.hpp>
#include <PascalTDMA/detail/diagnostics/ResidualDriver.hpp>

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

Options read_options(int axis, const pascal_tdma_options* given) {
  if (given == nullptr) return {.axis = axis};
  return {axis,
          given->cyclic != 0,
          Pivoting{given->pivoting},
          Precision{given->precision},
          Exchange{given->exchange},
          Transport{given->transport}};
}

/// Calls work<Scalar>().
template <class Work>
void with_scalar(int type, const Work& work) {
  if (type == PASCAL_TDMA_FLOAT) return work.template operator()<float>();
  if (type == PASCAL_TDMA_DOUBLE) return work.template operator()<double>();
  if (type == PASCAL_TDMA_COMPLEX_FLOAT) return work.template operator()<Kokkos::complex<float>>();
  work.template operator()<Kokkos::complex<double>>();
}

template <class Scalar>
using AnyMatrix =
    std::conditional_t<Complex<Scalar>, std::variant<RowMatrix<RealOf<Scalar>>, RowMatrix<Scalar>>,
                       std::variant<RowMatrix<Scalar>>>;

template <class Scalar>
AnyMatrix<Scalar> read_matrix(const ArrayReader<Scalar>& reader, const pascal_tdma_matrix* given) {
  const pascal_tdma_matrix& matrix = require_given("matrix", given);
  if (is_complex_matrix(matrix, type_of<Scalar>())) return reader.template matrix<Scalar>(matrix);
  return reader.template matrix<RealOf<Scalar>>(matrix);
}

}  // namespace

AnyPlan::AnyPlan(const Ranks& ranks, const pascal_tdma_array* x, int axis,
                 const pascal_tdma_options* options, const Precondition& precondition) {
  void* const stream = options == nullptr ? nullptr : options->stream;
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

void AnyPlan::solve(const pascal_tdma_matrix* matrix, const pascal_tdma_array* rhs,
                    const pascal_tdma_array* x) {
  with_scalar(type_, [&]<class Scalar>() {
    const auto reader = or_refuse(
        *plan_, [&] { return ArrayReader<Scalar>(plan_->distribution, require_given("x", x)); });
    const auto fields = or_refuse(*plan_, [&] {
      require_one_thread();
      return reader.fields(rhs, *x);
    });
    const auto rows = or_refuse(*plan_, [&] {
      const auto checked = read_matrix(reader, matrix);
      require_apart_from_matrix(reader.x_cells(), *matrix);
      return checked;
    });
    std::visit([&](const auto& A) { solve_with_rows(*plan_, A, reader.traversal(), fields); },
               rows);
  });
}

void AnyPlan::solve(const AnyFactors* factors, const pascal_tdma_array* rhs,
                    const pascal_tdma_array* x) {
  with_scalar(type_, [&]<class Scalar>() {
    const auto reader = or_refuse(*plan_, [&] {
      require_own(require_given("factors", factors));
      return ArrayReader<Scalar>(plan_->distribution, require_given("x", x));
    });
    const auto fields = or_refuse(*plan_, [&] {
      require_one_thread();
      return reader.fields(rhs, *x);
    });
    solve_with_factors(*plan_, factors->state, reader.traversal(), fields);
  });
}

void AnyPlan::factor(const pascal_tdma_matrix* matrix, const std::function<AnyFactors&()>& place) {
  with_scalar(type_, [&]<class Scalar>() {
    AnyMatrix<Scalar> rows;
    AnyFactors* factors = nullptr;
    plan_->comm.together([&] {
      require_one_thread();
      factors = &place();
      if (factors->type != PASCAL_TDMA_NONE) require_own(*factors);
      rows = read_matrix(ArrayReader<Scalar>(plan_->distribution), matrix);
    });
    const auto fill = [&](const auto& A) { return factored<Scalar>(*plan_, A, factors->state); };
    *factors = {type_, std::visit(fill, rows)};
  });
}

Status AnyPlan::check() {
  return plan_->faults.take(plan_->exec, plan_->distribution, plan_->comm);
}

void AnyPlan::residual(const pascal_tdma_matrix* matrix, const pascal_tdma_array* rhs,
                       const pascal_tdma_array* x, double* result) {
  with_scalar(type_, [&]<class Scalar>() {
    std::function<double()> measure;
    plan_->comm.together([&] {
      require_one_thread();
      require_given("residual", result);
      const ArrayReader<Scalar> reader(plan_->distribution, require_given("x", x));
      std::visit(
          [&](const auto& A) {
            const SolvedRows rows{A, reader.field("rhs", require_given("rhs", rhs)),
                                  reader.field("x", *x), reader.traversal()};
            measure = [this, rows] { return worst_residual(*plan_, rows); };
          },
          read_matrix(reader, matrix));
    });
    *result = measure();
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
