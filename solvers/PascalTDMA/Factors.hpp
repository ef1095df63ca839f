#pragma once

#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/input/MatrixArguments.hpp>
#include <PascalTDMA/detail/plan/Precompiled.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

namespace PascalTDMA {
namespace detail {
struct FactorsAccess;
}

/// A factored snapshot of a matrix, which stands for it in `solve`. It serves every plan with the
/// shape, ranks and options of the one that it was made with.
template <class Scalar, class Exec>
class Factors {
 public:
  using value_type = Scalar;
  using execution_space = Exec;

  /// Empty, until `refactor` or an assignment fills it.
  Factors() = default;

  /// The memory that the factors hold on this rank.
  std::size_t bytes() const { return state_ ? state_->storage.size() : 0; }

 private:
  friend detail::FactorsAccess;

  std::unique_ptr<detail::FactorState<Exec>> state_;
};

namespace detail {

/// Collective. `factors` is a copy that shares the storage, so a refusal leaves the old ones alone.
template <class Scalar, class Exec, class Matrix>
FactorState<Exec> factored(PlanState<Exec>& plan, const Matrix& matrix, FactorState<Exec> factors) {
  plan.template with_arithmetic<Scalar>(
      [&]<class Value>() { dispatch_factor<Value>(plan, matrix, factors); });
  return factors;
}

struct FactorsAccess {
  /// Throws unless the factors suit the plan.
  template <class Scalar, class Exec>
  static const FactorState<Exec>& state(const Factors<Scalar, Exec>& factors,
                                        const PlanState<Exec>& plan) {
    if (!factors.state_) fail("the factors are empty or have been moved from");
    require_same_lines(factors.state_->distribution, plan.distribution);
    return *factors.state_;
  }

  /// Collective. A plan's rank is a run-time value, so this tries each Rank that A can have.
  template <int Rank = 1, class Scalar, class Exec, class Matrix>
  static void fill(PlanState<Exec>& plan, const Matrix& A, Factors<Scalar, Exec>& factors) {
    const Distribution& distribution = plan.distribution;
    if constexpr (suits_rank<Matrix, Rank>()) {
      if (distribution.shape.rank() == Rank) {
        const Traversal traversal(distribution.shape, distribution.strides);
        const MatrixReader<Scalar, Exec, Rank> reader(distribution, traversal);
        plan.comm.together([&] {
          reader.read(A);
          if (factors.state_) state(factors, plan);
        });
        factors.state_ = std::make_unique<FactorState<Exec>>(factored<Scalar>(
            plan, reader.read(A), factors.state_ ? *factors.state_ : FactorState<Exec>()));
        return;
      }
    }
    if constexpr (Rank < max_rank) {
      fill<Rank + 1>(plan, A, factors);
    } else {
      plan.comm.together([&] {
        fail("the plan is for a field of rank ", distribution.shape.rank(),
             " but the matrix has a View or a callable of another rank");
      });
    }
  }
};

template <class Scalar, class Exec, class Matrix>
void factor_as(std::string_view caller, const Plan<Scalar, Exec>& plan, const Matrix& A,
               Factors<Scalar, Exec>& factors) {
  static_assert(Unfactored<Matrix>,
                "PascalTDMA::factor: A must be a Tridiagonal, or the result of pinned");
  static_assert(suits_rank<Matrix, 1>() || suits_rank<Matrix, 2>() || suits_rank<Matrix, 3>() ||
                    suits_rank<Matrix, 4>(),
                "PascalTDMA::factor: the diagonals must be numbers, Views or callables that suit "
                "one field of rank 1 to 4");
  auto& state = PlanAccess::state(plan, caller);
  try {
    state.comm.together([&] { PlanAccess::require_usable(plan); });
    FactorsAccess::fill(state, A, factors);
  } catch (const Error& error) {
    fail(caller, ": ", error.what());
  }
}

}  // namespace detail

/// Factors A, once for all lines along the dimensions in which none of its Views varies; a callable
/// varies in all. Collective; the work is queued like that of a solve.
template <class Scalar, class Exec, class Matrix>
[[nodiscard]] Factors<Scalar, Exec> factor(const Plan<Scalar, Exec>& plan, const Matrix& A) {
  Factors<Scalar, Exec> factors;
  detail::factor_as("factor", plan, A, factors);
  return factors;
}

/// Factors A into the storage of `factors`, which is only replaced if A needs another size.
template <class Scalar, class Exec, class Matrix>
void refactor(const Plan<Scalar, Exec>& plan, const Matrix& A, Factors<Scalar, Exec>& factors) {
  detail::factor_as("refactor", plan, A, factors);
}

}  // namespace PascalTDMA
