#pragma once

#include <PascalTDMA/Error.hpp>
#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/group/Mpi.hpp>
#include <PascalTDMA/detail/numbers/Scalars.hpp>
#include <PascalTDMA/detail/plan/Calls.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>
#include <PascalTDMA/detail/tuning/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

namespace PascalTDMA {
namespace detail {
struct PlanAccess;
}

/// The shape of a batch of lines, the ranks that share them, and the workspace to solve them.
/// A plan serves any View with the value type and the extents of `x`, one solve at a time.
template <class Scalar, class Exec>
class Plan {
  static_assert(Kokkos::is_execution_space_v<Exec>,
                "PascalTDMA::Plan: the first argument must be an execution space instance");
  static_assert(detail::FieldScalar<Scalar>,
                "PascalTDMA::Plan: x must hold float, double or a Kokkos::complex of either");

 public:
  using value_type = Scalar;     ///< of x
  using execution_space = Exec;  ///< on which the solves run

#ifdef PASCALTDMA_HAS_MPI
  /// The ranks of `comm` hold consecutive rows, in rank order. Collective.
  template <class Field>
  Plan(const Exec& exec, MPI_Comm comm, const Field& x, const Options& options = {})
      : Plan(detail::Tuning{}, exec, comm, x, options) {}
#endif

  /// Whole lines on one rank. Makes no MPI call.
  template <class Field>
    requires Kokkos::is_view_v<Field>
  Plan(const Exec& exec, const Field& x, const Options& options = {})
      : Plan(detail::Tuning{}, exec, std::nullopt, x, options) {}

  /// The options in force: the axis counted from 0, and what each `automatic` chose.
  const Options& options() const { return state("options").distribution.options; }

  /// `host`, `device` or `nccl`.
  Transport transport() const { return options().transport; }

  /// The exchange that the latest solve took. It differs from options().exchange only where that is
  /// `neighbour` and the coupling did not decay.
  Exchange last_exchange() const { return state("last_exchange").exchanges.last; }

  /// All memory that the plan holds on this rank, pinned host memory included.
  std::size_t workspace_bytes() const { return state("workspace_bytes").workspace_bytes; }

 private:
  friend detail::PlanAccess;
  using State = detail::PlanState;

  template <class Field>
  Plan(const detail::Tuning& tuning, const Exec& exec, const detail::Ranks& comm, const Field& x,
       const Options& options) {
    static_assert(Field::rank() >= 1 && Field::rank() <= detail::max_rank,
                  "PascalTDMA::Plan: x must have rank 1 to 4");
    static_assert(std::same_as<typename Field::non_const_value_type, Scalar>,
                  "PascalTDMA::Plan: x must hold the plan's scalar type");
    try {
      state_ = std::make_unique<State>(detail::Backend::of<Scalar>(exec), comm,
                                       detail::layout_of(x), options, tuning);
    } catch (const Error& error) {
      detail::fail("Plan: ", error.what());
    }
  }

  State& state(std::string_view caller) const {
    if (!state_) detail::fail(caller, ": the plan has been moved from");
    return *state_;
  }

  std::unique_ptr<State> state_;
};

/// Deduces the types from `exec` and `x`.
template <class Exec, class Field>
Plan(const Exec&, detail::MpiComm, const Field&, const Options& = {})
    -> Plan<typename Field::non_const_value_type, Exec>;

/// The same on one rank.
template <class Exec, class Field>
Plan(const Exec&, const Field&, const Options& = {})
    -> Plan<typename Field::non_const_value_type, Exec>;

namespace detail {

struct PlanAccess {
  template <class Scalar, class Exec>
  static PlanState& state(const Plan<Scalar, Exec>& plan, std::string_view caller) {
    return plan.state(caller);
  }

  /// Runs work(state), and puts the caller's name before its Errors.
  template <class Scalar, class Exec, class Work>
  static decltype(auto) call(const Plan<Scalar, Exec>& plan, std::string_view caller,
                             const Work& work) {
    PlanState& known = state(plan, caller);  // NOLINT(misc-const-correctness): some work changes it
    try {
      return work(known);
    } catch (const Error& error) {
      fail(caller, ": ", error.what());
    }
  }

  /// A plan with other constants than users get.
  template <class Exec, class Field>
  static auto tuned(const Tuning& tuning, const Exec& exec, const Ranks& comm, const Field& x,
                    const Options& options = {}) {
    return Plan<typename Field::non_const_value_type, Exec>(tuning, exec, comm, x, options);
  }
};

}  // namespace detail
}  // namespace PascalTDMA
