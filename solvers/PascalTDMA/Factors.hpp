#pragma once

#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/input/Arguments.hpp>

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
  std::size_t bytes() const { return state_ ? state_->storage.bytes : 0; }

 private:
  friend detail::FactorsAccess;

  std::unique_ptr<detail::FactorState> state_;
};

namespace detail {

struct FactorsAccess {
  /// Null if they are empty, or a matrix.
  template <class Matrix>
  static const FactorState* state([[maybe_unused]] const Matrix& A) {
    if constexpr (Unfactored<Matrix>) {
      return nullptr;
    } else {
      return A.state_.get();
    }
  }

  template <class Scalar, class Exec, class Matrix>
  static void fill(std::string_view caller, const Plan<Scalar, Exec>& plan, const Matrix& A,
                   Factors<Scalar, Exec>& factors) {
    static_assert(Unfactored<Matrix>,
                  "PascalTDMA::factor: A must be a matrix, such as a Tridiagonal");
    static_assert(suits_some_rank<Matrix>,
                  "PascalTDMA::factor: the diagonals must be numbers, Views or callables that suit "
                  "one field of rank 1 to 4");
    PlanAccess::call(plan, caller, [&](PlanState& own) {
      factors.state_ = std::make_unique<FactorState>(
          run_factor(own, state(factors),
                     [&](ArgumentReader& reader) { read_matrix<Scalar, Exec>(reader, A); }));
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
