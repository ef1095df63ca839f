#pragma once

// Solves of one whole line, called inside the user's own kernel. They need no Plan.
//
// x and rhs are Views of rank 1, and x may be `into(...)`. A diagonal is a number, a View of rank 1
// or a callable of the row. `shifted` takes a number, and `pinned` a bool. The result is false if
// `check` would object to the line. Wrong extents, or too little memory, abort with a message.

#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/kernels/line/LineSweeps.hpp>
#include <PascalTDMA/detail/kernels/line/UserLine.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>

namespace PascalTDMA {

struct LineOptions {
  bool cyclic = false;
  int scratch_level = 0;  ///< of team_solve
};

/// The scratch per team that team_solve needs for a line of Scalar, whatever the team's size.
template <class Scalar>
KOKKOS_FUNCTION constexpr std::size_t team_solve_scratch_bytes(std::size_t rows) {
  return detail::TeamLineScratch<Scalar, Scalar>::bytes(static_cast<detail::Index>(rows)) +
         alignof(Scalar);
}

/// Called by all threads and vector lanes of a team, with the same arguments. It starts and ends
/// with a team barrier. It borrows the scratch after that which the kernel has taken so far.
template <class Member, class Matrix, detail::View Rhs, class Target>
  requires(!std::same_as<Target, LineOptions>)
KOKKOS_FUNCTION bool team_solve(const Member& member, const Matrix& A, const Rhs& rhs,
                                const Target& x, const LineOptions& options = {}) {
  auto line = detail::user_line(A, rhs, x, options.cyclic);
  using Value = typename decltype(line)::Value;
  if (line.rows() == 0) return true;
  // A copy of the handle, so that the kernel's own does not advance.
  const auto scratch = member.team_scratch(options.scratch_level);
  void* const memory = scratch.get_shmem_aligned(
      detail::TeamLineScratch<Value, Value>::bytes(line.rows()), alignof(Value));
  if (memory == nullptr) {
    Kokkos::abort(
        "PascalTDMA::team_solve: the team has less free scratch than "
        "team_solve_scratch_bytes asks for");
  }
  return detail::sweep_together(member, line, memory);
}

/// In place.
template <class Member, class Matrix, class Field>
KOKKOS_FUNCTION bool team_solve(const Member& member, const Matrix& A, const Field& x,
                                const LineOptions& options = {}) {
  return team_solve(member, A, x, x, options);
}

/// The entries of the `work` View that thread_solve needs.
KOKKOS_FUNCTION constexpr std::size_t thread_solve_work_size(std::size_t rows) {
  return detail::words_per_pivot * rows;
}

/// Called by one thread. `work` is a View of rank 1 and of x's scalar type, in any layout.
template <class Matrix, class Rhs, class Target, detail::View Work>
KOKKOS_FUNCTION bool thread_solve(const Matrix& A, const Rhs& rhs, const Target& x,
                                  const Work& work, const LineOptions& options = {}) {
  auto line = detail::user_line(A, rhs, x, options.cyclic);
  static_assert(
      Work::rank() == 1 && std::same_as<typename Work::value_type, typename decltype(line)::Value>,
      "PascalTDMA::thread_solve: work must have rank 1 and the scalar type of x");
  if (line.rows() == 0) return true;
  if (work.extent(0) < thread_solve_work_size(line.rows())) {
    Kokkos::abort("PascalTDMA::thread_solve: work is shorter than thread_solve_work_size asks for");
  }
  return detail::sweep_alone(line, work.data(), static_cast<detail::Index>(work.stride(0)));
}

/// In place.
template <class Matrix, class Field, class Work>
KOKKOS_FUNCTION bool thread_solve(const Matrix& A, const Field& x, const Work& work,
                                  const LineOptions& options = {}) {
  return thread_solve(A, x, x, work, options);
}

}  // namespace PascalTDMA
