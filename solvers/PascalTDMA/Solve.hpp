#pragma once

#include <PascalTDMA/Factors.hpp>
#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/input/Arguments.hpp>
#include <PascalTDMA/detail/input/ReadsOutput.hpp>
#include <PascalTDMA/detail/input/Slabs.hpp>
#include <PascalTDMA/detail/plan/Precompiled.hpp>
#include <PascalTDMA/detail/plan/StoredFirst.hpp>
#include <PascalTDMA/detail/structured/StructuredArguments.hpp>

#include <concepts>
#include <tuple>

namespace PascalTDMA {
namespace detail {

template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
void solve_tridiagonal(PlanState<Exec>& state, const Matrix& A, const Rhs& rhs, const Target& x) {
  using Field = std::remove_cvref_t<decltype(field_of(x))>;
  Evaluators evaluators;
  const auto read = [&] {
    ArgumentReader reader(state.distribution, layout_of(field_of(x)));
    const auto output = read_output<Scalar>(reader, x);
    const auto with_fields = [&](const auto& matrix, const Bounds& bounds) {
      const auto given = read_rhs<Scalar, Exec, Field::rank(), AllowedRows<Matrix>>(
          reader, rhs, bounds, evaluators);
      return std::tuple(matrix, reader.traversal(), fields_of(reader.traversal(), given, output));
    };
    if constexpr (Unfactored<Matrix>) {
      const auto matrix = MatrixReader<Scalar, Exec, Field::rank()>(reader, evaluators).read(A);
      return with_fields(matrix, matrix.bounds);
    } else {
      const auto& factors = FactorsAccess::state(A, state);
      return with_fields(&factors,
                         factors.snapshot.bounds(factors.storage.data(), reader.traversal()));
    }
  };
  const auto run = [&](const auto& call) {
    const auto& [matrix, traversal, fields] = call;
    if constexpr (Unfactored<Matrix>) {
      solve_with_matrix<known_form<Matrix>>(state, matrix, traversal, fields);
    } else {
      solve_with_factors(state, *matrix, traversal, fields);
    }
  };
  if constexpr (has_callables<Matrix> || has_callables<Rhs>) {
    if (or_refuse(state, [&] { return may_read(A, field_of(x)) || may_read(rhs, field_of(x)); })) {
      return run(or_refuse(state, [&] {
        const auto [matrix, traversal, fields] = read();
        return StoredFirst(state, layout_of(field_of(x))).store(matrix, traversal, fields);
      }));
    }
  }
  run(or_refuse(state, read));
}

template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
StructuredCall<Scalar> read_structured_solve(PlanState<Exec>& state, const Matrix& A,
                                             const Rhs& rhs, const Target& x) {
  using Field = std::remove_cvref_t<decltype(field_of(x))>;
  return or_refuse(state, [&] {
    const Structure structure =
        Structured<Matrix> ? structure_of<Matrix> : state.distribution.options.structure;
    auto reader = read_structured_fields<Scalar, AllowedRows<Matrix>>(state, structure, rhs, x);
    if constexpr (Structured<Matrix>) {
      read_structured<Field::rank()>(reader, A);
    } else {
      FactorsAccess::state(A, state);
    }
    const bool reads_x = may_read(A, field_of(x)) || may_read(rhs, field_of(x));
    return reads_x ? stored_first(state, reader.call) : reserve_slabs(state, reader.call);
  });
}

}  // namespace detail

/// Solves A x = rhs on every line. `rhs` is a View, or a callable of x's indices. `x` is a View,
/// which may be `rhs` itself, or `into(...)`.
///
/// The work is queued on the plan's execution space instance. Across ranks the call is collective,
/// and blocks while it exchanges, unless the transport is nccl. Numerical failure is reported by
/// `check`.
template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Rhs& rhs, const Target& x) {
  static_assert(detail::Unfactored<Matrix> || std::same_as<Matrix, Factors<Scalar, Exec>>,
                "PascalTDMA::solve: A must be a matrix, such as a Tridiagonal, or Factors of the "
                "plan's types");
  using Field = std::remove_cvref_t<decltype(detail::field_of(x))>;
  detail::require_field_types<Scalar, Exec, Field>();

  auto& state = detail::PlanAccess::state(plan, "solve");
  state.comm.or_abort([&] {
    if constexpr (detail::Structured<Matrix>) {
      detail::solve_structured(state, detail::read_structured_solve<Scalar>(state, A, rhs, x));
    } else {
      if constexpr (!detail::Unfactored<Matrix>) {
        if (state.distribution.is_structured()) {
          const auto fields = detail::read_structured_solve<Scalar>(state, A, rhs, x);
          detail::solve_structured(state, detail::FactorsAccess::state(A, state), fields);
          return;
        }
      }
      detail::solve_tridiagonal<Scalar>(state, A, rhs, x);
    }
  });
}

/// In place: `x` holds the right-hand side before, and the solution after.
template <class Scalar, class Exec, class Matrix, class Field>
void solve(const Plan<Scalar, Exec>& plan, const Matrix& A, const Field& x) {
  solve(plan, A, x, x);
}

}  // namespace PascalTDMA
