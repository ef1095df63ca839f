#pragma once

#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/input/Arguments.hpp>
#include <PascalTDMA/detail/plan/Precompiled.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>
#include <PascalTDMA/detail/structured/StructuredArguments.hpp>
#include <PascalTDMA/detail/structured/StructuredSolver.hpp>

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
  using value_type = Scalar;     ///< of x
  using execution_space = Exec;  ///< of the plan

  /// Empty, until `refactor` or an assignment fills it.
  Factors() = default;

  /// The memory that the factors hold on this rank.
  std::size_t bytes() const { return state_ ? state_->storage.size() : 0; }

 private:
  friend detail::FactorsAccess;

  std::unique_ptr<detail::FactorsOf<Exec>> state_;
};

namespace detail {

struct FactorsAccess {
  /// Throws unless the factors suit the plan.
  template <class Scalar, class Exec>
  static const FactorsOf<Exec>& state(const Factors<Scalar, Exec>& factors,
                                      const PlanState<Exec>& plan) {
    if (!factors.state_) fail("the factors are empty or have been moved from");
    require_same_lines(factors.state_->distribution, plan.distribution);
    return *factors.state_;
  }

  template <class Scalar, class Exec, class Matrix>
  static void fill(std::string_view caller, const Plan<Scalar, Exec>& plan, const Matrix& A,
                   Factors<Scalar, Exec>& factors) {
    static_assert(Unfactored<Matrix>,
                  "PascalTDMA::factor: A must be a matrix, such as a Tridiagonal");
    static_assert(suits_some_rank<Matrix>,
                  "PascalTDMA::factor: the diagonals must be numbers, Views or callables that suit "
                  "one field of rank 1 to 4");
    PlanAccess::collective(plan, caller, [&](PlanState<Exec>& own) {
      const auto check = [&] {
        if (factors.state_) state(factors, own);
      };
      const auto old = [&] { return factors.state_ ? *factors.state_ : FactorsOf<Exec>(); };
      if constexpr (Structured<Matrix>) {
        const auto call = own.comm.together_value([&] {
          check();
          return read_structured_matrix<Scalar>(own, A);
        });
        factors.state_ = std::make_unique<FactorsOf<Exec>>(factor_structured(own, call, old()));
      } else {
        with_matrix<Scalar, Exec>(own.distribution, own.comm, A, check, [&](const auto& matrix) {
          factors.state_ = std::make_unique<FactorsOf<Exec>>(factored<Scalar>(own, matrix, old()));
        });
      }
    });
  }
};

}  // namespace detail

/// Takes a snapshot of A, and does the work on it that later solves can skip. Collective; the work
/// is queued like that of a solve.
template <class Scalar, class Exec, class Matrix>
[[nodiscard]] Factors<Scalar, Exec> factor(const Plan<Scalar, Exec>& plan, const Matrix& A) {
  Factors<Scalar, Exec> factors;
  detail::FactorsAccess::fill("factor", plan, A, factors);
  return factors;
}

/// Factors A into the storage of `factors`, which is only replaced if A needs another size.
template <class Scalar, class Exec, class Matrix>
void refactor(const Plan<Scalar, Exec>& plan, const Matrix& A, Factors<Scalar, Exec>& factors) {
  detail::FactorsAccess::fill("refactor", plan, A, factors);
}

}  // namespace PascalTDMA
