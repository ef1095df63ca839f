#pragma once

// Small helpers for tests that call the public interface directly.

#include <PascalTDMA/detail/channel/TransportChoice.hpp>

#include "Batch.hpp"
#include "World.hpp"

#include <PascalTDMA.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <concepts>
#include <limits>
#include <string>

namespace test {

namespace tdma = PascalTDMA;
using Catch::Matchers::ContainsSubstring;
using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double**>;

/// A field with cell (line, row) = value(line, row).
template <class View = Field, class Function>
View field_of(Index lines, Index rows, const Function& value) {
  const View field("field", lines, rows);
  const auto host = Kokkos::create_mirror_view(field);
  for (Index line = 0; line < lines; ++line) {
    for (Index row = 0; row < rows; ++row) host(line, row) = value(line, row);
  }
  Kokkos::deep_copy(field, host);
  return field;
}

inline Field filled(Index lines, Index rows, double value) {
  return field_of(lines, rows, [=](Index, Index) { return value; });
}

/// The largest difference from expected(line, row); the largest double for NaN.
template <class View, std::invocable<Index, Index> Function>
double distance(const View& field, const Function& expected) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
  double largest = 0;
  for (Index line = 0; line < static_cast<Index>(host.extent(0)); ++line) {
    for (Index row = 0; row < static_cast<Index>(host.extent(1)); ++row) {
      const double error = Kokkos::abs(host(line, row) - expected(line, row));
      largest = std::max(
          largest, tdma::detail::is_finite(error) ? error : std::numeric_limits<double>::max());
    }
  }
  return largest;
}

inline double distance(const Field& field, double expected) {
  return distance(field, [=](Index, Index) { return expected; });
}

/// The message of the Error that `work` throws, or "no error".
template <class Work>
std::string error_of(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const tdma::Error& error) {
    return error.what();
  }
  return "no error";
}

/// What `check` says of a solve on which the ranks disagree. It also throws that, unless it is
/// queued.
template <class Plan, class Work>
std::string disagreement_of(const Plan& plan, const Work& solve) {
  const std::string thrown = error_of(solve);
  std::string message = tdma::check(plan).message();
  if (plan.transport() != tdma::Transport::nccl) CHECK_THAT(message, ContainsSubstring(thrown));
  return message;
}

/// The same of a solve that the last rank refuses. All throw that, or in a queue only this one.
template <class Plan, class Work>
std::string refusal_of(const Plan& plan, const Work& solve) {
  const std::string thrown = error_of(solve);
  std::string message = tdma::check(plan).message();
  if (is_last_rank() || !tdma::detail::PlanAccess::state(plan, "test").agreement.is_queued)
    CHECK_THAT(message, ContainsSubstring(thrown));
  return message;
}

/// Whether plans take nccl by default.
inline bool is_queued() {
  return tdma::detail::transport_named_by_environment() == tdma::Transport::nccl;
}

/// How messages name the last rank.
inline std::string last_rank_text() {
  return tdma::detail::join("(rank ", rank_count() - 1, " of ", rank_count(), ")");
}

}  // namespace test
